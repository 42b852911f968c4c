// OpenTelemetry. The reports on the diagnostics channel have their suite in /tests.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as api from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import Sqlite from "better-sqlite3";
import { instrument, open } from "holdbook";
import { bank, pay, sqliteUrl } from "../../bindings-js/tests/fixtures.js";

test("each call gets metrics, and a span under that of its own request", async () => {
  const [exporter, reader] = [new InMemorySpanExporter(), new (class extends MetricReader {})()];
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  api.context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  api.trace.setGlobalTracerProvider(provider);
  api.metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  const url = sqliteUrl();
  const book = await bank(open(url));

  const stop = instrument(api);
  const request = (key, amount) =>
    api.trace.getTracer("shop").startActiveSpan(key, async (span) => {
      await book.ledger.transfer(pay(key, { amount })).catch(() => {});
      return span.spanContext().spanId;
    });
  const requests = await Promise.all([request("paid", 1), request("refused", 1000)]);
  const database = new Sqlite(url.slice("sqlite:///".length));
  database.transaction(() => book.within(database).ledger.account("a"))();
  stop();
  await book.about();
  await Promise.all([book.close(), provider.forceFlush(), database.close()]);

  const seen = exporter
    .getFinishedSpans()
    .map(({ name, attributes, parentSpanContext }) => [
      name,
      attributes["holdbook.outcome"],
      attributes["holdbook.shared_with"],
      attributes["holdbook.round_trips"] > 0,
      parentSpanContext?.spanId,
    ]);
  assert.deepEqual(seen, [
    ["holdbook ledger.transfer", "ok", 1, true, requests[0]],
    ["holdbook ledger.transfer", "insufficient_funds", 1, true, requests[1]],
    ["holdbook ledger.account", "ok", 0, true, undefined],
  ]);
  const [{ metrics }] = (await reader.collect()).resourceMetrics.scopeMetrics;
  assert.deepEqual(
    metrics.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints.length]),
    ["duration", "round_trips", "conflicts", "retries"].map((n) => [`holdbook.call.${n}`, 3]),
  );
});
