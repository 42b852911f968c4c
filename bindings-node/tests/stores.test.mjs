// What is Node's own in each store. The commit protocol has its suite in /tests.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import Sqlite from "better-sqlite3";
import { commands, importBook, open } from "holdbook";
import mysql from "mysql2";
import pg from "pg";
import { balance, bank, folder, pay, sqliteUrl } from "../../bindings-js/tests/fixtures.js";

const { HOLDBOOK_TEST_POSTGRESQL: POSTGRESQL, HOLDBOOK_TEST_MYSQL: MYSQL, CI } = process.env;
const needs = (url) => ({ skip: !url && CI !== "true" && "no server: run make test-javascript" });
const ODD = "서울 😀 \\' ?:x $1";

async function usual(database) {
  const name = randomUUID();
  const book = await bank(open(database, { name, cache: 0 }));
  const other = await open(database, { name });
  const calls = [book, other].flatMap(({ ledger }) =>
    Array.from({ length: 20 }, (_, n) => ledger.transfer(pay(`${ODD} ${n}`, { reason: ODD }))),
  );
  const [audit, ...made] = await Promise.all([book.audit(), ...calls]);
  assert.equal(audit.ok, true);
  assert.equal(made.filter(({ replayed }) => !replayed).length, 20);
  assert.ok(made.every(({ reason }) => reason === ODD));

  const text = await book.export();
  await assert.rejects(importBook([text], database, { name }), { code: "book_exists" });
  const copy = await importBook([text], database, { name: `${name} copy` });
  assert.equal(await copy.export(), text);

  const last = book.ledger.transfer(pay("made before closing"));
  await Promise.all([book.close(), other.close(), copy.close()]);
  assert.equal((await last).replayed, false);
  const reader = await open(database, { name, readOnly: true });
  assert.equal(await balance(reader, "b"), "21.00");
  await assert.rejects(reader.ledger.transfer(pay("k")), { code: "read_only" });
  await reader.close();
}

/** `sql` runs on a connection of the test's own. */
async function outlivesConnections(database, { sql, pause, waiting, cutOthers }) {
  const name = randomUUID();
  const book = await bank(open(database, { name, lockTimeout: 60_000 }));
  await cutOthers();
  await book.ledger.transfer(pay("after an idle connection was cut"));

  const [{ id }] = await sql(`SELECT id FROM holdbook_books WHERE name = '${name}'`);
  await sql("BEGIN");
  await sql(`SELECT 1 FROM holdbook_records WHERE book = ${id} AND id = 'a/a' FOR UPDATE`);
  const blocked = book.ledger.transfer(pay("while its connection was cut"));
  while ((await sql(waiting)).length === 0) await sql(pause);
  await cutOthers();
  const impatient = await open(database, { name, lockTimeout: 1 });
  await assert.rejects(impatient.ledger.transfer(pay("k")), { code: "lock_timeout" });
  await sql("ROLLBACK");
  await blocked;
  assert.equal(await balance(book, "b"), "2.00");
  await Promise.all([book.close(), impatient.close()]);
}

describe("SQLite", () => {
  test("keeps a book", () => usual(sqliteUrl()));

  test("calls made in one tick share a commit, and the path may be relative", async () => {
    const book = await bank(open(`sqlite+pysqlite:///${relative(".", join(folder(), "a b.db"))}`));
    const commits = async () => (await book.export()).split("\n").length;
    const before = await commits();
    await Promise.all(Array.from({ length: 50 }, (_, n) => book.ledger.transfer(pay(`k${n}`))));
    assert.equal(await commits(), before + 1);
    await book.close();
  });

  test("without leave to create, it makes neither a file nor tables", async () => {
    const path = join(folder(), "missing.db");
    for (const options of [{ readOnly: true }, { create: false }]) {
      await assert.rejects(open(`sqlite:///${path}`, options), { code: "storage_failed" });
    }
    assert.equal(existsSync(path), false);
    new Sqlite(path).close();
    await assert.rejects(open(`sqlite:///${path}`, { create: false }), { code: "schema_missing" });
  });

  test("a wait for the lock leaves the event loop free, and has a limit", async () => {
    const url = sqliteUrl();
    const book = await bank(open(url, { lockTimeout: 60_000 }));
    const impatient = await open(url, { lockTimeout: 20 });
    const holder = new Sqlite(url.slice("sqlite:///".length)).exec("BEGIN IMMEDIATE");
    const waiting = book.ledger.transfer(pay("k"));
    const timeout = { code: "lock_timeout", waitedMs: 20 };
    await assert.rejects(impatient.ledger.transfer(pay("k")), timeout);
    holder.close();
    assert.equal((await waiting).replayed, false);
    await Promise.all([book.close(), impatient.close()]);
  });

  test("opening and a transfer read no more in a book with much open work", async (t) => {
    const probe = new Sqlite(":memory:");
    const all = t.mock.method(Object.getPrototypeOf(probe.prepare("SELECT 1")), "all");
    probe.close();
    async function rowsRead(holds) {
      const url = sqliteUrl();
      const maker = await bank(open(url));
      const hold = { source: "cash", ttl: 3_600_000, metadata: { note: "x".repeat(4000) } };
      const placed = Array.from({ length: holds }, (_, n) => maker.ledger.hold(pay(`h${n}`, hold)));
      await Promise.all(placed);
      await maker.close();

      all.mock.resetCalls();
      const book = await open(url);
      await book.ledger.transfer(pay("k", { source: "cash" }));
      await book.close();
      // Rows can be read twice, since a slow run asks for the time again.
      const rows = all.mock.calls.flatMap(({ result }) => result);
      return new Set(rows.map((row) => String(row.filter((cell) => typeof cell === "string"))))
        .size;
    }
    const few = await rowsRead(1);
    assert.ok(few > 0);
    assert.equal(await rowsRead(500), few);
  });

  test("two imports into one file take turns", async () => {
    const [url, text] = [sqliteUrl(), await (await bank(open())).export()];
    const imports = ["one", "two"].map((name) => importBook([text], url, { name }));
    for (const book of await Promise.all(imports)) {
      assert.equal(await book.export(), text);
      await book.close();
    }
  });
});

describe("PostgreSQL", needs(POSTGRESQL), () => {
  test("keeps a book", () => usual(POSTGRESQL.replace("postgresql", "postgresql+psycopg")));

  test("works on the application's pool, whatever its parsers, and leaves it open", async (t) => {
    const types = { getTypeParser: () => () => "parsed" };
    const pool = new pg.Pool({ connectionString: POSTGRESQL, max: 1, types });
    t.after(() => pool.end());
    await usual(pool);
    assert.deepEqual((await pool.query("SELECT 1 AS one")).rows, [{ one: "parsed" }]);
  });

  test("outlives its connections", async (t) => {
    const [client, pool] = [pg.Client, pg.Pool].map((C) => new C({ connectionString: POSTGRESQL }));
    t.after(() => Promise.all([client.end(), pool.end()]));
    await client.connect();
    const sql = async (text) => (await client.query(text)).rows;
    const others =
      "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    await outlivesConnections(pool, {
      sql,
      pause: "SELECT pg_stat_clear_snapshot(), pg_sleep(0.01)",
      waiting: `SELECT 1 FROM ${others} AND wait_event_type = 'Lock'`,
      cutOthers: () => sql(`SELECT pg_terminate_backend(pid, 60000) FROM ${others}`),
    });
  });
});

describe("MySQL", needs(MYSQL), () => {
  test("keeps a book", () => usual(MYSQL.replace("mysql", "mariadb+pymysql")));

  test("works on the application's pool, of either kind, and leaves it open", async (t) => {
    const odd = { nestTables: true, namedPlaceholders: true, typeCast: () => "cast" };
    const pool = mysql.createPool({ uri: MYSQL, connectionLimit: 1, ...odd });
    t.after(() => pool.promise().end());
    await usual(pool);
    await usual(pool.promise());
    assert.equal((await pool.promise().query("SELECT 1"))[0].length, 1);
  });

  test("keeps few statements prepared", async (t) => {
    const pool = mysql.createPool({ uri: MYSQL, connectionLimit: 1 }).promise();
    t.after(() => pool.end());
    const book = await open(pool, { name: randomUUID(), cache: 0 });
    // Each number of lists is another statement.
    const lists = Array.from({ length: 100 }, (_, n) =>
      commands.ledger.accounts({ owner: `${n}` }),
    );
    while (lists.length > 0) await book.batch(lists).then(() => lists.pop());
    const count = async (what) => (await pool.query(`SHOW STATUS LIKE 'Com_stmt_${what}'`))[0][0];
    const [prepared, closed] = [(await count("prepare")).Value, (await count("close")).Value];
    assert.ok(prepared >= 100 && prepared - closed <= 64, `${closed} of ${prepared} were closed`);
  });

  test("refuses a charset that would lose text", async (t) => {
    const pool = mysql.createPool(`${MYSQL}?charset=utf8`);
    t.after(() => pool.promise().end());
    await assert.rejects(open(pool), { message: /must be utf8mb4/ });
  });

  test("outlives its connections", async (t) => {
    const connection = mysql.createConnection(MYSQL).promise();
    t.after(() => connection.end());
    const sql = async (text) => (await connection.query(text))[0];
    const others = `SELECT id FROM information_schema.processlist
      WHERE db = DATABASE() AND id <> CONNECTION_ID()`;
    await outlivesConnections(MYSQL, {
      sql,
      pause: "SELECT SLEEP(0.01)",
      waiting: `${others} AND info LIKE '%FOR UPDATE%'`,
      async cutOthers() {
        // One that was closing may be gone by now.
        await Promise.allSettled((await sql(others)).map(({ id }) => sql(`KILL ${id}`)));
      },
    });
  });
});

test("what is no database is refused, and no error shows a password", async (t) => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const cases = [
    ...["", "bank.db", "sqlite://", "sqlite:///:memory:", 5, {}].map((d) => [d, "invalid_input"]),
    [`oracle://user:secret@${host}/bank`, "invalid_input"],
    ...["postgres", "mysql"].flatMap((scheme) => [
      [`${scheme}://user:secret@${host}x/bank`, "invalid_input"],
      [`${scheme}://user:secret/#?%@${host}/bank`, "storage_failed"],
    ]),
  ];
  for (const [database, code] of cases) {
    const error = await open(database).catch((error) => error);
    assert.equal(error.code, code, inspect([database, error]));
    assert.doesNotMatch(inspect(error), /secret/);
  }
  await assert.rejects(open(null, { readOnly: true }), { field: "readOnly" });
  for (const lockTimeout of [NaN, 0, -1, 1.5, 2 ** 40]) {
    await assert.rejects(open(sqliteUrl(), { lockTimeout }), { field: "lockTimeout" });
  }
});
