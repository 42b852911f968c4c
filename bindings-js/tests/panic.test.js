// Arming the panic lasts as long as the process, and the test runner gives this file its own.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { mock, test } from "node:test";
import { balance, bank, pay, sqliteUrl } from "./fixtures.js";

const PANIC = pay("panic for tests");
const internal = { code: "internal", status: 500, detail: "a test asked for a panic" };

// A trap that left its frames behind would fill WebAssembly's stack within this many.
const TRAPS = 2000;

// Neither package exports the function that arms the panic, so take it from the native modules.
const require = createRequire(import.meta.url);
const node = await import("holdbook");
const addon = require(`../../bindings-node/dist/holdbook.${process.platform}-${process.arch}.node`);

const instantiate = mock.method(WebAssembly, "instantiate");
const wasm = await import("holdbook-wasm");
instantiate.mock.restore();
// Node may load modules of its own in the meantime.
const instantiated = await Promise.all(instantiate.mock.calls.map((call) => call.result));
const wasmExports = instantiated
  .map((result) => (result.instance ?? result).exports)
  .find((exports) => "armTestPanic" in exports);

// This comes first, since a file's tests run in order.
test("the key is like any other until the panic is armed", async () => {
  for (const holdbook of [node, wasm]) {
    assert.equal("armTestPanic" in holdbook, false);
    const book = await bank(holdbook.open());
    assert.equal((await book.ledger.transfer(PANIC)).amount, "1.00");
  }
});

for (const [where, { open, commands }, native, database, times] of [
  ["Node, in memory", node, addon, () => null, 1],
  ["Node, on SQLite", node, addon, sqliteUrl, 1],
  ["WebAssembly", wasm, wasmExports, () => null, TRAPS],
]) {
  test(`a panic in ${where} is an error, and leaves the book whole`, async () => {
    native.armTestPanic();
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
