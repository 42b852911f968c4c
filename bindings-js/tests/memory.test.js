import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { bank, pay, sqliteUrl } from "./fixtures.js";

const CALLS = Number(process.env.HOLDBOOK_TEST_CALLS ?? 12_000);
/** Most inputs are over 2 KB, as are half of the replies, so keeping either would pass this. */
const MAX_GROWTH = 10 * 2 ** 20;

// The optimising compiler takes megabytes of its own, at moments that it chooses.
setFlagsFromString("--liftoff-only");
// The young generation would grow by up to 16 MiB at once, which is counted before it is resident.
setFlagsFromString("--semi-space-growth-factor=1");
setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

/** Native and WebAssembly memory, and what is alive of JavaScript's. */
async function used() {
  collect();
  await nextTurn();
  collect();
  const { rss, heapTotal, heapUsed } = process.memoryUsage();
  return rss - heapTotal + heapUsed;
}

async function assertFlat(t, warmUp, work) {
  await warmUp();
  const before = await used();
  await work();
  const growth = (await used()) - before;
  t.diagnostic(`memory grew by ${(growth / 2 ** 20).toFixed(1)} MiB`);
  assert.ok(growth < MAX_GROWTH, `memory grew by ${growth} bytes`);
}

for (const [name, where, database] of [
  ["holdbook", "memory", () => null],
  ["holdbook", "SQLite", sqliteUrl],
  ["holdbook-wasm", "memory", () => null],
]) {
  test(`${CALLS} calls that make no record leave ${name} flat, in ${where}`, async (t) => {
    const book = await bank((await import(name)).open(database()));
    const input = pay("k", { metadata: { note: "x".repeat(2000) } });
    const { id } = await book.ledger.transfer(input);
    const kinds = [
      () => book.ledger.transfer(input),
      () => book.ledger.transaction(id),
      () => assert.rejects(book.ledger.transfer({ ...input, amount: 0.5 }), { field: "amount" }),
      () => assert.rejects(book.ledger.transfer({ ...input, amount: 2 }), { code: "key_reused" }),
    ];
    const calls = (count) => async () => {
      for (let made = 0; made < count; made += 40) {
        await Promise.all(Array.from({ length: 40 }, (_, index) => kinds[index % 4]()));
      }
    };
    await assertFlat(t, calls(4000), calls(CALLS));
    await book.close();
  });
}

test("a WebAssembly book that is never closed is collected", async (t) => {
  const { open, importBook } = await import("holdbook-wasm");
  const book = await bank(open());
  const metadata = { note: "x".repeat(4000) };
  for (let n = 0; n < 100; n++) await book.ledger.transfer(pay(`k${n}`, { metadata }));
  const text = await book.export();
  const imports = (rounds) => async () => {
    for (let round = 0; round < rounds; round++) {
      for (let n = 0; n < 5; n++) await importBook(text);
      await used();
    }
  };
  // Each round would keep over 2 MiB.
  await assertFlat(t, imports(3), imports(Math.min(20, CALLS / 2000)));
});
