"""A runner's JSON-RPC calls. The core says which endpoint gets each, and when."""

import base64
import ssl
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import msgspec

from holdbook import _native
from holdbook._error import core_errors, invalid
from holdbook._generated.values import ChainNetwork
from holdbook._wire import encode

Endpoint = str | Callable[[str, Any], object]

_TIMEOUT_SECONDS = 10
_MAX_ERROR_LENGTH = 100_000


class NodeError(Exception):
    """What a runner tells `on_error` about a node. It has no URL and no credential."""


class _Send(msgspec.Struct):
    endpoint: int
    method: str
    params: Any


class _Step(msgspec.Struct):
    call: int
    warning: str | None
    reply: str | None
    send: _Send | None = None
    wait: int = 0


def describe(error: Exception) -> str:
    """The error's class and message, cut to a length and an encoding that the book accepts."""
    return f"{type(error).__name__}: {error}"[:_MAX_ERROR_LENGTH].encode(errors="replace").decode()


def listed(option: str, given: Endpoint | Sequence[Endpoint]) -> list[Endpoint]:
    endpoints: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    if not all(callable(each) or _is_url(each) for each in endpoints):
        raise invalid(option, "must be an HTTP URL, a function, or a list of them")
    return endpoints


def _is_url(text: object) -> bool:
    try:
        url = urllib.parse.urlsplit(text) if isinstance(text, str) else None
    except ValueError:
        return False
    return url is not None and url.scheme in ("http", "https") and bool(url.hostname)


_tls_context = cache(ssl.create_default_context)


def _post(address: str, method: str, params: object) -> dict[str, object]:
    url = urllib.parse.urlsplit(address.strip())
    credentials, _, host = url.netloc.rpartition("@")
    body = encode({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "holdbook"}
    request = urllib.request.Request(url._replace(netloc=host).geturl(), body, headers)
    if credentials:
        user, _, password = credentials.partition(":")
        basic = base64.b64encode(urllib.parse.unquote_to_bytes(f"{user}:{password}"))
        request.add_unredirected_header("Authorization", f"Basic {basic.decode()}")
    context = _tls_context() if url.scheme == "https" else None
    try:
        response = urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS, context=context)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return {
            "status": response.status,
            "retryAfter": response.headers["Retry-After"],
            "body": response.read().decode(errors="replace"),
        }


def _now() -> int:
    return time.monotonic_ns() // 1_000_000


class Endpoints:
    """Threads can share it."""

    def __init__(
        self,
        network: ChainNetwork,
        rpc: list[Endpoint],
        bundler: list[Endpoint],
        identity: str | None,
        report: Callable[[Exception], None],
    ) -> None:
        options = {
            "family": network.family,
            "chainId": network.chain_id,
            "leaseMs": network.settings.lease_ms,
            "identity": identity,
            "rpc": [None if callable(each) else each for each in rpc],
            "bundler": [None if callable(each) else each for each in bundler],
        }
        with core_errors():
            self._machine = _native.Endpoints(encode(options))
        self._endpoints, self._report = rpc + bundler, report

    def call(self, method: str, params: object, stop: threading.Event) -> str:
        """The reply to report, as JSON text. `stop` ends a wait for a rate limit."""
        with core_errors():
            text = self._machine.start(method, encode(params), _now())
        raised = None
        while True:
            step = msgspec.json.decode(text, type=_Step)
            if raised or step.warning:
                self._report(raised or NodeError(step.warning))
            if step.reply is not None:
                return step.reply
            if step.send:
                outcome, raised = self._send(step.send)
            else:
                outcome, raised = (
                    encode("stopped" if stop.wait(step.wait / 1000) else "waited"),
                    None,
                )
            with core_errors():
                text = self._machine.resume(step.call, outcome, _now())

    def _send(self, send: _Send) -> tuple[str, Exception | None]:
        """The outcome, and what a caller's function raised. Other errors may have the URL."""
        endpoint = self._endpoints[send.endpoint]
        try:
            if callable(endpoint):
                return encode({"reply": endpoint(send.method, send.params)}), None
            return encode({"http": _post(endpoint, send.method, send.params)}), None
        except Exception as error:
            return encode({"failure": describe(error)}), error if callable(endpoint) else None
