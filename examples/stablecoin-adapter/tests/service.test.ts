// The service on standard input and output, against anvil. The tests share one book, in order.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { type Address, encodeFunctionData } from "viem";
import { WebSocket } from "ws";
import { CONTRACTS, newAddress, startChain } from "../demo/chain.js";
import type { Json } from "../demo/client.js";
import { until } from "../demo/processes.js";
import { NETWORK as network, setStage } from "../demo/stage.js";
import { EVENTS, outbox } from "../src/outbox.js";
import type { Bus, Outgoing } from "../src/ports.js";
import { breakDatabase, has, healthIs, startGateway } from "./rig.js";

const stage = await setStage();
const { chain, book, client } = stage;
const gateway = await startGateway(chain.url);
const second = await startChain(chain.addresses.hotWallet, 1337);
after(() => Promise.all([gateway.close(), stage.close(), second.stop()]));
// The last node of the second network is on the wrong chain, and must never be believed.
const RPC_URLS = JSON.stringify({ [network]: gateway.url, second: [second.url, chain.url] });
const [adapter] = await Promise.all([
  stage.start("adapter", { RPC_URLS }),
  stage.start("reconciler", { RPC_URLS }),
]);

const usdc = { network, token: "USDC" };
const NO_SUCH_HASH = `0x${"12".repeat(32)}`;
let requests = 0;
const request = (name: string, fields: object) => client.request(name, `r${++requests}`, fields);
const refusal = async (name: string, fields: object, id = `r${++requests}`) =>
  (await client.ask(name, id, fields)).error;
const event = (type: string, fields = {}) =>
  chain.mineUntil(type, () => client.event(type, fields));
const job = async (name: string, fields: object) =>
  event("treasury_job.confirmed", { id: (await request(name, fields)).id });
const addressFor = async (account: string): Promise<Address> =>
  (await request("account.create", { account })).address;

test("a network is registered whole or not at all, and only with a node", async () => {
  const { registration } = stage;
  const elsewhere = { ...registration, network: "elsewhere" };
  has(await refusal("network.register", elsewhere), { code: "node_not_configured" });
  const tokens = [{ symbol: "USDC", address: "0x12", decimals: 6 }];
  has(await refusal("network.register", { ...registration, tokens }), { code: "invalid_input" });
  assert.deepEqual((await book.chain.treasuries()).items, []);

  await request("network.register", registration);
  // No block is mined meanwhile: one between the two headers that give the depth would move it.
  const started = await until("the start", () => client.event("treasury.started"));
  has(started, { status: "active", depth: 5, block_time_ms: 2000 });
});

test("a notice is believed only as far as the chain bears it out", async (t) => {
  const address = await addressFor("alice");
  const [, url = ""] = await adapter.logged(/^Deposit notices at (ws:\/\/127\.0\.0\.1:\d+\/ws)$/);
  const socket = new WebSocket(url);
  t.after(() => socket.terminate());
  await once(socket, "open");
  async function notify(notice: object | string): Promise<Json> {
    socket.send(typeof notice === "string" ? notice : JSON.stringify(notice));
    return JSON.parse((await once(socket, "message"))[0]);
  }
  const verdict = (hash: string) =>
    until("the notice to be read", async () => {
      const { result } = await notify({ network, hash, address });
      return result.status !== "pending" && result;
    });

  has((await notify("{")).error, { code: "malformed" });
  const notice = { network, hash: NO_SUCH_HASH, address };
  has((await notify({ ...notice, amount: "1000000" })).error, { code: "malformed" });
  has((await notify({ ...notice, hash: "0x12" })).error, { field: "hash" });
  const { id } = (await notify(notice)).result;
  await until("the book to give up", async () => {
    return (await notify({ id })).result.status === "not_found";
  });
  has((await notify(notice)).result, { id, status: "pending", replayed: false });
  has(await verdict(await chain.transfer(newAddress(), "5")), { status: "read", deposits: [] });

  const hash = await chain.transfer(address, "100");
  const { deposits } = await verdict(hash);
  const deposit = await event("deposit.confirmed", { hash });
  assert.deepEqual(deposits, [deposit.id]);
  assert.equal(client.heard("deposit.detected").length, 1);
  has(await book.ledger.account(`USDC@${network}/customer/alice`), { balance: "100.000000" });
});

test("balances come from every network and token, and the native coin if asked", async () => {
  await request("network.register", { ...stage.registration, network: "second", chain_id: 1337 });
  await event("treasury.started", { network: "second" });
  const hash = await second.transfer(await addressFor("alice"), "2.5");
  await until("the sighting", () => client.event("deposit.detected", { hash }));

  const { balances } = await request("balances", { account: "alice" });
  assert.equal(balances.length, 2);
  const hundred = "100.000000";
  has(balances[0], { ...usdc, on_chain: hundred, available: hundred, uncollected: hundred });
  has(balances[1], { network: "second", on_chain: "2.500000", available: "0.000000" });

  const wallet = await request("balances", { address: chain.addresses.hotWallet, native: true });
  assert.deepEqual(
    wallet.balances.map((line: Json) => `${line.network} ${line.on_chain} ${line.token}`),
    [network, "second"].flatMap((id) => [`${id} 10.000000000000000000 ETH`, `${id} 0.000000 USDC`]),
  );
});

test("a transaction's confirmation status follows the chain", async () => {
  const status = (hash: string) => request("confirmation", { network, hash });
  has(await status(NO_SUCH_HASH), { status: "unknown" });
  const hash = await chain.transfer(newAddress(), "1");
  has(await status(hash), { status: "included", succeeded: true });
  await chain.mine(4);
  // The blocks may come between the scan's two headers, and then it sees finality before the head.
  await until("finality at five confirmations", async () => {
    const seen = await status(hash);
    return seen.status === "final" && seen.confirmations === 5;
  });
});

test("a refusal goes out with its code and fields, in snake_case", async () => {
  const fields = { ...usdc, account: "alice", destination: newAddress(), amount: "101" };
  has(await refusal("withdraw", fields, "too much"), {
    code: "insufficient_funds",
    available: "100.000000",
  });
  has(await refusal("withdraw", { ...fields, amount: "1" }, "too much"), { code: "key_reused" });
  const split = { ...usdc, merchant: "cafe", destination: newAddress(), amount: "1" };
  has(await refusal("settlement", { ...split, fee_bps: 10_001 }), {
    code: "invalid_input",
    field: "fee_bps",
  });
  has(await refusal("account.create", { account: "bob", address: newAddress() }), {
    code: "address_mismatch",
  });
  assert.deepEqual(client.heard("dead_letter"), []);
});

test("a malformed line is a dead letter, and is answered too if it has an id", async () => {
  const fields = { ...usdc, account: "alice", merchant: "cafe", amount: "1" };
  const cases: [string, object, RegExp][] = [
    ["payment", { ...fields, amount: 0.1 }, /^amount: .*expected string/],
    ["payment", { ...fields, key: "mine" }, /Unrecognized key: "key"/],
    ["settlement_collection", { ...usdc, amount: "1", gasLimit: 1 }, /"gasLimit" is not .*snake/],
    ["balances", {}, /either account or address/],
    ["reconcile", { network, at: "2026-03-01T09:00:00" }, /^at: .*offset/],
  ];
  adapter.write("not json");
  adapter.write('{"topic": "adapter.nothing.request", "value": {"request_id": "lost"}}');
  for (const [name, fields, message] of cases) {
    const error = await refusal(name, fields);
    assert.equal(error.code, "malformed");
    assert.match(error.message, message);
  }
  const letters = client.heard("dead_letter");
  assert.equal(letters.length, cases.length + 2);
  has(letters[0], { topic: null, base64: btoa("not json") });
  has(letters[1], { topic: "adapter.nothing.request", line: letters[0].line + 1 });
});

test("money for a deleted account, or in an unknown token, is parked", async () => {
  const address = await addressFor("gone");
  has(await request("account.delete", { account: "gone" }), { deleted: true });
  const late = await chain.transfer(address, "3");
  const of = await chain.deploy("Token", "ODD", 6, 10n ** 9n);
  const odd = await chain.transfer(await addressFor("alice"), "4", { of });
  has(await event("deposit.parked", { hash: late }), { park_reason: "account_deleted" });
  has(await event("deposit.parked", { hash: odd }), { park_reason: "unknown_token" });
});

test("a split whose nonce is taken reverts, and is retried once", async () => {
  await request("account.deploy", { network, account: "alice" });
  await event("treasury_job.confirmed", { kind: "collection" });
  await job("payment", { ...usdc, account: "alice", merchant: "cafe", amount: "40" });

  const destination = newAddress();
  const split = { ...usdc, merchant: "cafe", destination, amount: "10" };
  const { settlement, splitter } = chain.addresses;
  const skip = encodeFunctionData({ abi: CONTRACTS.Splitter.abi, functionName: "skipNonce" });
  const { id } = await request("settlement", split);
  await chain.pooled();
  await chain.transact(settlement, splitter, skip);
  const done = await event("treasury_job.confirmed", { id });
  assert.deepEqual([done.intents.length, done.split_nonce], [2, 1]);
  has(await book.chain.intent(done.intents[0]), { status: "reverted" });
  assert.equal(await chain.balance(destination), "10");
});

test("native coin is withdrawn, and reconciles with the gas of every job", async () => {
  const eth = { network, token: "ETH" };
  const float = { place: "hot_wallet", amount: "10", block: 0, reason: "gas money" } as const;
  await book.chain.adjustTreasury({ key: "float", ...eth, ...float });
  const [source, destination] = [`ETH@${network}/equity`, `ETH@${network}/customer/alice`];
  await book.ledger.transfer({ key: "gift", source, destination, amount: "1" });

  const address = newAddress();
  await job("withdraw", { ...eth, account: "alice", destination: address, amount: "0.25" });
  assert.equal(await chain.client.getBalance({ address }), 25n * 10n ** 16n);
  const { lines } = await request("reconcile", { network, tokens: ["ETH"] });
  const wallet = lines.find((line: Json) => line.place === "hot_wallet");
  assert.ok(Number(wallet.on_chain) < 9.75);
  has(wallet, { ledger: wallet.on_chain, unexplained: "0.000000000000000000" });
});

test("a payment that is mined but not final is in flight, not unexplained", async () => {
  const { id } = await request("payment", {
    ...usdc,
    account: "alice",
    merchant: "cafe",
    amount: "7",
  });
  await chain.pooled();
  await chain.mine();
  const report = await request("reconcile", { network });
  has(report, { ok: true, is_final: false });
  assert.deepEqual(
    report.lines.map((line: Json) => line.in_flight),
    ["0.000000", "-7.000000", "7.000000"],
  );
  await event("treasury_job.confirmed", { id });
});

test("a hot wallet that runs low is announced", async () => {
  const threshold = "999000000000";
  await book.chain.setLowBalance({ key: "low", network: "second", token: "USDC", threshold });
  const low = () => client.event("treasury.low_balance", { network: "second" });
  const { low_balances } = await until("the warning", low);
  has(low_balances.at(-1), { token: "USDC", threshold: `${threshold}.000000` });
});

test("a reorg past finality pauses that network, and says so", async () => {
  const deposit = { network: "second", amount: "2.500000" };
  await second.mineUntil("the credit", () => client.event("deposit.confirmed", deposit));
  const head = Number(await second.client.getBlockNumber());
  const depth = head - client.event("deposit.confirmed", deposit).block + 1;
  await second.client.request({ method: "anvil_reorg", params: [depth, []] } as never);
  const paused = await second.mineUntil("the pause", () => client.event("treasury.paused"));
  has(paused, { network: "second", status: "paused" });
  has(await event("chain_wallet.paused"), { network: "second" });
  const fields = { ...deposit, token: "USDC", account: "alice", destination: newAddress() };
  has(await refusal("withdraw", fields), { code: "treasury_not_active" });
});

test("a node that fails gives errors and a 503, never a zero or its API key", async () => {
  assert.deepEqual(Object.keys((await healthIs(adapter.health)).checks), [
    "database",
    "broker",
    "node:local",
    "node:second",
  ]);
  gateway.mode = "fail";
  const report = await healthIs(adapter.health, "node:local");
  has(await refusal("balances", { account: "alice" }), { code: "node_failed" });
  has(await request("reconcile", { network }), { status: "failed", ok: false, lines: [] });
  await adapter.logged(/^Failed working on local: rpc\[0\] failed: HTTP 502/);
  gateway.mode = "pass";
  await healthIs(adapter.health);
  const seen = [JSON.stringify([report, client.received]), stage.logs(), await book.export()];
  assert.doesNotMatch(seen.join(), /an-api-key/);
});

test("a database that fails gives a 503, and the adapter outlasts it", async () => {
  const mend = breakDatabase(stage.file);
  await healthIs(adapter.health, "database").finally(mend);
  await healthIs(adapter.health);
});

test("the end of the input ends the process, once its requests are answered", async () => {
  client.post("account.create", "last", { account: "last" });
  adapter.process.stdin.end();
  assert.equal(await adapter.ended, 0);
  has(client.results("account.create", "last")[0], { ok: true });
  has(await book.audit(), { ok: true });
});

test("it will not start without the node or the key of a registered network", async () => {
  const stranger = `0x${"01".repeat(32)}`;
  for (const [settings, message] of [
    [{ RPC_URLS: "{}" }, /^Stopped: RPC_URLS has no node for the network "local"/],
    [{ RPC_URLS, HOT_WALLET_KEY: stranger }, /^Stopped: .*wallet/],
  ] as const) {
    const child = stage.launch("adapter", settings);
    assert.equal(await child.ended, 1);
    assert.match(child.log.at(-1) ?? "", message);
  }
});

test("events go out 500 at a time, and a page that failed comes again after 5 s", async () => {
  const ids = Array.from({ length: 200 }, (_, index) => `crowd-${index}`);
  await Promise.all(ids.map((id) => book.chain.createDepositAccount({ id })));
  const consumer = "stablecoin-adapter-lines";
  const page = await book.unacknowledged({ consumer, limit: 500 });
  const tries: { at: number; keys: Outgoing["key"][] }[] = [];
  const publish: Bus["publish"] = async (messages) => {
    const count = tries.push({ at: performance.now(), keys: messages.map(({ key }) => key) });
    if (count === 1) throw new Error("away");
  };
  const worker = outbox(
    book,
    { consumer, publish } as Bus,
    50,
    () => {},
    new AbortController().signal,
  );
  worker.start();
  await until("the last event", () => tries.at(-1)?.keys.includes("crowd-199"));
  await worker.stop();

  const [failed, ...taken] = tries;
  assert.ok(failed && taken[0]);
  const published = page.filter(({ type }) => type in EVENTS).map(({ id }) => id);
  assert.deepEqual([page.length, failed.keys, taken[0].keys], [500, published, published]);
  assert.ok(taken[0].at - failed.at > 4950);
  assert.deepEqual(taken.flatMap(({ keys }) => keys).slice(-200), ids);
  assert.deepEqual(await book.unacknowledged({ consumer }), []);
});
