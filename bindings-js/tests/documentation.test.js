import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { newDatabase, on } from "../../bindings-node/tests/shop.mjs";
import { typeErrors } from "./compiler.js";
import { PACKAGES, projectFolder, ROOT } from "./fixtures.js";

const DOCS = readdirSync(join(ROOT, "docs")).filter((page) => page.endsWith(".md"));
const PAGES = ["README.md", ...DOCS.map((page) => `docs/${page}`)];

/** The TypeScript of a page. A block that begins with an import begins a program. */
function programs(page) {
  const found = [];
  for (const [, code] of readFileSync(join(ROOT, page), "utf8").matchAll(/^```ts\n(.*?)^```/gms)) {
    found.push(code.startsWith("import ") ? code : (found.pop() ?? "") + code);
  }
  return found;
}

function run(code, settings = {}) {
  const cwd = projectFolder();
  writeFileSync(join(cwd, "main.mjs"), transformSync(code, { loader: "ts" }).code);
  execFileSync(process.execPath, ["main.mjs"], { cwd, env: { ...process.env, ...settings } });
}

test("tsc --strict accepts the documented examples, and rejects mistakes", () => {
  const examples = PAGES.flatMap(programs).map((code, index) => [`example-${index}.mts`, code]);
  assert.ok(examples.length > 0);
  const mistakes = [
    ['book.ledger.transfer({ key: "k", source: "a", destination: "b", amont: 1 })', /'amont'/],
    ['book.ledger.transfer({ source: "a", destination: "b", amount: 1 })', /'key' is missing/],
    ['(await book.ledger.account("a")).balanse', /'balanse' does not exist/],
    ['book.ledger.balanceAt({ id: "a", at: "today" })', /not assignable to type 'Date'/],
    ["if (error instanceof HoldbookError) error.available", /'available' does not exist/],
    ['if (error instanceof HoldbookError) error.code === "no_funds"', /no overlap/],
    ['(await book.batch([commands.ledger.account("a")]))[0].balance', /'balance' does not exist/],
    ['each(book.ledger.accounts, { ownr: "x" })', /'ownr'/],
    ["each(book.ledger.statement)", /Expected 2 arguments/],
  ].flatMap(([code, message]) =>
    PACKAGES.map((name) => ({
      message,
      code: `import { commands, each, HoldbookError, open } from "${name}";
        declare const error: unknown; const book = await open(); ${code};`,
    })),
  );
  const errors = typeErrors(projectFolder(), {
    ...Object.fromEntries(examples),
    ...Object.fromEntries(mistakes.map(({ code }, index) => [`mistake-${index}.mts`, code])),
    "required.cts":
      'import holdbook = require("holdbook"); holdbook.open().then((b) => b.close());',
  });
  assert.deepEqual(
    errors.filter((error) => !error.startsWith("mistake-")),
    [],
  );
  for (const [index, { code, message }] of mistakes.entries()) {
    assert.match(errors.filter((e) => e.startsWith(`mistake-${index}.`)).join(), message, code);
  }
});

test("the JavaScript page's examples run, but for those that need a server", () => {
  const runnable = programs("docs/javascript.md").filter((code) => !code.includes('from "pg"'));
  assert.ok(runnable.length > 0);
  for (const code of runnable) run(code);
});

test("the guide to Knex and Drizzle runs", on("postgresql"), async () => {
  const [code, ...others] = programs("docs/guide-node.md");
  assert.deepEqual(others, []);
  run(code, { DATABASE_URL: await newDatabase("postgresql") });
});
