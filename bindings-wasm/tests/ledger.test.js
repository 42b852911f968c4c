import assert from "node:assert/strict";
import { test } from "node:test";
import { typeErrors } from "../../bindings-js/tests/compiler.js";
import { projectFolder } from "../../bindings-js/tests/fixtures.js";

test("the types of holdbook-wasm/ledger have the ledger and no other machine", () => {
  const program = `
    import * as holdbook from "holdbook-wasm/ledger";
    const book: holdbook.Book = await holdbook.importBook(await (await holdbook.open()).export());
    const input: holdbook.LedgerTransferInput = { key: "k", source: "a", destination: "b", amount: 1 };
    const [paid] = await book.batch([holdbook.commands.ledger.transfer(input)]);
    if (!(paid instanceof holdbook.HoldbookError)) paid satisfies holdbook.Transaction;
    for await (const account of holdbook.each(book.ledger.accounts)) account.balance;
    await holdbook.ledger.relay([book]);
    new holdbook.Worker(book);
    book.matching;
    holdbook.commands.ticketing;
    holdbook.chain;
    declare const order: holdbook.MatchOrder;
    declare const refusal: holdbook.SeatsTakenError;`;
  const errors = typeErrors(projectFolder(), { "main.mts": program });
  assert.deepEqual(
    errors.map((error) => error.match(/(?:Property|member(?: named)?) '(\w+)'/)?.[1] ?? error),
    ["matching", "ticketing", "chain", "MatchOrder", "SeatsTakenError"],
  );
});
