// The Kafka bus alone, against the mock cluster.

import assert from "node:assert/strict";
import { Socket } from "node:net";
import { after, test } from "node:test";
import * as zlib from "node:zlib";
import { until } from "../demo/processes.js";
import { describe } from "../src/failure.js";
import { KafkaBus } from "../src/io/kafka.js";
import { startBroker } from "./rig.js";

const broker = await startBroker();
after(() => broker.stop());

/** No stall outlasts this session. The mock cannot keep one of an hour. */
const LONG_SESSION_MS = 1_800_000;
/** The mock makes a consumer that joins again wait for nearly a whole session. */
const SHORT_SESSION_MS = 6000;

async function consume(group: string, topic: string, sessionTimeoutMs = LONG_SESSION_MS) {
  const [taken, warnings]: [string[], string[]] = [[], []];
  const options = { brokers: [broker.address], group, sessionTimeoutMs };
  const bus = new KafkaBus(options, (_, error) => warnings.push(describe(error)));
  const stopping = new AbortController();
  const ended = bus.consume(
    [topic],
    async ({ bytes }) => void taken.push(`${bytes}`),
    stopping.signal,
  );
  after(async () => {
    stopping.abort();
    await ended;
    await bus.close();
  });
  const health = () => bus.check().then(() => "up", describe);
  await until("the group", async () => (await health()) === "up");
  return { bus, taken, warnings, health };
}

test("each codec is read, and a batch that cannot be is not skipped", async () => {
  const topic = "adapter.withdraw.request";
  const { taken, warnings, health } = await consume("codecs", topic, SHORT_SESSION_MS);
  const hasZstd = "zstdDecompressSync" in zlib;
  const codecs = ["gzip", "snappy", "lz4", ...(hasZstd ? ["zstd"] : [])];
  const values = codecs.map((codec) => codec.repeat(300));
  for (const codec of codecs) await broker.compressed(codec, topic, codec.repeat(300));
  // A stall can end the session at any point. Until its offset is committed, a message may repeat.
  const committed = () => broker.committed("codecs", topic);
  await until("the commits", async () => (await committed()) === codecs.length, 200);
  assert.deepEqual(new Set(taken.splice(0)), new Set(values));
  if (hasZstd) return;

  await broker.compressed("zstd", topic, "zstd".repeat(300));
  const tries = () => warnings.filter((warning) => warning.includes("zstd is not supported"));
  await until("the warning", () => tries()[0]);
  // Joining the group again must not look like a recovery. Health names the latest failure, which
  // can also be the loss of a session.
  await until("the second try", async () => {
    const report = await health();
    assert.equal(report, warnings.at(-1));
    return tries().length >= 2 && report.includes("zstd");
  });
  assert.deepEqual([taken, await committed()], [[], codecs.length]);
});

test("a topic that the broker refuses is named by health until it takes messages", async () => {
  const { bus, health } = await consume("refused", "adapter.payment.request");
  const message = (topic: string) => [{ topic, key: null, value: 1 }];
  await broker.forbid("adapter.dead_letter", true);
  await assert.rejects(bus.publish(message("adapter.dead_letter")));
  await bus.publish(message("adapter.payment.result"));
  assert.match(await health(), /adapter\.dead_letter/);
  await broker.forbid("adapter.dead_letter", false);
  await bus.publish(message("adapter.dead_letter"));
  assert.equal(await health(), "up");
});

test("a large page goes in batches that a broker takes, in order", async (t) => {
  // The mock takes any size, where Kafka's `message.max.bytes` is about 1 MiB.
  const { mock } = t.mock.method(Socket.prototype, "write");
  const { bus } = await consume("large", "adapter.balances.request");
  const topic = "adapter.deposit_account.created";
  const values = Array.from({ length: 250 }, (_, index) => ({ index, text: "가".repeat(3000) }));
  await bus.publish(values.map((value) => ({ topic, key: "one", value })));
  await until("the page", () => broker.client.heard("deposit_account.created").length >= 250);
  assert.deepEqual(broker.client.heard("deposit_account.created"), values);
  const largest = Math.max(...mock.calls.map((call) => call.arguments[0].length));
  assert.ok(largest > 9000 && largest < 1_000_000, `${largest} bytes in one request`);
});
