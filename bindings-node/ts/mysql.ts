import { connect, type Socket } from "node:net";
import type mysql from "mysql2";
import type { Pool, PoolConnection } from "mysql2/promise";
import { type Connector, loadDriver, type Statement } from "./session.js";
import { readServerUrl, readTlsFiles, type Tls } from "./url.js";

/**
 * A server allows about 16,000 prepared statements in all, and mysql2 would keep that many
 * on each connection.
 */
const MAX_PREPARED = 64;

const prepared = new WeakMap<object, Set<string>>();

const typeCast = (_: unknown, usual: () => unknown) => usual();

/** Overrides what the application may have set on its pool. */
function query(sql: string) {
  return { sql, rowsAsArray: true, nestTables: false, namedPlaceholders: false, typeCast };
}

export async function runOnMysql(
  connection: PoolConnection,
  { sql, params }: Statement,
): Promise<unknown[][]> {
  if (params.length > 0) trackPrepared(connection, sql);
  // A JavaScript number would be bound as a float.
  const [rows] = await (params.length > 0
    ? connection.execute(query(sql), params.map(String))
    : connection.query(query(sql)));
  if (!Array.isArray(rows)) return [];
  return (rows as unknown[][]).map((row) => row.map((cell) => cell?.toString() ?? null));
}

/** Notes that `sql` is prepared, and closes the statement that has been unused the longest. */
function trackPrepared(connection: PoolConnection, sql: string): void {
  const kept = prepared.get(connection.connection) ?? new Set();
  prepared.set(connection.connection, kept);
  kept.delete(sql);
  kept.add(sql);
  const [oldest] = kept;
  if (kept.size > MAX_PREPARED && oldest) {
    kept.delete(oldest);
    connection.connection.unprepare(query(oldest) as never);
  }
}

export function mysqlConnector(pool: Pool): Connector {
  return {
    dialect: "mysql",
    async connect() {
      const connection = await pool.getConnection();
      // In any other character set, the server would turn some text into question marks.
      if ((connection.connection as { clientEncoding?: string }).clientEncoding !== "utf8") {
        connection.release();
        throw new Error("the connection's charset must be utf8mb4");
      }
      return {
        identity: connection.connection,
        run: (statement) => runOnMysql(connection, statement),
        release: () => connection.release(),
        abandon: () => connection.destroy(),
      };
    },
    close() {},
  };
}

/**
 * mysql2 gives TLS no name for a server at an IP address, and Node then checks the certificate
 * against the socket's `_host`, or else against "localhost".
 */
function socketWithHost({ config }: { config: mysql.ConnectionOptions }): Socket {
  const { host = "localhost", port = 3306, socketPath } = config;
  if (socketPath) return connect(socketPath);
  return Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host });
}

function tlsOptions(tls: Tls | null): mysql.PoolOptions {
  if (!tls || tls.mode === "disable" || tls.mode === "prefer") return {};
  const verifyIdentity = tls.mode === "verify-full";
  const rejectUnauthorized = verifyIdentity || tls.mode === "verify-ca";
  return {
    ssl: { ...readTlsFiles(tls), rejectUnauthorized, verifyIdentity },
    stream: socketWithHost,
  };
}

export function mysqlConnectorAt(address: string): Connector {
  const { url, tls } = readServerUrl(`mysql://${address}`);
  const uri = url.replace(/([?&])unix_socket=/, "$1socketPath=");
  const pool = loadDriver<typeof mysql>("mysql2")
    .createPool({ uri, ...tlsOptions(tls) })
    .promise();
  // Ending reports a connection that was already lost, which is closed all the same.
  return { ...mysqlConnector(pool), close: () => pool.end().catch(() => {}) };
}
