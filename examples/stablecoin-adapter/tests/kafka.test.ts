// The demo's story over Kafka, while things go wrong. Each test goes on from the one before.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { newAddress } from "../demo/chain.js";
import type { Json } from "../demo/client.js";
import { until } from "../demo/processes.js";
import { NETWORK as network, setStage } from "../demo/stage.js";
import { koreanTime, type Row, type Step, story } from "../demo/story.js";
import { breakDatabase, ENDING, has, healthIs, startBroker } from "./rig.js";

const GROUP = "stablecoin-adapter";

const broker = await startBroker();
const { client } = broker;
const settings = {
  KAFKA_BROKERS: broker.address,
  // A killed adapter keeps its partitions this long. Losing a session only repeats requests.
  KAFKA_SESSION_TIMEOUT_MS: "6000",
  // A check must be down for the reason that the test gave it, and never for a stall.
  HEALTH_CHECK_TIMEOUT_MS: "120000",
};
const stage = await setStage(settings, client);
const { chain, book } = stage;
after(() => Promise.all([stage.close(), broker.stop()]));
let [adapter, reconciler] = await Promise.all([stage.start("adapter"), stage.start("reconciler")]);

/** Every request is sent twice. */
const post = client.post.bind(client);
const sent: Parameters<typeof post>[] = [];
client.post = (...request) => {
  sent.push(request);
  post(...request);
  post(...request);
};

const committed = (group: string, name: string, count: number) =>
  until(
    `${count} offsets of ${name}`,
    async () => (await broker.committed(group, `adapter.${name}.request`)) === count,
    200,
  );

async function reorgedDeposit() {
  const { address } = await book.chain.depositAccount({ id: "alice" });
  const hash = await chain.transfer(address as `0x${string}`, "77");
  await until("the sighting", () => client.event("deposit.detected", { hash }));
  await chain.client.request({ method: "anvil_reorg", params: [1, []] } as never);
  const orphan = await chain.mineUntil("the orphan", () =>
    client.event("deposit.orphaned", { hash }),
  );
  has(orphan, { status: "orphaned", account: "alice", amount: "77.000000" });
}

/** The deposit becomes final while nobody can be told. */
async function brokerOutage() {
  await broker.turn("down");
  const report = await healthIs(adapter.health, "broker");
  assert.match(report.checks.broker.error, /ECONNREFUSED/);
  await chain.mine(4);
  await until("the credit", async () => {
    const { balances } = await book.chain.depositAccount({ id: "alice" });
    return balances.some(({ balance }) => balance === "1000.000000");
  });
  await adapter.logged(/^Failed publishing events: .*ECONNREFUSED/);
  assert.deepEqual(client.heard("deposit.confirmed"), []);
  await broker.turn("up");
}

/** The withdrawal is in the node's pool, and is mined while no adapter runs. */
async function killedWhileSending() {
  await chain.pooled();
  await adapter.stop("SIGKILL");
  await chain.mine(2);
  adapter = await stage.start("adapter");
}

test("the story ends as the demo does, after repeats, a reorg, an outage and a kill", async () => {
  const faults: { [Name in Step]?: () => Promise<void> } = {
    address: reorgedDeposit,
    deposit: brokerOutage,
    withdrawal: killedWhileSending,
  };
  const rows: Row[] = [];
  try {
    for await (const row of story(stage, (step) => faults[step]?.())) rows.push(row);
  } catch (cause) {
    throw new Error(`${cause}\n${stage.logs()}`, { cause });
  }
  assert.deepEqual(rows.at(-1)?.balances, ENDING);

  for (const [name, id] of sent) {
    await until(`the repeat of ${id}`, () =>
      client.results(name, id).some(({ result }) => result?.replayed),
    );
    const results = client.results(name, id);
    assert.ok(
      results.every(({ ok }) => ok),
      JSON.stringify(results),
    );
    assert.equal(new Set(results.map(({ result }) => result.id)).size, 1);
  }
  // A deployment, a sweep, a withdrawal, a payment, a split and a collection.
  const { hotWallet: address } = chain.addresses;
  assert.equal(await chain.client.getTransactionCount({ address, blockTag: "pending" }), 6);
  assert.equal(new Set(client.heard("deposit.confirmed").map(({ uid }) => uid)).size, 1);
  has(await book.audit(), { ok: true });
  client.post = post;
});

test("the reconciler has a consumer group of its own", async () => {
  await committed(`${GROUP}-reconciler`, "reconcile", 2);
  assert.equal(await broker.committed(GROUP, "adapter.reconcile.request"), 0);
  await healthIs(reconciler.health);
});

test("malformed messages go to the dead letters and block nothing", async () => {
  const topic = "adapter.balances.request";
  const bad = ["{not json", null, { account: "alice" }, `"${"x".repeat(900_000)}"`];
  // One key, so one partition: the good request is behind them all.
  for (const value of [...bad, { request_id: "behind", account: "alice" }]) {
    client.send({ topic, key: "one", value });
  }
  has(await until("the good request", () => client.results("balances", "behind")[0]), { ok: true });
  await committed(GROUP, "balances", 5);

  const letters = await until("the dead letters", () => {
    const byOffset = new Map(client.heard("dead_letter").map((each) => [each.offset, each]));
    return byOffset.size === 4 && ["0", "1", "2", "3"].map((offset) => byOffset.get(offset));
  });
  assert.deepEqual(
    letters.map((letter) => [letter.topic, letter.length, letter.error.message.split(":")[0]]),
    [
      [topic, 9, "not JSON"],
      [topic, 0, "not JSON"],
      [topic, 20, "request_id"],
      [topic, 900_002, "over 65536 bytes"],
    ],
  );
  assert.equal(atob(letters[0].base64), "{not json");
});

test("tokens moved behind the adapter's back are unexplained, to the unit", async () => {
  const before = koreanTime((await chain.client.getBlock()).timestamp);
  const { hotWallet, settlement } = chain.addresses;
  await chain.client.impersonateAccount({ address: hotWallet });
  await chain.transfer(newAddress(), "12.345678", { from: hotWallet });
  await chain.transfer(settlement, "0.000001");
  await chain.mine(4);
  const unexplained = (report: Json) =>
    Object.fromEntries(report.lines.map((line: Json) => [line.place, line.unexplained]));

  const report = await client.request("reconcile", "after the theft", { network });
  has(report, { status: "done", ok: false });
  assert.deepEqual(unexplained(report), {
    deposit_addresses: "0.000000",
    hot_wallet: "-12.345678",
    settlement: "0.000001",
  });
  has(await client.request("reconcile", "before it", { network, at: before }), { ok: true });
});

test("an offset waits for the book's commit and the result, so a kill loses nothing", async () => {
  await committed(GROUP, "payment", 2);
  const from = adapter.log.length;
  const mend = breakDatabase(stage.file);
  const fields = { network, token: "USDC", account: "alice", merchant: "cafe", amount: "1" };
  client.post("payment", "late", fields);
  await adapter.logged(/^Failed answering adapter.payment.request/, from);
  assert.equal(await broker.committed(GROUP, "adapter.payment.request"), 2);

  await broker.turn("down");
  mend();
  await adapter.logged(/^Failed publishing a result/, from);
  await adapter.stop("SIGKILL");
  await broker.turn("up");
  assert.equal(await broker.committed(GROUP, "adapter.payment.request"), 2);
  assert.deepEqual(client.results("payment", "late"), []);

  adapter = await stage.start("adapter");
  const { result } = await until("the result", () => client.results("payment", "late")[0]);
  has(result, { replayed: true, amount: "1.000000" });
  await committed(GROUP, "payment", 3);
  const alice = await book.ledger.account(`USDC@${network}/customer/alice`);
  has(alice, { available: "448.750000" });
});

test("both processes end cleanly on SIGTERM", async () => {
  assert.deepEqual(await Promise.all([adapter.stop(), reconciler.stop()]), [0, 0]);
});
