// Timeouts on the application's own pools and connections. Silent servers have their suite in /tests.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { before, describe, test } from "node:test";
import { open } from "holdbook";
import mysql from "mysql2/promise";
import pg from "pg";
import { balance, bank, pay } from "../../bindings-js/tests/fixtures.js";
import { newDatabase, on } from "./shop.mjs";

const timeout = 400;

/** A machine that stalls can time out any call. */
async function patiently(call) {
  for (let tries = 1; ; tries += 1) {
    try {
      return await call();
    } catch (error) {
      if (tries === 50 || !/the timeout passed/.test(error.message)) throw error;
    }
  }
}

const SERVERS = [
  ["pg", "postgresql", (url) => new pg.Pool({ connectionString: url }), "connect"],
  ["mysql2", "mysql", (url) => mysql.createPool(url), "getConnection"],
];

for (const [driver, kind, newPool, take] of SERVERS) {
  describe(driver, on(kind), () => {
    let url;
    before(async () => {
      url = await newDatabase(kind);
    });

    async function shop(t) {
      const [name, pool] = [randomUUID(), newPool(url)];
      const direct = await bank(open(url, { name }));
      const book = await patiently(() => open(pool, { name, timeout }));
      t.after(() => Promise.all([direct.close(), book.close().then(() => pool.end())]));
      return { pool, direct, book };
    }

    /** Runs `work` while another transaction has the accounts locked. */
    async function whileLocked({ pool, direct }, work) {
      const rival = await pool[take]();
      await rival.query("BEGIN");
      await direct.within(rival).ledger.transfer(pay("rival"));
      await work().finally(() => rival.query("ROLLBACK").then(() => rival.release()));
      assert.equal(await balance(direct, "b"), "0.00");
    }

    test("ten requests that hold the whole pool are pointed to `within`", async (t) => {
      const { pool, book } = await shop(t);
      const held = await Promise.all(Array.from({ length: 10 }, () => pool[take]()));
      const told = (n) =>
        book.ledger.transfer(pay(`k${n}`)).then(assert.fail, ({ code, message }) => {
          assert.equal(code, "storage_failed");
          return /application's pool.*`book\.within`/.test(message);
        });
      // After a stall, a call may never get as far as the pool.
      for (let tries = 1; !(await Promise.all(held.map((_, n) => told(n)))).every(Boolean); ) {
        assert.ok(tries++ < 20);
      }
      for (const connection of held) connection.release();
      await patiently(() => book.ledger.transfer(pay("k0")));
      assert.equal(await patiently(() => balance(book, "b")), "1.00");
    });

    test("a call in a transaction ends with that transaction", async (t) => {
      const parts = await shop(t);
      const connection = await parts.pool[take]();
      await connection.query("BEGIN");
      await whileLocked(parts, async () => {
        const paying = parts.book.within(connection).ledger.transfer(pay("k"));
        await assert.rejects(paying, { code: "storage_failed", message: /roll your transaction/ });
        await assert.rejects(connection.query("COMMIT"));
      }).finally(() => connection.release());
    });

    test("an ORM's scope fails after a timeout, even one that it has caught", async (t) => {
      const parts = await shop(t);
      const connection = await parts.pool[take]();
      await connection.query("BEGIN");
      const adapter = {
        rows: (to, sql, params) => to.query(sql, params).then((result) => result.rows ?? result[0]),
      };
      const scope = parts.book.within(adapter, (book) =>
        book.ledger.transfer(pay("k")).catch(() => {}),
      );
      await whileLocked(parts, () => assert.rejects(scope(connection), { code: "storage_failed" }));
      await connection.query("ROLLBACK");
      connection.release();
    });
  });
}
