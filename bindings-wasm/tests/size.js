// These need the optimised modules, so `make soak-wasm` runs them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const gzipped = (file) =>
  gzipSync(readFileSync(new URL(`../dist/${file}`, import.meta.url))).length;

test("the ledger's module and its script are at most 440 KB gzipped", (t) => {
  const size = gzipped("ledger.wasm") + gzipped("ledger.js");
  t.diagnostic(`gzipped: ${size} bytes`);
  assert.ok(size <= 440_000);
});

test("the main module and its script are under 600 KB gzipped", (t) => {
  const [main, full] = ["index", "full"].map((it) => gzipped(`${it}.wasm`) + gzipped(`${it}.js`));
  t.diagnostic(`gzipped: ${main} bytes, and ${full} for the full module`);
  assert.ok(main < 600_000);
});

test("the widget's module and its script are at most 60 KB gzipped", (t) => {
  const [module, script] = ["widget.wasm", "widget.js"].map(gzipped);
  t.diagnostic(`gzipped: ${module} bytes of WebAssembly and ${script} of JavaScript`);
  assert.ok(module + script <= 60_000);
});
