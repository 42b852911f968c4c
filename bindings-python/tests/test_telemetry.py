"""Each call is reported to `logging` and to OpenTelemetry, and only while somebody listens."""

import asyncio
import logging
import subprocess
import sys
from importlib import metadata

import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from test_store import engine_for, pay

import holdbook
import holdbook.aio


def test_each_kind_of_call_gets_a_line(fund, book, sqlite_url, caplog):
    async def in_a_task():
        async with await holdbook.aio.open(sqlite_url, name="shop") as other:
            caplog.clear()
            await asyncio.gather(pay(other, "one"), pay(other, "two"))

    def reports():
        found = [record.holdbook for record in caplog.records]
        caplog.clear()
        return found

    with fund(holdbook.open(sqlite_url, name="shop")) as durable:
        caplog.set_level(logging.DEBUG, "holdbook.call")
        with engine_for(sqlite_url).begin() as connection:
            pay(durable.within(connection), "k")
        assert caplog.messages[0].startswith("ledger.transfer ok in ")
        assert [each["round_trips"] > 0 for each in reports()] == [True]
        asyncio.run(in_a_task())
        assert [(each["book"], each["shared_with"]) for each in reports()] == [("shop", 1)] * 2

    with pytest.raises(holdbook.InvalidInput):
        book.call("kim's secret")
    assert "secret" not in caplog.text
    assert [(each["operation"], each["outcome"]) for each in reports()] == [
        ("unknown", "invalid_input")
    ]


def test_opentelemetry_gets_spans_and_metrics(book):
    spans, metrics, provider = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    stop = holdbook.instrument(tracer_provider=provider, meter_provider=MeterProvider([metrics]))
    with provider.get_tracer("shop").start_as_current_span("checkout") as request:
        pay(book, "k")
        with pytest.raises(holdbook.InsufficientFunds):
            pay(book, "too much", 10**9)
        book.close()
        with pytest.raises(holdbook.BookClosed):
            pay(book, "k")
    stop()
    holdbook.open().about()

    *calls, _ = spans.get_finished_spans()
    assert [
        (span.name, span.attributes["holdbook.outcome"], span.status.is_ok) for span in calls
    ] == [
        ("holdbook ledger.transfer", "ok", True),
        ("holdbook ledger.transfer", "insufficient_funds", True),
        ("holdbook ledger.transfer", "book_closed", False),
    ]
    assert {span.parent.span_id for span in calls} == {request.context.span_id}
    [scope] = metrics.get_metrics_data().resource_metrics[0].scope_metrics
    found = {metric.name: metric.data.data_points for metric in scope.metrics}
    assert [point.count for point in found.pop("holdbook.call.duration")] == [1, 1, 1]
    assert set(found) == {f"holdbook.call.{n}" for n in ["round_trips", "conflicts", "retries"]}


def test_the_package_runs_as_a_module_and_has_its_version():
    assert holdbook.__version__ == metadata.version("holdbook")
    printed = subprocess.check_output([sys.executable, "-m", "holdbook", "schema", "sqlite"])
    assert printed.startswith(b"CREATE TABLE")
