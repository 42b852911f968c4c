// The Node runner's options and its `run`, with no node. test_loop.py has the same for Python.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";
import Sqlite from "better-sqlite3";
import { EvmRunner, open, Runner } from "holdbook";

const network = "local";
const wallet = `0x${"11".repeat(20)}`;
const signer = { address: wallet, signTransaction() {} };
let book;
let folder;

const runner = (changes) => new EvmRunner(book, { network, rpc() {}, signer, ...changes });

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), "holdbook-"));
  book = await open(`sqlite:///${folder}/book.db`, { lockTimeout: 1 });
  await book.chain.addNetwork({ id: network, family: "evm", chainId: 1, maxFee: 9 });
  await book.chain.addWallet({ network, address: wallet });
  await book.chain.transfer({ key: "pay", network, wallet, destination: wallet, amount: 1 });
});

afterEach(async () => {
  await book.close();
  rmSync(folder, { recursive: true });
});

test("a bad option is named", () => {
  const mistakes = { rpc: "a URL", signer: "a key", concurrency: 0, poll: Infinity };
  for (const [field, value] of Object.entries({ bundler: ["ws://node"], reads: "all" })) {
    const options = { network, rpc() {}, [field]: value };
    assert.throws(() => new Runner(book, options), { code: "invalid_input", field });
  }
  for (const [field, value] of Object.entries(mistakes)) {
    assert.throws(() => runner({ [field]: value }), { code: "invalid_input", field });
  }
});

test("run ends on an error that waiting cannot mend", async () => {
  await assert.rejects(runner({ network: "other" }).run(), { code: "network_not_found" });
  await assert.rejects(new Runner(book, { network, rpc() {} }).run(), {
    code: "treasury_not_found",
  });
  // The loops that read have no error, and end with the one that has.
  const stranger = { ...signer, address: `0x${"22".repeat(20)}` };
  await assert.rejects(new Runner(book, { network, rpc() {}, signer: stranger }).run(), {
    code: "wallet_not_found",
  });
  await book.close();
  await assert.rejects(runner().run(), { code: "book_closed" });
});

test("run outlasts a locked database", async () => {
  const stop = new AbortController();
  const heard = [];
  const other = new Sqlite(join(folder, "book.db")).exec("BEGIN IMMEDIATE");
  function onError(error) {
    heard.push(error.code);
    other.close();
  }
  function rpc({ method }) {
    if (method === "eth_chainId") return { jsonrpc: "2.0", id: 1, result: "0x1" };
    heard.push(method);
    stop.abort();
    return { jsonrpc: "2.0", id: 1, result: "0x7" };
  }
  await runner({ rpc, onError, poll: 1 }).run(stop.signal);
  assert.deepEqual(heard, ["lock_timeout", "eth_getTransactionCount"]);
  assert.equal((await book.chain.wallet({ network, address: wallet })).nextNonce, 7);
});

function unreachable() {
  throw new Error("no answer from https://node.example/v3/an-api-key");
}

test("an API key reaches neither the book nor the log", async (t) => {
  const log = t.mock.method(console, "error", () => {});
  assert.equal(await runner({ rpc: unreachable }).work(), 1);
  const [{ detail }] = (await book.chain.stuckIntents({ network })).items;
  assert.equal(detail, "Error: no answer from https:…");
  const logged = log.mock.calls.map((call) => call.arguments);
  assert.deepEqual(logged, [[`the runner will try again: ${detail}`]]);
});

test("a handler that throws stops nothing", async (t) => {
  const log = t.mock.method(console, "error", () => {});
  assert.equal(await runner({ rpc: unreachable, onError: assert.fail }).work(), 1);
  const [{ problem }] = (await book.chain.stuckIntents({ network })).items;
  assert.deepEqual([problem, log.mock.callCount()], ["node_failed", 1]);
});

test("stopping ends a wait for a rate limit, and the step is reported", async () => {
  await book.chain.configureNetwork({ id: network, key: "patient", leaseMs: 86_400_000 });
  const stop = new AbortController();
  const rpc = () => ({ error: { code: 429, message: "too fast" } });
  await runner({ rpc, onError: () => stop.abort() }).run(stop.signal);
  const [{ detail }] = (await book.chain.stuckIntents({ network })).items;
  assert.equal(detail, "too fast");
});
