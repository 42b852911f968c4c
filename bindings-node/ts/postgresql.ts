import { createHash } from "node:crypto";
import type pg from "pg";
import { type Connector, loadDriver, type Statement } from "./session.js";
import { readServerUrl, readTlsFiles, type Tls } from "./url.js";

/** Cells stay text, whatever parsers the application has set. */
const types = { getTypeParser: () => (text: string) => text };

/** pg emits a lost connection's error, which ends the process if nothing listens. */
function ignore(): void {}

const MAX_PREPARED = 100;

/** Runs one book's statements on any client. */
export function postgresqlRunner(
  prepare = true,
): (client: pg.ClientBase, statement: Statement) => Promise<unknown[][]> {
  const names = new Map<string, string>();
  /** A statement's name is a hash of its text, since other books may share the client. */
  function named({ sql: text, params }: Statement): { name?: string; text: string } {
    if (prepare && params.length > 0 && !names.has(text) && names.size < MAX_PREPARED) {
      names.set(text, `holdbook_${createHash("sha256").update(text).digest("base64url")}`);
    }
    const name = names.get(text);
    return name === undefined ? { text } : { name, text };
  }

  return async (client, statement) => {
    const values = statement.params;
    return (await client.query({ ...named(statement), values, rowMode: "array", types })).rows;
  };
}

export function postgresqlConnector(pool: pg.Pool, prepare?: boolean): Connector {
  const run = postgresqlRunner(prepare);
  if (!pool.listeners("error").includes(ignore)) pool.on("error", ignore);
  return {
    dialect: "postgresql",
    async connect() {
      const client = await pool.connect();
      client.on("error", ignore);
      const release = (destroy: boolean) => {
        client.release(destroy);
        client.off("error", ignore);
      };
      return {
        identity: client,
        run: (statement) => run(client, statement),
        release: () => release(false),
        abandon: () => release(true),
      };
    },
    close() {},
  };
}

/** pg checks the certificate and its host in every mode, unless it is told to do as libpq does. */
function sslOptions(tls: Tls, likeLibpq: boolean): pg.PoolConfig["ssl"] {
  if (tls.mode === "disable") return false;
  const files = readTlsFiles(tls);
  if (tls.mode === "no-verify" || (likeLibpq && ["prefer", "require"].includes(tls.mode))) {
    return { ...files, rejectUnauthorized: false };
  }
  const anyHost = likeLibpq && tls.mode === "verify-ca" && tls.ca !== null;
  return {
    ...files,
    rejectUnauthorized: true,
    ...(anyHost && { checkServerIdentity: () => undefined }),
  };
}

export function postgresqlConnectorAt(address: string, prepare?: boolean): Connector {
  const { url, tls } = readServerUrl(`postgresql://${address}`, ["sslnegotiation"]);
  // pg lets the URL override `ssl`, and takes this parameter alone for `ssl=true`.
  const negotiation = /(?<=[?&])sslnegotiation=(\w*)&?/;
  const pool = new (loadDriver<typeof pg>("pg").Pool)({
    connectionString: url.replace(negotiation, ""),
    sslnegotiation: negotiation.exec(url)?.[1] as pg.PoolConfig["sslnegotiation"],
    ssl: tls ? sslOptions(tls, /[?&]uselibpqcompat=true(&|$)/.test(url)) : undefined,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
  });
  return { ...postgresqlConnector(pool, prepare), close: () => pool.end() };
}
