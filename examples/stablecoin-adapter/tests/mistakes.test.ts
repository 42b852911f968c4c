// What a team gets wrong while setting up, against anvil. The tests share one book, in order.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { until } from "../demo/processes.js";
import { NETWORK as network, setStage } from "../demo/stage.js";
import { has } from "./rig.js";

const stage = await setStage();
const { chain, book, client, registration } = stage;
after(() => stage.close());
const adapter = await stage.start("adapter");

let requests = 0;
const register = (fields: object) =>
  client.ask("network.register", `r${++requests}`, { ...registration, ...fields });

test("an error names the field as the request has it", async () => {
  const tokens = [...registration.tokens, { symbol: "ODD", address: "0x12", decimals: 6 }];
  const { error } = await register({ tokens });
  has(error, { field: "tokens.1.address" });
  assert.match(error.message, /^tokens\.1\.address: must/);
  const settings = { max_fee: "1", poll_ms: -1 };
  has((await register({ settings })).error, { field: "settings.poll_ms" });
  assert.match((await register({ splitter: "0x12" })).error.message, /^splitter: must/);
  for (const name of ["account.create", "account.delete"]) {
    const { error } = await client.ask(name, name, { account: "" });
    has(error, { field: "account" });
    assert.match(error.message, /^account: must/);
  }
});

test("a chain id that is not the node's is refused, since the book would keep it", async () => {
  const { error } = await register({ chain_id: 1 });
  has(error, { code: "node_mismatch" });
  assert.match(error.message, /31337/);
  assert.deepEqual((await book.chain.treasuries()).items, []);
});

test("a treasury that cannot start says why, and can be corrected", async () => {
  has(await register({ init_code_hash: `0x${"12".repeat(32)}` }), { ok: true });
  await adapter.logged(
    /^Failed working on local: a read failed: the factory gives other addresses/,
  );
  const { problem } = await until("the warning", () => client.event("treasury.warning"));
  assert.match(problem, /^the factory gives other addresses/);
  has(await register({}), { ok: true });
  await until("the start", () => client.event("treasury.started"));
});

test("events printed without a broker are still owed to Kafka", async () => {
  assert.equal(await adapter.stop(), 0);
  const owed = await book.unacknowledged({ consumer: "stablecoin-adapter" });
  assert.ok(owed.some(({ type }) => type === "treasury.started"));
});

test("a report that waits for a stopped scan does not hold up the reconciler", async () => {
  await chain.mine(2);
  await stage.start("reconciler", { RECONCILE_WAIT_MS: "200" });
  const { id, status } = await client.request("reconcile", "early", { network });
  assert.equal(status, "running");
  await stage.start("adapter");
  has(await until("the report", () => client.event("treasury_report.done", { id })), { ok: true });
});

test("a key that is no key is refused by its name, and not printed", async () => {
  const child = stage.launch("adapter", { HOT_WALLET_KEY: `0x${"f".repeat(64)}` });
  assert.equal(await child.ended, 1);
  assert.equal(child.log.at(-1), "Stopped: HOT_WALLET_KEY: is not a valid private key");
});
