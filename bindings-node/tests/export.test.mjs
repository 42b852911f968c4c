import assert from "node:assert/strict";
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { test } from "node:test";
import { importBook, open } from "holdbook";
import { bank, folder, pay, sqliteUrl } from "../../bindings-js/tests/fixtures.js";

const book = await bank(open());
for (let n = 0; n < 1100; n++) {
  await book.ledger.transfer(pay(`k${n}`, { source: "cash", reason: "서울\u2028😀\r" }));
}
const text = await book.export();

test("a book goes through a file and through streams, in pieces", async () => {
  const path = join(folder(), "bank.jsonl");
  await book.export(path);
  assert.equal(readFileSync(path, "utf8"), text);

  const pieces = [];
  const stream = new Writable({ write: (piece, _, done) => done(null, pieces.push(piece)) });
  await book.export(stream);
  assert.ok(pieces.length > 1 && stream.writable);

  for (const [source, database] of [
    [path, null],
    [pieces, sqliteUrl()],
    [createReadStream(path, { highWaterMark: 101 }), sqliteUrl()],
  ]) {
    const copy = await importBook(source, database);
    assert.equal(await copy.export(), text);
    await copy.close();
  }
});

test("an export replaces no file, and leaves none when it fails", async () => {
  const [place, closed] = [folder(), await open()];
  await closed.close();
  await book.export(join(place, "bank.jsonl"));
  await assert.rejects(book.export(join(place, "bank.jsonl")), { field: "destination" });
  await assert.rejects(closed.export(join(place, "other.jsonl")), { code: "book_closed" });
  await assert.rejects(book.export(join(place, "no/such/folder")), { code: "ENOENT" });
  assert.deepEqual(readdirSync(place), ["bank.jsonl"]);
  assert.equal(readFileSync(join(place, "bank.jsonl"), "utf8"), text);
});

test("an import that fails leaves no book", async () => {
  const url = sqliteUrl();
  const allButLast = text.slice(0, text.lastIndexOf("\n", text.length - 2) + 1);
  function* broken() {
    yield allButLast;
    throw new Error("the download broke");
  }
  for (const [source, error] of [
    [[allButLast], { code: "invalid_export" }],
    [[allButLast, Buffer.from([0xff])], { code: "invalid_export", problem: /UTF-8/ }],
    [broken(), /the download broke/],
    [join(folder(), "missing.jsonl"), { code: "ENOENT" }],
    [text, { code: "invalid_input", field: "source" }],
  ]) {
    await assert.rejects(importBook(source, url), error);
    await assert.rejects(open(url, { readOnly: true }), { code: "book_not_found" });
  }
});

test("a URL in place of a file is not repeated", async () => {
  const url = "postgresql://user:secret@127.0.0.1/bank";
  const refusal = { message: /^\w+: must be a path, not a URL$/ };
  await assert.rejects((await open()).export(url), refusal);
  await assert.rejects(importBook(url), refusal);
});
