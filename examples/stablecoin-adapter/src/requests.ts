// From a message to its result, or to the dead letters.

import { z } from "zod";
import { snakePath, toCamel, toSnake } from "./casing.js";
import { AdapterError, errorBody, FAULTS, isPassing } from "./failure.js";
import { persist } from "./loops.js";
import { type Bus, type Incoming, MAX_BYTES, type Outgoing, type Warn } from "./ports.js";

export const DEAD_LETTERS = "adapter.dead_letter";
/** What is kept for a person to look at: it was not understood, or met a fault. */
const KEPT = ["malformed", ...FAULTS];

/** Takes a request's fields, and its id as `key`. */
export type Handler = (fields: unknown, key: string) => Promise<unknown>;

/** `withdraw` answers `adapter.withdraw.request` on `adapter.withdraw.result`. */
export type Handlers = Record<string, Handler>;

/** A handler of messages with just these fields. Their values are for the book to judge. */
export function handler<Shape extends z.ZodRawShape>(
  shape: Shape,
  handle: (fields: z.infer<z.ZodObject<Shape>>, key: string) => Promise<unknown>,
): Handler {
  const schema = z.strictObject(shape);
  return async (fields, key) => handle(check(schema, inside(fields)), key);
}

/** Answers requests until `stop` or the end of the input. */
export async function serveRequests(bus: Bus, handlers: Handlers, warn: Warn, stop: AbortSignal) {
  const byTopic = new Map(
    Object.entries(handlers).map(([name, handle]) => [`adapter.${name}.request`, handle]),
  );
  const topics = [...byTopic.keys()];

  async function answer(message: Incoming): Promise<Outgoing[]> {
    const { topic, bytes, unreadable } = message;
    let key: string | undefined;
    const result = (outcome: object): Outgoing[] => {
      if (!topic || key === undefined) return [];
      const value = toSnake({ requestId: key, ...outcome });
      return [{ topic: topic.replace(/request$/, "result"), key, value }];
    };
    try {
      if (unreadable) throw new AdapterError("malformed", unreadable.problem);
      const handle = byTopic.get(topic ?? "");
      if (!handle)
        throw new AdapterError("malformed", `topic: must be one of ${topics.join(", ")}`);
      const { request_id, ...fields } = check(envelope, parse(bytes));
      key = request_id;
      return result({ ok: true, result: await handle(fields, key) });
    } catch (error) {
      if (isPassing(error) || stop.aborted) throw error;
      const body = errorBody(error);
      if (FAULTS.includes(body.code)) warn(`answering ${topic}`, error);
      const dead = KEPT.includes(body.code) ? [deadLetter(message, body)] : [];
      return [...dead, ...result({ ok: false, error: body })];
    }
  }

  // The bus takes a message as done when this resolves: after the book's commit and the result.
  async function serve(message: Incoming): Promise<void> {
    const again = <Result>(doing: string, attempt: () => Promise<Result>) =>
      persist(attempt, (error) => warn(doing, error), stop);
    const replies = await again(`answering ${message.topic}`, () => answer(message));
    await again("publishing a result", () => bus.publish(replies));
  }

  await bus.consume(topics, serve, stop).catch((error) => {
    if (!stop.aborted) throw error;
  });
}

/** A WebSocket message has no id, and is answered to its sender alone. */
export async function answerNotice(handle: Handler, bytes: Uint8Array): Promise<unknown> {
  try {
    return toSnake({ ok: true, result: await handle(parse(bytes), "") });
  } catch (error) {
    return toSnake({ ok: false, error: errorBody(error) });
  }
}

const envelope = z.looseObject({ request_id: z.string().min(1).max(255) });

export function parse(bytes: Uint8Array): unknown {
  if (bytes.length > MAX_BYTES) throw new AdapterError("malformed", `over ${MAX_BYTES} bytes`);
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new AdapterError("malformed", `not JSON: ${(error as Error).message}`);
  }
}

function inside(fields: unknown): unknown {
  try {
    return toCamel(fields);
  } catch (error) {
    throw new AdapterError("malformed", (error as Error).message);
  }
}

function check<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) =>
    [snakePath(path), message].filter(Boolean).join(": "),
  );
  throw new AdapterError("malformed", problems.join("; ").slice(0, 1000));
}

/** It is cut to the limit, so that the broker cannot refuse it for its size. */
function deadLetter({ topic, bytes, origin, unreadable }: Incoming, error: object): Outgoing {
  const kept = Buffer.from(bytes.subarray(0, MAX_BYTES));
  const { length } = unreadable ?? bytes;
  const value = { topic, ...origin, error, length, base64: kept.toString("base64") };
  return { topic: DEAD_LETTERS, key: null, value };
}
