import assert from "node:assert/strict";
import { test } from "node:test";
import { balance, bank, PACKAGES, pay, sqliteUrl } from "./fixtures.js";

const PANIC = pay("panic for tests");
const internal = { code: "internal", status: 500, detail: "this build panics on request" };
const panicking = (file) => import(`../../target/javascript/panicking/${file}`);

// A trap that left its frames behind would fill WebAssembly's stack within this many.
const TRAPS = 2000;

for (const [where, file, database, times] of [
  ["Node, in memory", "node.cjs", () => null, 1],
  ["Node, on SQLite", "node.cjs", sqliteUrl, 1],
  ["WebAssembly", "wasm.mjs", () => null, TRAPS],
]) {
  test(`a panic in ${where} is an error, and leaves the book whole`, async () => {
    const { open, commands } = await panicking(file);
    const book = await bank(open(database()));
    const before = await book.export();
    for (let time = 0; time < times; time++) {
      await assert.rejects(book.ledger.transfer(PANIC), internal);
    }
    const batch = [pay("before the panic"), PANIC].map(commands.ledger.transfer);
    await assert.rejects(book.batch(batch), internal);

    assert.equal(await book.export(), before);
    assert.equal(await balance(book, "a"), "100.00");
    assert.equal((await book.ledger.transfer(pay("before the panic"))).replayed, false);
    assert.equal((await book.audit()).ok, true);
    await book.close();
  });
}

test("the packages themselves take that key like any other", async () => {
  for (const name of PACKAGES) {
    const book = await bank((await import(name)).open());
    assert.equal((await book.ledger.transfer(PANIC)).amount, "1.00");
  }
});
