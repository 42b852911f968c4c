// A database with a book and a table of orders, and the connections that an application has to it.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { open } from "holdbook";
import { balance, bank, sqliteUrl } from "../../bindings-js/tests/fixtures.js";

const { HOLDBOOK_TEST_POSTGRESQL, HOLDBOOK_TEST_MYSQL, CI } = process.env;
const SERVERS = { postgresql: HOLDBOOK_TEST_POSTGRESQL, mysql: HOLDBOOK_TEST_MYSQL };

/** The options of a test on this kind of database. */
export const on = (kind) => ({
  skip: kind in SERVERS && !SERVERS[kind] && CI !== "true" && "no server: run make test-javascript",
  timeout: 300_000,
});

export const pathOf = (url) => url.slice("sqlite:///".length);

/** The driver's own `connection`, with `sql` to run a statement on it, and `end`. */
export async function connect(url, options = {}) {
  if (url.startsWith("sqlite")) {
    const { default: Sqlite } = await import("better-sqlite3");
    const connection = new Sqlite(pathOf(url), options);
    const sql = async (text) => {
      const statement = connection.prepare(text);
      return statement.reader ? statement.all() : statement.run();
    };
    return { connection, sql, end: () => connection.close() };
  }
  if (url.startsWith("mysql")) {
    const { default: mysql } = await import("mysql2");
    const connection = mysql.createConnection({ uri: url, ...options });
    const sql = async (text) => (await connection.promise().query(text))[0];
    return { connection, sql, end: () => connection.destroy() };
  }
  const { default: pg } = await import("pg");
  const connection = new pg.Client({ connectionString: url, ...options });
  await connection.connect();
  const sql = async (text) => (await connection.query(text)).rows;
  return { connection, sql, end: () => connection.end() };
}

/** Other test files cut every connection to the database that they share. */
export async function newDatabase(kind) {
  if (kind === "sqlite") return sqliteUrl();
  const name = `shop_${randomUUID().replaceAll("-", "")}`;
  const urlOf = (database) => SERVERS[kind].replace(/\w+$/, database);
  const { sql, end } = await connect(urlOf(kind === "mysql" ? "mysql" : "postgres"));
  await sql(`CREATE DATABASE ${name}`);
  await end();
  return urlOf(name);
}

const databases = new Map();

/** A new book and no orders, in the database of this kind and name. All ends with the test. */
export async function newShop(t, kind, database = "shop") {
  const key = `${kind} ${database}`;
  if (!databases.has(key)) databases.set(key, await newDatabase(kind));
  const [url, name, ends] = [databases.get(key), t.name, []];
  t.after(async () => {
    for (const end of ends.reverse()) await end();
  });
  const book = await bank(open(url, { name, lockTimeout: 120_000 }));
  const observer = await connect(url);
  ends.push(book.close, observer.end);
  await observer.sql("CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY)");
  await observer.sql("DELETE FROM orders");
  return {
    url,
    name,
    book,
    sql: observer.sql,
    atEnd: (end) => ends.push(end),
    async connect(options) {
      const caller = await connect(url, options);
      ends.push(caller.end);
      return caller;
    },
    /** The count of orders, and the dollars that were paid for them. */
    totals: async () => [
      (await observer.sql("SELECT id FROM orders")).length,
      Number(await balance(book, "b")),
    ],
    /** Waits until a statement waits for a lock. */
    async untilOneWaits() {
      while ((await observer.sql(WAITING[kind])).length === 0) await sleep(10);
    },
  };
}

const WAITING = {
  postgresql: `SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'`,
  mysql: `SELECT 1 FROM information_schema.processlist
    WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE '%FOR UPDATE%'`,
};
