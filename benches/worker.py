"""Sends transfers from Python. See `Job` for how it is driven."""

import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec
from ledgers import Book, Ledger, hold_locked_account, open_ledger
from workload import Job, Slice, add_gains, check_balances, count_gains, draw


def fill(ledger: Ledger, accounts: int, history: int) -> dict[str, int]:
    """Opens the accounts and stores the history, and gives what each account gained by that."""
    gains: dict[str, int] = {}
    ledger.open_accounts(accounts)
    for start in range(0, history, 1000):
        transfers = [draw(accounts) for _ in range(min(1000, history - start))]
        ledger.send(transfers)
        count_gains(gains, transfers)
    return gains


def check(ledger: Ledger, accounts: int, gains: dict[str, int], transfers: int) -> None:
    check_balances(ledger.balances(accounts), gains, accounts)
    if (stored := ledger.transfers(accounts)) != transfers:
        raise AssertionError(f"{stored} transfers are stored, not {transfers}")


def call_until(end: float, ledger: Ledger, job: Job) -> Slice:
    done = Slice([], {})
    while True:
        transfers = [draw(job.accounts, job.hot) for _ in range(job.batch)]
        start = time.perf_counter()
        if job.holds:
            hold = ledger.hold(transfers[0])
            held = time.perf_counter()
            time.sleep(job.rest)
            start += time.perf_counter() - held
            ledger.capture(hold)
        elif job.orders:
            ledger.order(transfers[0])
        else:
            ledger.send(transfers)
        now = time.perf_counter()
        done.latencies.append((now - start) * 1e6)
        count_gains(done.gains, transfers)
        if now >= end:
            return done
        if job.rest:
            time.sleep(job.rest)


def main() -> None:
    job = msgspec.json.decode(sys.argv[1], type=Job)
    first = open_ledger(job.ledger, job.url)
    ledgers = [first]
    for _ in range(1, job.callers):
        ledgers.append(first if isinstance(first, Book) else open_ledger(job.ledger, job.url))
    gains, sent = {}, job.history
    if job.url is None:
        gains = fill(first, job.accounts, job.history)
    elif job.warm:
        first.balances(job.accounts)
    print("{}", flush=True)

    waiting: Future[None] | None = None
    with ThreadPoolExecutor(job.callers + job.waiter) as threads:
        for line in sys.stdin:
            if job.waiter and isinstance(first, Book):
                if waiting:
                    waiting.result()
                waiting = threads.submit(hold_locked_account, first.book)
            start, whole = time.perf_counter(), Slice([], {})
            calls = [threads.submit(call_until, start + float(line), each, job) for each in ledgers]
            parts = [call.result() for call in calls]
            for part in parts:
                whole.latencies += part.latencies
                add_gains(whole.gains, part.gains)
            add_gains(gains, whole.gains)
            sent += len(whole.latencies) * job.batch
            print(msgspec.json.encode(whole).decode(), flush=True)
    if job.url is None:
        check(first, job.accounts, gains, sent)
    for ledger in ledgers:
        ledger.close()


if __name__ == "__main__":
    main()
