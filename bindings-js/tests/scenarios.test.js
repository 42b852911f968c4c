import assert from "node:assert/strict";
import { test } from "node:test";
import * as node from "holdbook";
import * as wasm from "holdbook-wasm";
import { readJson, sqliteUrl, transcripts, wasmTranscripts } from "./fixtures.js";
import { expected, replay } from "./replay.js";

const manifest = readJson("target/manifest.json");

for (const [where, holdbook, database] of [
  ["Node, in memory", node, () => undefined],
  ["Node, on SQLite", node, sqliteUrl],
  ["WebAssembly, in Node", wasm, () => undefined],
]) {
  test(`scenarios give Rust's replies and exports in ${where}`, async (t) => {
    for (const [name, transcript] of holdbook === wasm ? wasmTranscripts() : transcripts()) {
      await t.test(name, async () => {
        const replayed = await replay(holdbook, manifest, transcript, database());
        assert.deepEqual(JSON.parse(replayed), JSON.parse(expected(manifest, transcript)));
      });
    }
  });
}
