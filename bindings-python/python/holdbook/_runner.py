"""The host's loops for a network. The book decides every step, every read and every wait."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from datetime import timedelta
from functools import partial
from http import HTTPStatus
from typing import Any, Literal, Protocol, TypeVar

from holdbook._book import Book
from holdbook._endpoints import Endpoint, Endpoints, NodeError, describe, listed
from holdbook._error import StorageError, invalid
from holdbook._generated.errors import InvalidInput, TreasuryNotFound
from holdbook._generated.values import ChainRead, ChainStep
from holdbook.chain import sanitize_error

_MILLISECOND = timedelta(milliseconds=1)
_MAX_POLL = timedelta(minutes=1)
# A thread cannot wait for two events, so `run` looks at the second this often.
_WATCH_SECONDS = 0.1

_Scope = Literal["watch", "reconciliation"]
_SCOPES: tuple[_Scope, ...] = ("watch", "reconciliation")
# Does what is due, and gives how much that was and how long to sleep.
_Round = Callable[[Executor, threading.Event], tuple[int, timedelta]]
_Item = TypeVar("_Item")


class Signer(Protocol):
    """A wallet's key. An account of eth-account is one."""

    @property
    def address(self) -> str:
        """The wallet."""

    def sign_transaction(self, transaction: dict[str, Any], /) -> Any:
        """Signs a step's `unsigned`, and never sends. Gives what the network's family takes. On
        EVM that is bytes, `0x` text, or an object with `raw_transaction`."""


class SignerRefusal(Exception):
    """A signer raises this when it will not sign. After any other error it is asked again."""


def _log(error: Exception) -> None:
    text = sanitize_error(message=describe(error))
    logging.getLogger("holdbook").error("the runner will try again: %s", text)


def _map(threads: Executor, work: Callable[[_Item], Any], items: Iterable[_Item]) -> list[Any]:
    """Like `Executor.map`, but leaves nothing running when it raises."""
    futures = [threads.submit(work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


class Runner:
    """Does the due steps of one wallet's intents, on any family, and the reads of the network's
    treasury. Any number of runners can share a wallet or a treasury.

    Args:
        book: The book.
        network: The network's id in the book.
        rpc: A node's URL, or a function, or a list of them in order of preference. A function takes
            a JSON-RPC method and its params, gives the node's whole reply or its result, and must
            time out by itself.
        signer: The wallet's key. Without one, the runner only reads.
        bundler: The bundlers of an ERC-4337 network, given as `rpc` is.
        identity: Solana's genesis hash or XRPL's network id, which each endpoint must show. Unless
            given, the first endpoint's counts.
        reads: Whether to do the treasury's reads, or the one scope to do.
        concurrency: How many calls each loop makes at once, each on a thread: 1 to 1,000.
        poll: The longest sleep between looks at the book, a minute at most.
        on_error: Takes what your functions or the database raised, and each `NodeError`. Unless
            given, that is logged without URLs and credentials.
    """

    def __init__(
        self,
        book: Book,
        *,
        network: str,
        rpc: Endpoint | Sequence[Endpoint],
        signer: Signer | None = None,
        bundler: Endpoint | Sequence[Endpoint] = (),
        identity: str | int | None = None,
        reads: bool | _Scope = True,
        concurrency: int = 16,
        poll: timedelta = timedelta(seconds=1),
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        self._rpc, self._bundler = listed("rpc", rpc), listed("bundler", bundler)
        if not (isinstance(reads, bool) or reads in _SCOPES):
            raise invalid("reads", 'must be a bool, "watch" or "reconciliation"')
        can_sign = hasattr(signer, "address") and hasattr(signer, "sign_transaction")
        if not can_sign and (signer is not None or not reads):
            raise invalid("signer", "must have an address and sign_transaction")
        if type(concurrency) is not int or not 1 <= concurrency <= 1000:
            raise invalid("concurrency", "must be 1 to 1000")
        if not isinstance(poll, timedelta) or not timedelta(0) < poll <= _MAX_POLL:
            raise invalid("poll", "must be a timedelta of up to a minute")
        self._chain, self._network, self._signer = book.chain, network, signer
        self._identity = None if identity is None else str(identity)
        self._concurrency, self._poll = concurrency, max(poll, _MILLISECOND)
        self._on_error = on_error or _log
        self._endpoints: Endpoints | None = None
        self._connecting = threading.Lock()
        self._rounds: list[_Round] = [] if signer is None else [partial(self._steps, signer)]
        self._rounds += [partial(self._reads, each) for each in _SCOPES if reads in (True, each)]

    def run(self, stop: threading.Event | None = None) -> None:
        """Works until `stop` is set. It outlasts a database that is away, and raises any other
        error of the book, such as an unknown wallet."""
        stop, ended = stop or threading.Event(), threading.Event()
        errors: list[BaseException] = []

        def work(do_round: _Round) -> None:
            try:
                with self._threads() as threads:
                    self._loop(do_round, threads, stop, ended)
            except BaseException as error:
                errors.append(error)
            ended.set()

        # Each loop has a thread, so that a long report holds up no payment. The first error ends
        # them all, without setting `stop`, which the caller may share. They are daemons, or a
        # runner on a daemon thread would keep its process from exiting.
        loops = [threading.Thread(target=work, args=[each], daemon=True) for each in self._rounds]
        for loop in loops:
            loop.start()
        try:
            while not ended.is_set() and not stop.wait(_WATCH_SECONDS):
                pass
        finally:
            ended.set()
            for loop in loops:
                loop.join()
        if errors:
            raise errors[0]

    def work(self) -> int:
        """Does up to `concurrency` steps and the reads that are due now, and gives how many."""
        with self._threads() as threads:
            return sum(do_round(threads, threading.Event())[0] for do_round in self._rounds)

    def _loop(
        self, do_round: _Round, threads: Executor, stop: threading.Event, ended: threading.Event
    ) -> None:
        while not (stop.is_set() or ended.is_set()):
            try:
                _, sleep = do_round(threads, ended)
            except StorageError as error:
                if error.status != HTTPStatus.SERVICE_UNAVAILABLE:
                    raise
                self._report(error)
                sleep = self._poll
            ended.wait(sleep.total_seconds())

    def _connect(self) -> Endpoints:
        with self._connecting:
            if self._endpoints is None:
                network = self._chain.network(self._network)
                given = self._rpc, self._bundler, self._identity
                self._endpoints = Endpoints(network, *given, self._report)
            return self._endpoints

    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._concurrency, "holdbook-runner")

    def _steps(
        self, signer: Signer, threads: Executor, stop: threading.Event
    ) -> tuple[int, timedelta]:
        endpoints, network, wallet = self._connect(), self._network, signer.address
        # A claim is stored even when it is empty.
        if sleep_ms := self._chain.runner_sleep_ms(network=network, wallet=wallet, poll=self._poll):
            return 0, sleep_ms * _MILLISECOND
        steps = self._chain.claim_steps(
            key=f"runner/{uuid.uuid4()}", network=network, wallet=wallet, limit=self._concurrency
        ).steps

        def do(step: ChainStep) -> None:
            if step.method:
                outcome = {"result": endpoints.call(step.method, step.params, stop)}
            else:
                outcome = self._sign(signer, step)
            try:
                self._chain.report_step(id=step.id, number=step.number, **outcome)
            except InvalidInput as error:
                self._chain.report_step(id=step.id, number=step.number, error=str(error))

        _map(threads, do, steps)
        return len(steps), timedelta(0)

    def _sign(self, signer: Signer, step: ChainStep) -> dict[str, Any]:
        try:
            signed = signer.sign_transaction(step.unsigned)
            raw = getattr(signed, "raw_transaction", signed)
            return {"result": f"0x{bytes(raw).hex()}" if isinstance(raw, bytes) else raw}
        except SignerRefusal as refusal:
            return {"refusal": str(refusal)}
        except Exception as error:
            self._report(error)
            return {"error": describe(error)}

    def _reads(
        self, scope: _Scope, threads: Executor, stop: threading.Event
    ) -> tuple[int, timedelta]:
        endpoints = self._connect()
        try:
            due = self._chain.due_reads(network=self._network, scope=scope)
        except TreasuryNotFound:
            if self._signer is None:
                raise
            return 0, self._poll
        for read in due.reads:
            self._read(endpoints, read, threads, stop)
        if due.reads:
            return len(due.reads), timedelta(0)
        return 0, min(due.next_at - due.now, self._poll) if due.next_at else self._poll

    def _read(
        self, endpoints: Endpoints, read: ChainRead, threads: Executor, stop: threading.Event
    ) -> None:
        answers = _map(
            threads,
            lambda call: stop.is_set() or endpoints.call(call.method, call.params, stop),
            read.calls,
        )
        if stop.is_set():
            return
        try:
            outcome = self._chain.report_read(id=read.id, number=read.number, answers=answers)
        except InvalidInput as error:
            outcome = self._chain.report_read(id=read.id, number=read.number, error=str(error))
        if outcome.problem:
            self._report(NodeError(f"a read failed: {outcome.problem}"))

    def _report(self, error: Exception) -> None:
        """A handler that fails must not stop the payments."""
        try:
            self._on_error(error)
        except Exception as failure:
            _log(failure)


class EvmRunner(Runner):
    """A `Runner` for one wallet, which leaves the treasury's reads to others."""

    def __init__(
        self,
        book: Book,
        *,
        network: str,
        rpc: Endpoint | Sequence[Endpoint],
        signer: Signer,
        concurrency: int = 16,
        poll: timedelta = timedelta(seconds=1),
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        super().__init__(
            book,
            network=network,
            rpc=rpc,
            signer=signer,
            reads=False,
            concurrency=concurrency,
            poll=poll,
            on_error=on_error,
        )
