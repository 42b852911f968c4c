import { addAbortSignal, type Readable, type Writable } from "node:stream";
import { promisify } from "node:util";
import { AdapterError, describe } from "../failure.js";
import { type Bus, type Incoming, MAX_BYTES, type Outgoing } from "../ports.js";
import { parse } from "../requests.js";

const NEWLINE = 10;

/** The bus without a broker: one `{"topic": …, "value": …}` on each line. */
export class LineBus implements Bus {
  /** Not Kafka's, or one start without `KAFKA_BROKERS` would take events from its readers. */
  readonly consumer = "stablecoin-adapter-lines";
  readonly #input: Readable;
  readonly #output: Writable;

  constructor(input: Readable, output: Writable) {
    this.#input = input;
    this.#output = output;
  }

  async consume(_: string[], handle: (message: Incoming) => Promise<void>, stop: AbortSignal) {
    let line = 0;
    for await (const { bytes, length } of lines(addAbortSignal(stop, this.#input))) {
      line += 1;
      if (stop.aborted) break;
      if (length > MAX_BYTES || `${bytes}`.trim()) {
        await handle({ ...unwrap(bytes, length), origin: { line } });
      }
    }
  }

  async publish(messages: Outgoing[]) {
    const write = promisify<string, void>(this.#output.write.bind(this.#output));
    await write(messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
  }

  async check() {
    if (!this.#output.writable) throw new Error("the output is closed");
  }

  async close() {
    this.#input.destroy();
  }
}

/** Keeps little more of a line than its limit. readline would keep all, and mend bad UTF-8. */
async function* lines(input: AsyncIterable<Buffer>) {
  let kept: Buffer[] = [];
  let length = 0;
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      if (length <= MAX_BYTES) kept.push(piece);
      length += piece.length;
      if (end < 0) break;
      yield { bytes: Buffer.concat(kept), length };
      [kept, length, start] = [[], 0, end + 1];
    }
  }
  yield { bytes: Buffer.concat(kept), length };
}

function unwrap(line: Buffer, length: number): Omit<Incoming, "origin"> {
  try {
    const { topic, value } = Object(parse(line));
    if (typeof topic !== "string" || value === undefined) {
      throw new AdapterError("malformed", "a line needs a topic and a value");
    }
    return { topic, bytes: Buffer.from(JSON.stringify(value)) };
  } catch (error) {
    return { topic: null, bytes: line, unreadable: { problem: describe(error), length } };
  }
}
