import type { Socket } from "node:net";
import type mysql from "mysql2";
import type { Pool, PoolConnection } from "mysql2/promise";
import { type Dial, sharedConnector } from "./pool.js";
import { type Connector, loadDriver, PoolExhausted, type Statement } from "./session.js";
import { present, type ServerUrl, tlsOptions } from "./url.js";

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

/** mysql2's own `destroy` only ends its half of the connection, and waits for the server's. */
export function cutMysql({ connection }: PoolConnection): void {
  (connection as unknown as { stream: Socket }).stream.destroy();
}

export function mysqlConnector(pool: Pool): Connector {
  return {
    dialect: "mysql",
    async connect(attempt) {
      const { _connectionQueue: queue } = Object(pool.pool) as {
        _connectionQueue?: { length: number };
      };
      attempt.cancel = () => (queue?.length ? "applicationPool" : "connection");
      const connection = await pool.getConnection().catch((error) => {
        throw ["POOL_CONNLIMIT", "POOL_ENQUEUELIMIT"].includes(error.code)
          ? new PoolExhausted()
          : error;
      });
      // In any other character set, the server would turn some text into question marks.
      if ((connection.connection as { clientEncoding?: string }).clientEncoding !== "utf8") {
        connection.release();
        throw new Error("the connection's charset must be utf8mb4");
      }
      return {
        identity: connection.connection,
        run: (statement) => runOnMysql(connection, statement),
        release: () => connection.release(),
        abandon() {
          connection.destroy();
          cutMysql(connection);
        },
      };
    },
    close() {},
  };
}

export function mysqlConnectorAt(url: ServerUrl): Connector {
  return sharedConnector("mysql", url, true, (): Dial => {
    const { createConnection } = loadDriver<typeof mysql>("mysql2");
    const { user, password, database, tls } = url;
    const [host, port] = [url.host ?? "localhost", url.port ?? 3306];
    const config = { ...present({ user, password, database }), host, port, connectTimeout: 0 };
    const ssl = { ...tlsOptions(tls), verifyIdentity: tls.mode === "verify-full" };
    return async (stream, withTls) => {
      if (url.socket) stream.connect(url.socket);
      else stream.connect({ host, port }).setNoDelay().setKeepAlive(true);
      // mysql2 gives TLS no name for a server at an IP address, and Node then checks the certificate
      // against the socket's `_host`, or else against "localhost".
      Object.assign(stream, { _host: host });
      const client = createConnection({ ...config, stream, ...(withTls && { ssl }) });
      client.on("error", () => stream.destroy());
      const error = await new Promise<mysql.QueryError | null>((done) => client.connect(done));
      if (error?.code === "HANDSHAKE_NO_SSL_SUPPORT") return null;
      if (error) throw error;
      const connection = client.promise() as PoolConnection;
      return {
        identity: client,
        run: (statement) => runOnMysql(connection, statement),
        end: () => client.end(() => {}),
      };
    };
  });
}
