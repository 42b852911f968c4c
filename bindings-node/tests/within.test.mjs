// `within` on each driver's own connection. What all languages share is in /tests/e2e/within.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { commands, open } from "holdbook";
import mysql from "mysql2";
import pg from "pg";
import { balance, bank, pay } from "../../bindings-js/tests/fixtures.js";
import { newShop, on } from "./shop.mjs";

const ODD = "서울 😀 \\' ?:x $1";
const refused = (call, code) => assert.rejects(async () => call(), { code });

async function endTogether(shop, { sql }, connection) {
  const within = shop.book.within(connection);
  const { ledger } = within;
  await sql("BEGIN");
  await sql("INSERT INTO orders VALUES (1)");
  await ledger.transfer(pay(ODD));
  await refused(() => ledger.transfer(pay("k", { amount: 500 })), "insufficient_funds");
  assert.equal((await ledger.account("b")).balance, "1.00");
  assert.deepEqual(await shop.totals(), [0, 0]);
  await sql("ROLLBACK");
  assert.deepEqual(await shop.totals(), [0, 0]);

  await sql("BEGIN");
  await sql("INSERT INTO orders VALUES (1)");
  await sql("SAVEPOINT mine");
  await ledger.transfer(pay("undone"));
  await sql("ROLLBACK TO SAVEPOINT mine");
  const { transfer } = commands.ledger;
  const [paid, [again], { results }] = await Promise.all([
    ledger.transfer(pay(ODD, { reason: ODD })),
    shop.book.within(connection).batch([transfer(pay("k"))]),
    within.atomic({ key: "undone", commands: [transfer(pay())] }),
  ]);
  await sql("COMMIT");
  assert.deepEqual([paid.replayed, again.replayed, results[0].amount], [false, false, "1.00"]);
  assert.deepEqual(await shop.totals(), [1, 3]);
  assert.equal((await shop.book.ledger.transaction(paid.id)).reason, ODD);
  assert.equal((await shop.book.audit()).ok, true);
}

for (const kind of ["sqlite", "postgresql", "mysql"]) {
  describe(kind, on(kind), () => {
    test("an order and its payment end together", async (t) => {
      const shop = await newShop(t, kind);
      const caller = await shop.connect();
      await endTogether(shop, caller, caller.connection);
    });

    test("what cannot join is refused", async (t) => {
      const [shop, other] = [await newShop(t, kind), await newShop(t, kind, "other")];
      const { connection, sql } = await shop.connect();
      const within = shop.book.within(connection);
      await refused(() => within.ledger.transfer(pay("k")), "no_transaction");
      await sql("BEGIN");
      await sql("INSERT INTO orders VALUES (1)");
      await refused(
        () => other.book.within(connection).ledger.transfer(pay("k")),
        "wrong_database",
      );
      await refused(() => within.events(), "standalone_operation");
      await refused(() => within.ledger.transfer(pay("k", { amount: 0.5 })), "invalid_input");
      await sql("COMMIT");
      assert.deepEqual(await shop.totals(), [1, 0]);
      await shop.book.close();
      await refused(() => within.ledger.account("a"), "book_closed");
    });

    test("a process that is killed leaves orders and payments in agreement", async (t) => {
      const shop = await newShop(t, kind);
      const script = fileURLToPath(new URL("killed-checkout.mjs", import.meta.url));
      let steps = 0;
      while (String(await shop.totals()) === "0,0") {
        const child = spawnSync(process.execPath, [script, shop.url, shop.name, steps++]);
        assert.equal(child.signal, "SIGKILL", String(child.stderr));
      }
      assert.deepEqual([await shop.totals(), steps > 4], [[1, 1], true]);
      assert.equal((await shop.book.audit()).ok, true);
    });
  });
}

for (const [kind, deadlock] of [
  ["postgresql", "40P01"],
  ["mysql", "ER_LOCK_DEADLOCK"],
]) {
  const elsewhere = (key) => pay(key, { source: "cash", destination: "c" });
  async function withThirdAccount(t) {
    const shop = await newShop(t, kind);
    await shop.book.ledger.openAccount({ id: "c", currency: "USD" });
    return shop;
  }

  describe(`${kind}, with others`, on(kind), () => {
    test("an end of the transaction waits for the call that is under way", async (t) => {
      const shop = await newShop(t, kind);
      const { connection, sql } = await shop.connect();
      let [left, ending, end] = [];
      const clock = () => {
        if (left-- === 0) ending = sql(end);
        return new Date();
      };
      const book = await open(shop.url, { name: shop.name, clock });
      shop.atEnd(book.close);
      const members = Object.keys(connection);
      let committed = 0;
      for (end of ["ROLLBACK", "COMMIT"]) {
        for (let steps = 0; steps < 3; steps++) {
          await sql("BEGIN");
          [left, ending] = [steps];
          await book.within(connection).ledger.transfer(pay(`${end} ${steps}`));
          assert.ok(await ending);
          committed += end === "COMMIT";
          assert.deepEqual(await shop.totals(), [0, committed]);
        }
      }
      assert.equal((await shop.book.audit()).ok, true);
      const added = Object.keys(connection).filter((member) => !members.includes(member));
      assert.deepEqual(
        added.filter((member) => typeof connection[member] === "function"),
        [],
      );
    });

    test("a deadlock is the driver's own error", async (t) => {
      const shop = await withThirdAccount(t);
      const callers = [await shop.connect(), await shop.connect()];
      const transfers = [pay, elsewhere];
      for (const [index, { connection, sql }] of callers.entries()) {
        await sql("BEGIN");
        await sql(`INSERT INTO orders VALUES (${index})`);
        await shop.book.within(connection).ledger.transfer(transfers[index](`first ${index}`));
      }
      const ends = callers.map(({ connection, sql }, index) =>
        shop.book
          .within(connection)
          .ledger.transfer(transfers[1 - index](`second ${index}`))
          .then(
            () => sql("COMMIT").then(() => "committed"),
            (error) => sql("ROLLBACK").then(() => error.code),
          ),
      );
      assert.deepEqual((await Promise.all(ends)).sort(), [deadlock, "committed"]);
      assert.deepEqual(await shop.totals(), [1, 1]);
    });

    test("other calls and the events go on while one waits, and closing answers it", async (t) => {
      const shop = await withThirdAccount(t);
      const { book } = shop;
      const { connection, sql } = await shop.connect();
      await sql("BEGIN");
      await book.within(connection).ledger.transfer(pay("order"));
      const waiting = book.ledger.transfer(pay("waits"));
      const inTheSameCommit = book.ledger.transfer(elsewhere("passes"));
      await shop.untilOneWaits();
      await inTheSameCommit;
      const { id } = await book.ledger.transfer(elsewhere("passes too"));
      assert.equal((await book.events()).items.at(-1).id, id);
      assert.equal(await Promise.race([waiting, "still waiting"]), "still waiting");

      await Promise.all([book.close(), sql("COMMIT")]);
      assert.equal((await waiting).replayed, false);
      const reader = await open(shop.url, { name: shop.name });
      shop.atEnd(reader.close);
      assert.equal(await balance(reader, "b"), "2.00");
    });

    /** Nearly every commit of this size has its turn to number. */
    const thousand = (round) =>
      Array.from({ length: 1000 }, (_, n) =>
        commands.ledger.transfer(pay(`${round} ${n}`, { source: "cash" })),
      );

    test("the log is numbered in the background", async (t) => {
      const shop = await newShop(t, kind);
      const { connection, sql } = await shop.connect();
      const numbered = async () => (await sql("SELECT id FROM holdbook_log WHERE seq > 0")).length;
      for (let [round, before] = [0, await numbered()]; (await numbered()) === before; round++) {
        assert.ok(round < 50);
        await sql("BEGIN");
        await shop.book.within(connection).batch(thousand(round));
        await sql("COMMIT");
      }
    });

    test("neither a call nor closing needs a second connection", async (t) => {
      const shop = await newShop(t, kind);
      const pool =
        kind === "mysql"
          ? mysql.createPool({ uri: shop.url, connectionLimit: 1 }).promise()
          : new pg.Pool({ connectionString: shop.url, max: 1 });
      shop.atEnd(() => pool.end());
      const book = await open(pool, { name: shop.name });
      for (const given of [pool, pool.pool ?? pool]) {
        assert.throws(() => book.within(given), { code: "invalid_input", message: /is a pool/ });
      }
      const connection = await (pool.getConnection?.() ?? pool.connect());
      await connection.query("BEGIN");
      await book.within(connection).batch(thousand(0));
      await book.close();
      await connection.query("COMMIT");
      connection.release();
      assert.deepEqual(await shop.totals(), [0, 1000]);
    });
  });
}

test("a serialization failure is pg's own error", on("postgresql"), async (t) => {
  const shop = await newShop(t, "postgresql");
  const { connection, sql } = await shop.connect();
  const { ledger } = shop.book.within(connection);
  await sql("BEGIN ISOLATION LEVEL REPEATABLE READ");
  await ledger.account("a");
  await shop.book.ledger.transfer(pay("after the snapshot"));
  const error = await ledger.transfer(pay("k")).catch((error) => error);
  assert.deepEqual([error instanceof pg.DatabaseError, error.code], [true, "40001"]);
});

test("a connection of mysql2 may have promises, and any settings", on("mysql"), async (t) => {
  const shop = await newShop(t, "mysql");
  const odd = { nestTables: true, namedPlaceholders: true, typeCast: () => "cast" };
  const caller = await shop.connect(odd);
  await endTogether(shop, caller, caller.connection.promise());
});

test("a connection that is lost fails the call and what waited for it", on("mysql"), async (t) => {
  const shop = await newShop(t, "mysql");
  const [holder, { connection, sql }] = [await shop.connect(), await shop.connect()];
  connection.on("error", () => {});
  await Promise.all([holder.sql("BEGIN"), sql("BEGIN")]);
  await shop.book.within(holder.connection).ledger.transfer(pay("holds"));
  const call = shop.book.within(connection).ledger.transfer(pay("waits"));
  const ends = Promise.allSettled([call, sql("COMMIT")]);
  await shop.untilOneWaits();
  await shop.sql(`KILL ${connection.threadId}`);
  assert.deepEqual(
    (await ends).map(({ status }) => status),
    ["rejected", "rejected"],
  );
});

describe("better-sqlite3", () => {
  test("a call in `transaction` is synchronous, and its refusal rolls back", async (t) => {
    const shop = await newShop(t, "sqlite");
    const { connection: database } = await shop.connect({ timeout: 777 });
    database.defaultSafeIntegers().pragma("secure_delete = OFF");
    const checkOut = database.transaction((id, amount) => {
      database.prepare("INSERT INTO orders VALUES (?)").run(id);
      return shop.book.within(database).ledger.transfer(pay(`order ${id}`, { amount }));
    });
    assert.equal(checkOut(1, 1).amount, "1.00");
    assert.throws(() => checkOut(2, 500), { code: "insufficient_funds" });
    assert.equal(checkOut(3, 1).amount, "1.00");
    assert.deepEqual(await shop.totals(), [2, 2]);
    const setting = (name) => database.pragma(name, { simple: true });
    assert.deepEqual(["busy_timeout", "secure_delete"].map(setting), [777n, 0n]);
  });

  test("an async function in `transaction` moves no money, before or after it waits", async (t) => {
    const shop = await newShop(t, "sqlite");
    const { connection: database } = await shop.connect();
    const { ledger } = shop.book.within(database);
    const payTwice = async () => {
      await ledger.transfer(pay("before"));
      await ledger.transfer(pay("after"));
    };
    let paying;
    const checkOut = database.transaction(() => {
      paying = payTwice();
      return paying;
    });
    assert.throws(checkOut, /cannot return a promise/);
    await assert.rejects(paying, { code: "no_transaction" });
    assert.deepEqual(await shop.totals(), [0, 0]);
  });

  test("a file that is locked gives the driver's own error", async (t) => {
    const shop = await newShop(t, "sqlite");
    const [holder, caller] = [await shop.connect(), await shop.connect({ timeout: 0 })];
    const transfer = () => shop.book.within(caller.connection).ledger.transfer(pay("k"));
    await Promise.all([holder.sql("BEGIN IMMEDIATE"), caller.sql("BEGIN")]);
    assert.throws(transfer, { code: "SQLITE_BUSY" });
    await holder.sql("ROLLBACK");
    assert.equal(transfer().replayed, false);
  });
});

test("what is no connection to the book's database is refused", async (t) => {
  const { book, connect } = await newShop(t, "sqlite");
  for (const given of [undefined, null, "sqlite:///bank.db", {}, { rows() {} }]) {
    assert.throws(() => book.within(given), { code: "invalid_input" });
  }
  assert.throws(() => book.within(new pg.Client()), { code: "wrong_database" });
  const [inMemory, { connection }] = [await bank(open()), await connect()];
  assert.throws(() => inMemory.within(connection), { code: "wrong_database" });
});
