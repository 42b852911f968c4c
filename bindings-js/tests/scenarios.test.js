import assert from "node:assert/strict";
import { test } from "node:test";
import * as node from "holdbook";
import * as wasm from "holdbook-wasm";
import * as full from "holdbook-wasm/full";
import * as ledgerOnly from "holdbook-wasm/ledger";
import { readJson, sqliteUrl, transcripts, transcriptsWithout } from "./fixtures.js";
import { expected, replay } from "./replay.js";

const manifest = readJson("target/manifest.json");

for (const [where, holdbook, scenarios, database] of [
  ["Node, in memory", node, transcripts],
  ["Node, on SQLite", node, transcripts, sqliteUrl],
  ["the main WebAssembly module", wasm, () => transcriptsWithout("chain")],
  ["the ledger's module", ledgerOnly, () => transcriptsWithout("matching", "ticketing", "chain")],
  ["the full WebAssembly module", full, transcripts],
]) {
  test(`scenarios give Rust's replies and exports in ${where}`, async (t) => {
    for (const [name, transcript] of scenarios()) {
      await t.test(name, async () => {
        const replayed = await replay(holdbook, manifest, transcript, database?.());
        assert.deepEqual(JSON.parse(replayed), JSON.parse(expected(manifest, transcript)));
      });
    }
  });
}

test("the main WebAssembly module says where chain is", async () => {
  const where = { code: "invalid_input", message: /import "holdbook-wasm\/full"/ };
  await assert.rejects((await wasm.open()).chain.network("mainnet"), where);
  assert.throws(() => wasm.chain.classifySendError({ message: "already known" }), where);
});

test("the ledger's module says where the other machines are", async () => {
  const book = await ledgerOnly.open();
  await assert.rejects(book.call("matching.market", { id: "a" }), /import "holdbook-wasm"/);
  await assert.rejects(book.call("ticketing.venue", { id: "a" }), /import "holdbook-wasm"/);
  await assert.rejects(book.call("chain.network", { id: "a" }), /import "holdbook-wasm\/full"/);
});
