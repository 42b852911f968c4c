import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { open } from "holdbook";
import * as wasm from "holdbook-wasm";
import { bank, PYTHON, pay, sqliteUrl } from "../../bindings-js/tests/fixtures.js";

const AT = "2026-01-01T00:00:00+00:00";
const clock = () => new Date(AT);

/** Runs `code` on the book, with `given`, and gives what it leaves in `result`. */
function python(url, code, given = null) {
  const program = `
import json, sys, holdbook
from datetime import datetime, timedelta
url, given = json.load(sys.stdin)
book = holdbook.open(url, clock=lambda: datetime.fromisoformat("${AT}"))
ledger = book.ledger
${code}
book.close()
json.dump(result, sys.stdout)`;
  return JSON.parse(execFileSync(PYTHON, ["-c", program], { input: JSON.stringify([url, given]) }));
}

test("a SQLite book goes from Python to Node and back, keys and all", async () => {
  const url = sqliteUrl();
  const place = `ledger.hold(key="order", source="a", destination="b", amount="2.5",
    ttl=timedelta(minutes=5))`;
  const id = python(
    url,
    `ledger.add_currency(code="USD", scale=2)
ledger.open_account(id="a", currency="USD", allow_negative=True)
ledger.open_account(id="b", currency="USD")
result = ${place}.id`,
  );

  const book = await open(url, { clock });
  const hold = await book.ledger.hold(pay("order", { amount: "2.50", ttl: 300_000 }));
  assert.deepEqual([hold.id, hold.replayed, hold.status], [id, true, "open"]);
  await book.ledger.capture(id);
  const paid = await book.ledger.transfer(pay("from Node", { amount: 7n }));

  const seen = python(
    url,
    `again = ledger.transfer(key="from Node", source="a", destination="b", amount=7)
ledger.transfer(key="back", source="b", destination="a", amount=1)
result = [again.id, again.replayed, ${place}.status, book.audit().ok]`,
  );
  assert.deepEqual(seen, [paid.id, true, "captured", true]);
  assert.equal((await book.ledger.account("b")).balance, "8.50");
  await book.close();
});

test("odd text comes back unchanged or is refused, alike in Python, Node and WebAssembly", async () => {
  const kept = [
    "서울 은행",
    "👩‍👩‍👧",
    "__proto__",
    "constructor",
    "snake_case",
    "camelCase",
    '"\\',
  ];
  const cases = [...kept, "a\0b", "a\ud800b"].flatMap((text, n) =>
    [
      ["key", text],
      ["reason", text],
      ["metadata", Object.fromEntries([[text, "name"]])],
      ["metadata", { value: text }],
    ].map(([field, value], m) => ({ field, text, input: pay(`${n}.${m}`, { [field]: value }) })),
  );
  const url = sqliteUrl();
  await (await bank(open(url, { clock }))).close();
  const inPython = python(
    url,
    `result = []
for case in given:
    try:
        result.append(holdbook.to_wire(ledger.transfer(**case["input"])))
    except holdbook.HoldbookError as error:
        result.append(error.to_wire())`,
    cases,
  );

  const options = { clock, cache: 0 };
  for (const opening of [open(sqliteUrl(), options), wasm.open(null, { clock })]) {
    const book = await bank(opening);
    for (const [index, { field, text, input }] of cases.entries()) {
      const result = await book.ledger.transfer(input).catch((error) => error);
      assert.deepEqual(JSON.parse(JSON.stringify(result)), inPython[index]);
      if (kept.includes(text)) {
        assert.deepEqual((await book.ledger.transactionByKey(input.key))[field], input[field]);
      } else {
        assert.deepEqual([result.code, result.field], ["invalid_input", field]);
      }
    }
    await book.close();
  }
});
