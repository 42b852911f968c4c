// Reporting each call on a diagnostics channel, and from there to OpenTelemetry.

import { channel } from "node:diagnostics_channel";
import { HoldbookError, type WireResult } from "../../bindings-js/src/error.js";
import { addon } from "./addon.js";
import { monotonic } from "./watchdog.js";

/**
 * The message on the channel `holdbook.call`, for each call once it has its answer. It has nothing of
 * the call's input or reply.
 */
export interface CallReport {
  /** The book's name. */
  book: string;
  /** Such as `ledger.transfer`. */
  operation: string;
  /** `ok`, the error's code, or `exception` for an error that is not Holdbook's. */
  outcome: string;
  /** Whether the storage or Holdbook failed. A refusal is no failure. */
  failed: boolean;
  /** From when the call was made until it had its answer. */
  durationMs: number;
  /** The requests that were sent to the database. */
  roundTrips: number;
  /** The commits that found a record changed or locked. */
  conflicts: number;
  /** How often it went on after a failure, or moved to another connection to wait for a lock. */
  retries: number;
  /** How many other calls shared its commit, and so report the same counts. */
  sharedWith: number;
}

/** Where a backend notes the cost of each run that has the call, as the core gives it. */
export type Runs = unknown[];

const calls = channel("holdbook.call");

/** Makes a call, and reports it if anybody listens. */
export function reported<Result extends WireResult | Promise<WireResult>>(
  book: string | undefined,
  operation: string,
  call: (runs?: Runs) => Result,
): Result {
  if (!calls.hasSubscribers) return call();
  const [start, runs] = [monotonic(), []];
  const publish = (error: [code: string, status: number] | null) => {
    const made = { book: book ?? "main", operation, error, durationMs: monotonic() - start, runs };
    calls.publish(JSON.parse(addon.callReport(JSON.stringify(made))));
  };
  const answered = (result: WireResult) => {
    publish("error" in result ? [result.error.code, result.error.status] : null);
    return result;
  };
  const threw = (error: unknown): never => {
    publish(error instanceof HoldbookError ? [error.code, error.status] : ["exception", 500]);
    throw error;
  };
  let result: WireResult | Promise<WireResult>;
  try {
    result = call(runs);
  } catch (error) {
    return threw(error);
  }
  return (result instanceof Promise ? result.then(answered, threw) : answered(result)) as Result;
}

type Attributes = Record<string, string | number>;

/** What `instrument` needs of the module `@opentelemetry/api`. */
export interface OpenTelemetryApi {
  trace: {
    getTracer(name: string): {
      startSpan(
        name: string,
        options: { startTime: number; attributes: Attributes },
      ): { setStatus(status: { code: number }): unknown; end(time: number): void };
    };
  };
  metrics: {
    getMeter(name: string): {
      createCounter(name: string): { add(value: number, attributes: Attributes): void };
      createHistogram(
        name: string,
        options: { unit: string; advice: { explicitBucketBoundaries: number[] } },
      ): { record(value: number, attributes: Attributes): void };
    };
  };
}

const SPAN_STATUS_ERROR = 2;
const BUCKET_SECONDS = [0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 30];

/**
 * Gives every book's calls a span and metrics, until the function that it returns is called. Call it
 * once OpenTelemetry's SDK has been set up.
 */
export function instrument({ trace, metrics }: OpenTelemetryApi): () => void {
  const [tracer, meter] = [trace.getTracer("holdbook"), metrics.getMeter("holdbook")];
  const duration = meter.createHistogram("holdbook.call.duration", {
    unit: "s",
    advice: { explicitBucketBoundaries: BUCKET_SECONDS },
  });
  const roundTrips = meter.createCounter("holdbook.call.round_trips");
  const conflicts = meter.createCounter("holdbook.call.conflicts");
  const retries = meter.createCounter("holdbook.call.retries");

  function record(message: unknown): void {
    const call = message as CallReport;
    const kind = { "holdbook.operation": call.operation, "holdbook.outcome": call.outcome };
    const attributes = {
      ...kind,
      "holdbook.book": call.book,
      "holdbook.round_trips": call.roundTrips,
      "holdbook.conflicts": call.conflicts,
      "holdbook.retries": call.retries,
      "holdbook.shared_with": call.sharedWith,
    };
    const end = Date.now();
    const startTime = end - call.durationMs;
    const span = tracer.startSpan(`holdbook ${call.operation}`, { startTime, attributes });
    if (call.failed) span.setStatus({ code: SPAN_STATUS_ERROR });
    span.end(end);
    duration.record(call.durationMs / 1000, kind);
    roundTrips.add(call.roundTrips, kind);
    conflicts.add(call.conflicts, kind);
    retries.add(call.retries, kind);
  }

  calls.subscribe(record);
  return () => void calls.unsubscribe(record);
}
