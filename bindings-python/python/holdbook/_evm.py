"""The host's loop for an EVM wallet. The book decides every step and every wait."""

import logging
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http import HTTPStatus
from typing import Any, Protocol

from holdbook._book import Book
from holdbook._error import StorageError, invalid
from holdbook._generated.errors import InvalidInput
from holdbook._generated.values import ChainStep
from holdbook.chain import sanitize_error

_MILLISECOND = timedelta(milliseconds=1)
_MAX_POLL = timedelta(minutes=1)
_MAX_ERROR_LENGTH = 100_000


class EvmSigner(Protocol):
    """A wallet's key. An account of eth-account is one."""

    @property
    def address(self) -> str:
        """The wallet."""

    def sign_transaction(self, transaction: dict[str, Any], /) -> Any:
        """Signs, and never sends. Gives bytes, `0x` text, or an object with `raw_transaction`."""


class SignerRefusal(Exception):
    """A signer raises this when it will not sign. After any other error it is asked again."""


def _describe(error: Exception) -> str:
    """The error's class and message, cut to a length and an encoding that the book accepts."""
    return f"{type(error).__name__}: {error}"[:_MAX_ERROR_LENGTH].encode(errors="replace").decode()


def _log(error: Exception) -> None:
    text = sanitize_error(message=_describe(error))
    logging.getLogger("holdbook").error("the EVM runner will try again: %s", text)


class EvmRunner:
    """Does the due steps of one wallet's intents. Any number of runners can share a wallet.

    Args:
        book: The book.
        network: The network's id in the book.
        rpc: Takes a JSON-RPC method and its params, and gives the node's whole reply or its result.
            It must time out by itself.
        signer: The wallet's key.
        concurrency: How many steps to do at once, each on a thread: 1 to 1,000.
        poll: The longest sleep between looks at the book, a minute at most.
        on_error: Takes what `rpc`, `signer` or the database raised. Unless given, that is logged
            without URLs and credentials.
    """

    def __init__(
        self,
        book: Book,
        *,
        network: str,
        rpc: Callable[[str, Any], object],
        signer: EvmSigner,
        concurrency: int = 16,
        poll: timedelta = timedelta(seconds=1),
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        if not callable(rpc):
            raise invalid("rpc", "must be a function")
        if not (hasattr(signer, "address") and hasattr(signer, "sign_transaction")):
            raise invalid("signer", "must have an address and sign_transaction")
        if type(concurrency) is not int or not 1 <= concurrency <= 1000:
            raise invalid("concurrency", "must be 1 to 1000")
        if not isinstance(poll, timedelta) or not timedelta(0) < poll <= _MAX_POLL:
            raise invalid("poll", "must be a timedelta of up to a minute")
        self._book, self._network, self._rpc, self._signer = book, network, rpc, signer
        self._concurrency, self._poll, self._on_error = concurrency, poll, on_error or _log

    def run(self, stop: threading.Event | None = None) -> None:
        """Works until `stop` is set. It outlasts a database that is away, and raises any other
        error of the book, such as an unknown wallet."""
        stop = stop or threading.Event()
        while not stop.is_set():
            try:
                sleep = timedelta(0) if self.work() else self._until_due()
            except StorageError as error:
                if error.status != HTTPStatus.SERVICE_UNAVAILABLE:
                    raise
                self._report(error)
                sleep = self._poll
            stop.wait(sleep.total_seconds())

    def work(self) -> int:
        """Does up to `concurrency` steps that are due now, and gives how many."""
        # A claim is stored even when it is empty.
        if self._until_due():
            return 0
        steps = self._book.chain.claim_steps(
            key=f"evm-runner/{uuid.uuid4()}",
            network=self._network,
            wallet=self._signer.address,
            limit=self._concurrency,
        ).steps
        with ThreadPoolExecutor(self._concurrency, "holdbook-evm") as threads:
            working = [threads.submit(self._do, step) for step in steps]
        for work in working:
            work.result()
        return len(steps)

    def _until_due(self) -> timedelta:
        poll, wallet = max(self._poll, _MILLISECOND), self._signer.address
        sleep_ms = self._book.chain.runner_sleep_ms(network=self._network, wallet=wallet, poll=poll)
        return sleep_ms * _MILLISECOND

    def _do(self, step: ChainStep) -> None:
        outcome = self._outcome(step)
        try:
            self._book.chain.report_step(id=step.id, number=step.number, **outcome)
        except InvalidInput as error:
            self._book.chain.report_step(id=step.id, number=step.number, error=str(error))

    def _outcome(self, step: ChainStep) -> dict[str, Any]:
        try:
            if step.method:
                return {"result": self._rpc(step.method, step.params)}
            signed = self._signer.sign_transaction(step.unsigned)
            raw = getattr(signed, "raw_transaction", signed)
            return {"result": f"0x{bytes(raw).hex()}" if isinstance(raw, bytes) else raw}
        except SignerRefusal as refusal:
            return {"refusal": str(refusal)}
        except Exception as error:
            self._report(error)
            return {"error": _describe(error)}

    def _report(self, error: Exception) -> None:
        """A handler that fails must not stop the payments."""
        try:
            self._on_error(error)
        except Exception as failure:
            _log(failure)
