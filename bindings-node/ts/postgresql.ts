import { createHash } from "node:crypto";
import type pg from "pg";
import { type Dial, sharedConnector } from "./pool.js";
import { type Connector, loadDriver, PoolExhausted, type Statement } from "./session.js";
import { present, type ServerUrl, tlsOptions } from "./url.js";

/** Cells stay text, whatever parsers the application has set. */
const types = { getTypeParser: () => (text: string) => text };

/** pg emits a lost connection's error, which ends the process if nothing listens. */
function ignore(): void {}

/** For all the books of a process, since they share connections, and each schema has its own texts. */
const MAX_PREPARED = 500;

const names = new Map<string, string>();

/** A statement's name is a hash of its text, since other processes may share a pooler's backend. */
function named({ sql: text, params }: Statement): { name?: string; text: string } {
  if (params.length > 0 && !names.has(text) && names.size < MAX_PREPARED) {
    names.set(text, `holdbook_${createHash("sha256").update(text).digest("base64url")}`);
  }
  const name = names.get(text);
  return name === undefined ? { text } : { name, text };
}

/** Runs one book's statements on any client. */
export function postgresqlRunner(
  prepare = true,
): (client: pg.ClientBase, statement: Statement) => Promise<unknown[][]> {
  return async (client, statement) => {
    const query = prepare ? named(statement) : { text: statement.sql };
    const values = statement.params;
    return (await client.query({ ...query, values, rowMode: "array", types })).rows;
  };
}

export function postgresqlConnector(pool: pg.Pool, prepare?: boolean): Connector {
  const run = postgresqlRunner(prepare);
  if (!pool.listeners("error").includes(ignore)) pool.on("error", ignore);
  return {
    dialect: "postgresql",
    async connect(attempt) {
      attempt.cancel = () => (pool.waitingCount > 0 ? "applicationPool" : "connection");
      const client = await pool.connect().catch((error) => {
        throw error.message === "timeout exceeded when trying to connect"
          ? new PoolExhausted()
          : error;
      });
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

export function postgresqlConnectorAt(url: ServerUrl, prepare?: boolean): Connector {
  const run = postgresqlRunner(prepare);
  return sharedConnector("postgresql", url, prepare, (): Dial => {
    const { Client } = loadDriver<typeof pg>("pg");
    const { socket, host, port, user, password, database, options, tls } = url;
    const parts = { host: socket ?? host, port, user, password, database, options };
    const config = present({ ...parts, application_name: url.applicationName });
    const anyHost = tls.mode === "verify-full" ? {} : { checkServerIdentity: () => undefined };
    const ssl = { ...tlsOptions(tls), ...anyHost };
    return async (stream, withTls) => {
      const client = new Client({
        ...config,
        stream: () => stream,
        ssl: withTls && { ...ssl },
        keepAlive: true,
      });
      client.on("error", () => stream.destroy());
      try {
        await client.connect();
      } catch (error) {
        if ((error as Error).message === "The server does not support SSL connections") return null;
        throw error;
      }
      return {
        identity: client,
        run: (statement) => run(client, statement),
        end: () => client.end(ignore),
      };
    };
  });
}
