// The recipes of docs/guide-node.md and docs/transactions.md, and the adapter.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { sql } from "drizzle-orm";
import { drizzle as onSqlite } from "drizzle-orm/better-sqlite3";
import { drizzle as onMysql } from "drizzle-orm/mysql2";
import { drizzle as onPostgresql } from "drizzle-orm/node-postgres";
import { commands } from "holdbook";
import knex from "knex";
import mysql from "mysql2/promise";
import pg from "pg";
import { pay } from "../../bindings-js/tests/fixtures.js";
import { newShop, on, pathOf } from "./shop.mjs";

/** `checkOut(id, payment, then)` inserts an order, pays it and calls `then`, in one transaction. */
async function endTogether(shop, checkOut) {
  const reason = "서울 😀 \\' ?:x $1";
  const run = async (id, amount, then = () => {}) =>
    checkOut(id, pay(`order ${id}`, { amount, reason }), then);
  await assert.rejects(run(1, 500), { code: "insufficient_funds" });
  await assert.rejects(
    run(1, 1, () => assert.fail("out of stock")),
    /out of stock/,
  );
  assert.deepEqual(await shop.totals(), [0, 0]);
  await run(1, 1);
  // What the calls have cached is now stale, and their next key is taken.
  await shop.book.ledger.transfer(pay("order 2", { reason }));
  await run(2, 1);
  await run(3, 1);
  assert.deepEqual(await shop.totals(), [3, 3]);
  assert.equal((await shop.book.audit()).ok, true);
}

function knexOn(shop, kind) {
  const database = knex({
    client: { sqlite: "better-sqlite3", postgresql: "pg", mysql: "mysql2" }[kind],
    connection: kind === "sqlite" ? { filename: pathOf(shop.url) } : shop.url,
    useNullAsDefault: true,
  });
  shop.atEnd(() => database.destroy());
  return database;
}

/** Like most ORMs, this gives rows as objects and wraps the driver's error. */
const adapterOf = (kind) => ({
  placeholders: "?",
  async rows(trx, text, params) {
    const result = await trx.raw(text, params).catch((cause) => {
      throw new Error("a query failed", { cause });
    });
    return { sqlite: result, postgresql: result.rows, mysql: result[0] }[kind];
  },
});

for (const kind of ["sqlite", "postgresql", "mysql"]) {
  describe(kind, on(kind), () => {
    for (const [way, join] of [
      [
        "its connection",
        (book, work) => async (trx) => work(book.within(await trx.client.acquireConnection()), trx),
      ],
      ["an adapter", (book, work) => book.within(adapterOf(kind), work)],
    ]) {
      test(`Knex, through ${way}`, async (t) => {
        const shop = await newShop(t, kind);
        const database = knexOn(shop, kind);
        await endTogether(shop, (id, payment, then) =>
          database.transaction(
            join(shop.book, async ({ ledger }, trx) => {
              await trx("orders").insert({ id });
              await ledger.transfer(payment);
              then();
            }),
          ),
        );
      });
    }

    test("an adapter's calls take turns, and need an open transaction", async (t) => {
      const shop = await newShop(t, kind);
      const database = knexOn(shop, kind);
      const transfer = (trx, key) =>
        shop.book.within(adapterOf(kind), ({ ledger }) => ledger.transfer(pay(key)))(trx);
      await assert.rejects(transfer(database, "k"), { code: "no_transaction" });
      const ended = await database.transaction(async (trx) => {
        await Promise.all(["1", "2", "3"].map((key) => transfer(trx, key)));
        return { trx };
      });
      await assert.rejects(transfer(ended.trx, "k"), ({ cause }) => /complete/.test(cause.message));
      assert.deepEqual(await shop.totals(), [0, 3]);
    });

    test("an adapter needs a scope, which outlasts its calls and refuses later ones", async (t) => {
      const shop = await newShop(t, kind);
      const [database, adapter] = [knexOn(shop, kind), adapterOf(kind)];
      assert.throws(() => shop.book.within(adapter), { code: "invalid_input" });
      let paid = 0;
      const transfer = (ledger, key) => ledger.transfer(pay(key)).then(() => paid++);
      const failing = shop.book.within(adapter, ({ ledger }) =>
        Promise.all([ledger.transfer(pay("much", { amount: 500 })), transfer(ledger, "beside")]),
      );
      await assert.rejects(database.transaction(failing), { code: "insufficient_funds" });
      assert.equal(paid, 1);
      const escaped = await database.transaction(
        shop.book.within(adapter, ({ ledger }) => {
          transfer(ledger, "not awaited");
          return ledger;
        }),
      );
      assert.equal(paid, 2);
      await assert.rejects(transfer(escaped, "late"), { code: "no_transaction" });
      assert.deepEqual([await shop.totals(), (await shop.book.audit()).ok], [[0, 1], true]);
    });

    test("an adapter reads rows that take several statements", async (t) => {
      const shop = await newShop(t, kind);
      const ids = Array.from({ length: 250 }, (_, n) => `account ${n}`);
      await shop.book.batch(
        ids.map((id) => commands.ledger.openAccount({ id, currency: "USD", owner: id })),
      );
      const pages = await knexOn(shop, kind).transaction(
        shop.book.within(adapterOf(kind), (book) =>
          book.batch(ids.map((owner) => commands.ledger.accounts({ owner }))),
        ),
      );
      assert.deepEqual(
        pages.map(({ items }) => items[0].id),
        ids,
      );
    });
  });
}

for (const [kind, drizzle, newPool, take] of [
  ["postgresql", onPostgresql, (url) => new pg.Pool({ connectionString: url }), "connect"],
  ["mysql", onMysql, (url) => mysql.createPool(url), "getConnection"],
]) {
  test(`Drizzle on ${kind}`, on(kind), async (t) => {
    const shop = await newShop(t, kind);
    const pool = newPool(shop.url);
    shop.atEnd(() => pool.end());
    await endTogether(shop, async (id, payment, then) => {
      const client = await pool[take]();
      try {
        await drizzle(client).transaction(async (tx) => {
          await tx.execute(sql`INSERT INTO orders VALUES (${id})`);
          await shop.book.within(client).ledger.transfer(payment);
          then();
        });
      } finally {
        client.release();
      }
    });
  });
}

test("Drizzle on better-sqlite3", async (t) => {
  const shop = await newShop(t, "sqlite");
  const db = onSqlite((await shop.connect()).connection);
  await endTogether(shop, (id, payment, then) =>
    db.transaction((tx) => {
      tx.run(sql`INSERT INTO orders VALUES (${id})`);
      shop.book.within(db.$client).ledger.transfer(payment);
      then();
    }),
  );
});

test("an adapter on a synchronous transaction moves no money after its commit", async (t) => {
  const shop = await newShop(t, "sqlite");
  const { connection, sql: rows } = await shop.connect();
  const adapter = { rows: (_, text, params) => rows(text, params) };
  const scope = shop.book.within(adapter, ({ ledger }) => ledger.transfer(pay("k")));
  const { paying } = connection.transaction(() => ({ paying: scope(connection) }))();
  await assert.rejects(paying, { code: "no_transaction" });
  assert.deepEqual([await shop.totals(), connection.inTransaction], [[0, 0], false]);
});
