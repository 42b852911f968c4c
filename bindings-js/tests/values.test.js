import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { runInNewContext } from "node:vm";
import { balance, bank, PACKAGES, pay } from "./fixtures.js";

const START = new Date("2026-01-01T00:00:00Z");
const refused = (call, field, problem = /./) =>
  assert.rejects(call, { code: "invalid_input", field, problem });

for (const name of PACKAGES) {
  const { open, commands } = await import(name);
  const newBank = () => bank(open(null, { clock: () => START }));

  describe(name, () => {
    test("an amount is a string, a bigint or a safe integer", async () => {
      const { ledger } = await newBank();
      for (const [amount, expected] of [
        ["0.10", "0.10"],
        [10n ** 30n + 1n, "1000000000000000000000000000001.00"],
        [Number.MAX_SAFE_INTEGER, "9007199254740991.00"],
        [{ toJSON: () => "2.5" }, "2.50"],
      ]) {
        const made = await ledger.transfer(pay(expected, { source: "cash", amount }));
        assert.equal(made.amount, expected);
      }
    });

    test("any other amount is refused by name, also where it is optional", async () => {
      const book = await newBank();
      const { id } = await book.ledger.transfer(pay("first"));
      for (const amount of [0.1, 2 ** 53, -(2 ** 53), 1e21, NaN, Infinity, () => 1, Symbol(), {}]) {
        await refused(book.ledger.transfer(pay("k", { amount })), "amount", /not a float/);
        await refused(book.ledger.refund({ key: "k", id, amount }), "amount");
        await refused(book.call("ledger.transfer", pay("k", { amount })), "amount");
        const legs = [
          { account: "a", amount: -1n },
          { account: "b", amount },
        ];
        await refused(book.ledger.post({ key: "k", legs }), "legs[1].amount");
        const [inBatch] = await book.batch([commands.ledger.transfer(pay("k", { amount }))]);
        assert.equal(inBatch.field, "amount");
      }
      assert.equal(await balance(book, "b"), "1.00");
    });

    test("a whole number may be a bigint, while it is safe", async () => {
      const { ledger } = await newBank();
      assert.equal((await ledger.accounts({ limit: 2n })).items.length, 2);
      await refused(ledger.accounts({ limit: 2n ** 53n }), "limit");
    });

    test("times are Dates, and durations are milliseconds", async () => {
      const book = await newBank();
      for (const ttl of [1, 1001, 86_400_007]) {
        const hold = await book.ledger.hold(pay(`ttl ${ttl}`, { ttl }));
        assert.deepEqual(hold.expiresAt, new Date(+START + ttl));
      }
      assert.deepEqual(await book.nextDeadline(), new Date(+START + 1));
      const foreign = runInNewContext("({ expiresAt: new Date(2e12) })");
      const hold = await book.ledger.hold(Object.assign(foreign, pay("from another realm")));
      assert.deepEqual(hold.expiresAt, new Date(2e12));
      await assert.rejects(book.ledger.hold(pay("late", { expiresAt: START })), { now: START });
    });

    test("a time or a duration that is none is refused, never left out", async () => {
      const { ledger } = await newBank();
      for (const ttl of [NaN, Infinity, -5, 0, 1e30]) {
        await refused(ledger.hold(pay("k", { ttl })), "ttl");
      }
      for (const expiresAt of [new Date(NaN), new Date(8e15), 2e12]) {
        await refused(ledger.hold(pay("k", { expiresAt })), "expiresAt");
      }
      for (const time of [new Date(NaN), undefined, null]) {
        await refused((await open(null, { clock: () => time })).advance(), "now");
      }
    });

    test("an optional field may be null or undefined, but not misspelt", async () => {
      const { ledger } = await newBank();
      const hold = await ledger.hold(pay("k", { ttl: null, reason: undefined }));
      assert.deepEqual([hold.expiresAt, hold.reason], [null, null]);
      const misspelt = ledger.hold(pay("k2", { expires_at: null }));
      await assert.rejects(misspelt, { code: "unknown_field", field: "expires_at" });
      await assert.rejects(ledger.account({ idd: "a" }), { code: "unknown_field", field: "idd" });
      await refused(ledger.account(), "id", /is required/);
      await refused(ledger.account(5n), "id", /must be a string/);
    });

    test("metadata is never converted, and the caller's input never changed", async () => {
      const { ledger } = await newBank();
      const metadata = { createdAt: START.toISOString(), ttl: "5", amount: "0.1", toJSON: "x" };
      const input = Object.freeze(pay("k", { metadata, ttl: 5, reason: null }));
      assert.deepEqual((await ledger.hold(input)).metadata, metadata);
      for (const metadata of [new Map([["a", "b"]]), { a: START }, { a: 1n }, { a: null }]) {
        await refused(ledger.transfer(pay("k2", { metadata })), "metadata");
      }
    });
  });
}
