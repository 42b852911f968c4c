// These need the optimised modules, so `make soak-wasm` runs them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const gzipped = (file) =>
  gzipSync(readFileSync(new URL(`../dist/${file}`, import.meta.url))).length;

test("the ledger's module and its script are at most 440 KB gzipped", (t) => {
  const [size, main, full] = ["ledger", "index", "full"].map(
    (entry) => gzipped(`${entry}.wasm`) + gzipped(`${entry}.js`),
  );
  t.diagnostic(`gzipped: ${size} bytes, with ${main} for the main module and ${full} for the full`);
  assert.ok(size <= 440_000);
});

test("the widget's module and its script are at most 60 KB gzipped", (t) => {
  const [module, script] = ["widget.wasm", "widget.js"].map(gzipped);
  t.diagnostic(`gzipped: ${module} bytes of WebAssembly and ${script} of JavaScript`);
  assert.ok(module + script <= 60_000);
});
