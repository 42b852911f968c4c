import type pg from "pg";
import { loadDriver, type Store } from "./store.js";

/** Cells stay text, whatever parsers the application has set. */
const types = { getTypeParser: () => (text: string) => text };

/** pg emits a lost connection's error, which ends the process if nothing listens. */
function ignore(): void {}

export function postgresqlStore(pool: pg.Pool): Store {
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
        // Unnamed statements work through PgBouncer in transaction mode.
        run: async ({ sql, params }) =>
          (await client.query({ text: sql, values: params, rowMode: "array", types })).rows,
        release: () => release(false),
        abandon: () => release(true),
      };
    },
    close() {},
  };
}

export function postgresqlStoreAt(address: string): Store {
  const pool = new (loadDriver<typeof pg>("pg").Pool)({
    connectionString: `postgresql://${address}`,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
  });
  return { ...postgresqlStore(pool), close: () => pool.end() };
}
