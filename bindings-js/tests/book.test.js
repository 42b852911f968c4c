import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { balance, bank, PACKAGES, pay, sqliteUrl } from "./fixtures.js";

for (const name of PACKAGES) {
  const { open, importBook, commands, each, ledger, HoldbookError } = await import(name);

  async function twoBanks() {
    const books = [];
    for (const [name, peer] of [
      ["seoul", "busan"],
      ["busan", "seoul"],
    ]) {
      const book = await bank(open(null, { name }));
      await book.ledger.openSettlementAccount({ id: peer, peer, currency: "USD" });
      await book.ledger.send(pay("out", { peer }));
      books.push(book);
    }
    return books;
  }

  describe(name, () => {
    test("an error has its code, its fields and a wire form", async () => {
      const book = await bank(open());
      const error = await book.ledger.transfer(pay("k", { amount: 101 })).catch((error) => error);
      assert.ok(error instanceof HoldbookError && error instanceof Error);
      assert.match(error.stack, /^HoldbookError: .*100\.00/);
      assert.deepEqual([error.code, error.available], ["insufficient_funds", "100.00"]);
      const again = await book.call("ledger.transfer", pay("k", { amount: 101 })).catch((e) => e);
      assert.deepEqual(JSON.parse(JSON.stringify(again)), { ...error.toJSON(), replayed: true });
    });

    test("a batch gives replies and errors, and an atomic one is all or nothing", async () => {
      const book = await bank(open());
      const { transfer, account } = commands.ledger;
      const results = await book.batch([transfer(pay("k")), account("none"), account("b")]);
      assert.ok(results[0].createdAt instanceof Date && results[1] instanceof HoldbookError);
      assert.equal(results[2].balance, "1.00");
      const steps = [transfer(pay()), transfer(pay(undefined, { amount: 99n }))];
      await assert.rejects(book.atomic({ key: "both", commands: steps }), { step: 1 });
      assert.equal(await balance(book, "b"), "1.00");
      for (const wrong of [undefined, [null], [book.about()], "text"]) {
        await assert.rejects(book.batch(wrong), { code: "invalid_input" });
      }
    });

    test("an unset variable is no book in memory", async () => {
      const text = [await (await open()).export()];
      for (const given of [[undefined], [undefined, { name: "x" }], [""]]) {
        await assert.rejects(open(...given), { code: "invalid_input", field: "database" });
        await assert.rejects(importBook(text, ...given), { field: "database" });
      }
      const options = { create: true, readOnly: false, lockTimeout: 1, cache: 0, prepare: true };
      for (const [field, value] of Object.entries(options)) {
        await assert.rejects(open(null, { [field]: value }), { field });
        await assert.rejects(importBook(text, null, { [field]: value }), { field });
      }
    });

    test("the relay runs a generator, and loses nothing to an async one", async () => {
      const books = await twoBanks();
      await assert.rejects(
        ledger.relay(books, async function* () {}),
        TypeError,
      );
      await ledger.relay(books, function* (messages) {
        yield* messages;
      });
      for (const book of books) assert.equal(await balance(book, "b"), "1.00");
    });

    test("each goes through every page", async () => {
      const book = await bank(open());
      const ids = [];
      for await (const account of each(book.ledger.accounts, { limit: 1 })) ids.push(account.id);
      assert.deepEqual(ids, ["a", "b", "cash"]);
    });

    test("an import replays the keys of its export, and a cut one is refused", async () => {
      const text = await (await bank(open())).export();
      const copy = await importBook([text.slice(0, 9), text.slice(9)]);
      assert.equal(await copy.export(), text);
      const fund = { key: "fund", source: "cash", destination: "a", amount: 100 };
      assert.equal((await copy.ledger.transfer(fund)).replayed, true);
      await assert.rejects(importBook([text.slice(0, -9)]), { code: "invalid_export" });
    });

    test("a changed export is imported only with verify off", async () => {
      const book = await bank(open());
      await book.ledger.transfer(pay("k", { reason: "rent" }));
      const changed = [(await book.export()).replace('"rent"', '"debt"')];
      for (const database of name === "holdbook" ? [null, sqliteUrl()] : [null]) {
        await assert.rejects(importBook(changed, database), { code: "invalid_export" });
        await assert.rejects(importBook(changed, database, { verify: 0 }), { field: "verify" });
        const rescued = await importBook(changed, database, { verify: false });
        assert.equal((await rescued.ledger.statement({ id: "b" })).items[0].reason, "debt");
        await rescued.close();
        await assert.rejects(open(database, { verify: false }), { code: "unknown_field" });
      }
    });

    test("a closed book and a wrong option are refused", async () => {
      const book = await open();
      await book[Symbol.asyncDispose]();
      await book.close();
      await assert.rejects(book.about(), { code: "book_closed" });
      await assert.rejects(open(null, { nmae: "x" }), { code: "unknown_field", field: "nmae" });
      await assert.rejects(open(null, { name: "" }), { code: "invalid_input", field: "name" });
      await assert.rejects(open(null, { name: null }), { code: "invalid_input", field: "name" });
      await assert.rejects(open({ name: "x" }), { code: "invalid_input", field: "database" });
    });

    test("relay pays once over a network that loses and repeats", async () => {
      const books = await twoBanks();
      assert.equal(await ledger.relay(books, () => []), 0);
      assert.ok((await ledger.relay(books, async (all) => [...all, ...all])) > 0);
      assert.equal(await ledger.relay(books), 0);
      for (const book of books) assert.equal(await balance(book, "b"), "1.00");
      const positions = await Promise.all(books.map((book) => book.ledger.position()));
      const { ok, open: unfinished } = ledger.reconcile(positions);
      assert.deepEqual([ok, unfinished], [true, 0]);
      assert.throws(() => ledger.reconcile([{}]), { code: "invalid_input" });
    });

    test("relay serves the others when one book fails", async () => {
      const [books, closed] = [await twoBanks(), await open()];
      await closed.close();
      await assert.rejects(ledger.relay([closed, ...books]), { code: "book_closed" });
      assert.equal(await balance(books[1], "b"), "1.00");
    });

    test("relay serves the others when a message is mangled or refused", async () => {
      for (const [changes, field] of [
        [{ type: "nonsense" }, "message"],
        [{ type: "cancel" }, "message.reason"],
      ]) {
        const books = await twoBanks();
        const carry = (all) => [{ ...all[0], ...changes }, ...all];
        const error = await ledger.relay(books, carry).catch((error) => error);
        assert.deepEqual([error instanceof HoldbookError, error.field], [true, field]);
        for (const book of books) assert.equal(await balance(book, "b"), "1.00");
      }
    });

    test("a field that is itself an object may be given alone", async () => {
      const [seoul, busan] = await twoBanks();
      const [message] = (await seoul.ledger.messages()).items;
      assert.equal((await busan.ledger.receive(message)).reply.type, "accept");
    });
  });
}
