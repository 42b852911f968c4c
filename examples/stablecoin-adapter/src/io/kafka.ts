import {
  Base,
  type BaseOptions,
  Consumer,
  compatibilityPartitioner,
  type MessageToProduce,
  Producer,
} from "@platformatic/kafka";
import { persist } from "../loops.js";
import type { Bus, Incoming, Outgoing, Warn } from "../ports.js";

/** Half of what a broker takes in one batch by default. A page of events can be more than that. */
const BATCH_BYTES = 500_000;
/** How long a group waits for its members to join again. A request may be under way meanwhile. */
const REBALANCE_MS = 60_000;

export interface KafkaOptions extends Pick<BaseOptions, "tls" | "sasl"> {
  brokers: string[];
  group: string;
  sessionTimeoutMs: number;
}

/** The client tries once more, for a leader that has moved. The long retries are ours. */
export class KafkaBus implements Bus {
  readonly consumer = "stablecoin-adapter";
  readonly #client: BaseOptions;
  readonly #options: KafkaOptions;
  readonly #warn: Warn;
  #producer: Producer | undefined;
  /** Why no requests are being read. Joining the group proves nothing: only a fetch clears it. */
  #unread: string | undefined;
  /** The topics whose last messages were not taken. */
  readonly #unsent = new Set<string>();

  constructor(options: KafkaOptions, warn: Warn) {
    const { brokers, group, tls, sasl } = options;
    this.#options = options;
    this.#warn = warn;
    this.#unread = `not in the group ${group} yet`;
    this.#client = {
      clientId: group,
      bootstrapBrokers: brokers,
      autocreateTopics: true,
      retries: 1,
      retryDelay: 200,
      // Hosted clusters route by the name in the handshake, which must not be an address.
      ...(tls && { tls, tlsServerName: brokers.some((broker) => /[a-z]/i.test(broker)) }),
      ...(sasl && { sasl }),
    };
  }

  async consume(topics: string[], handle: (message: Incoming) => Promise<void>, stop: AbortSignal) {
    const warn = (error: unknown) => {
      this.#unread = causes(error);
      this.#warn("reading from Kafka", this.#unread);
    };
    await persist(() => this.#session(topics, handle, stop), warn, stop).catch(() => {});
  }

  /** One membership of the group. Resolves on `stop`, and rejects when it breaks. */
  async #session(
    topics: string[],
    handle: (message: Incoming) => Promise<void>,
    stop: AbortSignal,
  ) {
    if (stop.aborted) return;
    const { group: groupId, sessionTimeoutMs: sessionTimeout } = this.#options;
    const rebalanceTimeout = Math.max(REBALANCE_MS, sessionTimeout);
    const consumer = new Consumer({
      ...this.#client,
      groupId,
      sessionTimeout,
      rebalanceTimeout,
      requestTimeout: rebalanceTimeout + 5000,
      heartbeatInterval: Math.ceil(sessionTimeout / 10),
    });
    let end = (_?: Error) => {};
    const ended = new Promise<undefined>((resolve, reject) => {
      end = (error) => (error ? reject(error) : resolve(undefined));
    });
    const onStop = () => end();
    stop.addEventListener("abort", onStop);
    consumer.on("error", end);
    try {
      const from = { mode: "committed", fallbackMode: "earliest" } as const;
      const joining = consumer.consume({ topics, ...from, autocommit: false, maxWaitTime: 500 });
      const stream = await Promise.race([ended, joining]);
      if (!stream) return;
      // The stream tells of a fetch before it tells that the fetch failed.
      const reading = () => {
        if (!stream.destroyed) this.#unread = undefined;
      };
      stream.on("fetch", () => queueMicrotask(reading));
      // A member that stands by has no partition to fetch.
      stream.on("offsets", () => {
        if (!consumer.assignments?.some(({ partitions }) => partitions.length > 0)) reading();
      });
      ended.then(
        () => stream.destroy(),
        (error) => stream.destroy(error),
      );
      for await (const { topic, partition, offset, value, commit } of stream) {
        const origin = { partition, offset: String(offset) };
        await handle({ topic, bytes: value ?? Buffer.of(), origin });
        await commit();
      }
    } catch (error) {
      if (!stop.aborted) throw error;
    } finally {
      stop.removeEventListener("abort", onStop);
      // A consumer that cannot tell the broker that it leaves keeps its connections.
      await close((done) => consumer.close(true, done));
      await close((done) => Reflect.apply(Base.prototype.close, consumer, [done]));
    }
  }

  async publish(messages: Outgoing[]) {
    // This partitioner puts a key where Java's and librdkafka's `murmur2` do.
    this.#producer ??= new Producer({ ...this.#client, partitioner: compatibilityPartitioner });
    const producer = this.#producer;
    try {
      for (const batch of batches(messages)) await producer.send({ messages: batch, acks: -1 });
      for (const { topic } of messages) this.#unsent.delete(topic);
    } catch (error) {
      for (const { topic } of messages) this.#unsent.add(topic);
      if (this.#producer === producer) await this.close();
      throw new Error(causes(error));
    }
  }

  async check() {
    // A new client has no cache that could answer for the broker.
    const client = new Base({ ...this.#client, retries: 0 });
    try {
      await client.metadata({ topics: [] });
    } catch (error) {
      throw new Error(causes(error));
    } finally {
      await close((done) => client.close(done));
    }
    if (this.#unread) throw new Error(this.#unread);
    if (this.#unsent.size > 0) throw new Error(`cannot publish to ${[...this.#unsent].join(", ")}`);
  }

  async close() {
    const producer = this.#producer;
    this.#producer = undefined;
    if (producer) await close((done) => producer.close(done));
  }
}

/** A client that fails to close is thrown away all the same. */
function close(closing: (done: () => void) => void): Promise<void> {
  return new Promise((done) => closing(() => done()));
}

/** The client wraps the reason for a failure in errors that only name the request. */
function causes(error: unknown): string {
  const messages = (link: unknown): string[] => {
    const { message = String(link), errors = [], cause } = Object(link);
    return [message.replace(/\.$/, ""), ...[...errors, cause].filter(Boolean).flatMap(messages)];
  };
  return [...new Set(messages(error))].filter(Boolean).join(": ");
}

type KafkaMessage = MessageToProduce<Buffer, Buffer, Buffer, Buffer>;

function* batches(messages: Outgoing[]): Generator<KafkaMessage[]> {
  let batch: KafkaMessage[] = [];
  let bytes = 0;
  for (const { topic, key, value } of messages) {
    const json = Buffer.from(JSON.stringify(value));
    if (bytes > 0 && bytes + json.length > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push({ topic, ...(key !== null && { key: Buffer.from(key) }), value: json });
    bytes += json.length;
  }
  yield batch;
}
