"""Moves money between four banks under faults, and checks that none was made or lost."""

import argparse
import signal
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec
from tqdm import tqdm

from .banks import CURRENCY
from .generator import SHORT_TTL_SECONDS, Order, Settings, random_orders, send_all, with_repeats
from .network import Faults
from .server import Server, ServerError, running
from .tally import Customer, Tally

BAD_NETWORK = Faults(lose=10, delay=10, repeat=10)
OUTAGE = msgspec.structs.replace(BAD_NETWORK, down=frozenset({"busan"}))
PATIENCE_SECONDS = 60
MAX_PROBLEMS_SHOWN = 5

CAUSES = {
    "within_a_bank": "within a bank",
    "between_banks": "between banks",
    "insufficient_funds": "beyond the funds",
    "account_not_found": "to no such account",
    "expired": "past their deadline",
}


def with_faults(server: Server, orders: Iterable[Order], count: int) -> Iterator[Order]:
    """Passes the orders on, and breaks things while some of them are on their way."""
    server.call("PUT", "/api/faults", BAD_NETWORK)
    with tqdm(orders, "transfers", count, unit="", mininterval=0.5) as bar:
        for number, order in enumerate(bar):
            if number == count * 4 // 10:
                bar.set_postfix_str("busan is down")
                server.call("PUT", "/api/faults", OUTAGE)
            if number == count * 6 // 10:
                # However fast the machine is, the outage outlasts some deadlines.
                time.sleep(SHORT_TTL_SECONDS)
                server.call("PUT", "/api/faults", BAD_NETWORK)
                bar.set_postfix_str("")
            yield order
    print("Killing the banks, and restarting them from disk", flush=True)
    server.kill()
    server.start()


def wait_until_nothing_is_pending(server: Server) -> None:
    fewest, deadline = sys.maxsize, 0.0
    while still_open := server.call("GET", "/api/reconciliation")["open"]:
        if still_open < fewest:
            fewest, deadline = still_open, time.monotonic() + PATIENCE_SECONDS
        elif time.monotonic() > deadline:
            raise ServerError(f"{still_open} payments between banks do not end")
        time.sleep(0.2)


def balances(server: Server, amount: str = "balance") -> dict[Customer, int]:
    return {
        (bank, account["id"]): int(account[amount])
        for bank, accounts in server.call("GET", "/api/balances").items()
        for account in accounts["customers"]
    }


def check(server: Server, tally: Tally, before: dict[Customer, int]) -> dict[str, list[str]]:
    """Each check, with the problems that it found."""
    expected, audits = tally.expected(before), server.call("GET", "/api/audit")
    pairs = server.call("GET", "/api/reconciliation")["pairs"]
    return {
        f"the audits of {len(audits)} books pass": [
            f"{bank}: {finding['kind']} {finding['id']}: {finding['problem']}"
            for bank, audit in audits.items()
            for finding in audit["findings"]
        ],
        f"{len(pairs)} pairs of settlement accounts mirror each other": [
            f"{pair['bank']} and {pair['peer']} differ by {pair['difference']}"
            for pair in pairs
            if int(pair["difference"])
        ],
        "every key had one result": [
            *tally.contradictions,
            *(f"key {order.key} at {order.bank} has no result" for order in tally.unfinished()),
        ],
        f"the generator's tally agrees with all {len(expected)} balances": [
            f"{bank} {id} has {found:,} as its {amount}, not {expected[bank, id]:,}"
            for amount in ("balance", "available")
            for (bank, id), found in balances(server, amount).items()
            if found != expected[bank, id]
        ],
    }


def print_table(tally: Tally, before: int, after: int) -> None:
    ends = sorted(tally.ends().items())

    def ended(how: str) -> tuple[str, int, str]:
        causes = [(count, CAUSES.get(why, why)) for (end, why), count in ends if end == how]
        note = ", ".join(f"{count:,} {why}" for count, why in causes)
        return how, sum(count for count, _ in causes), note

    print()
    for name, figure, note in [
        ended("settled"),
        ended("refused"),
        ended("reversed"),
        ("replayed", tally.replayed, "repeated requests that moved nothing"),
        ("unanswered", tally.unanswered, "requests that met the outage or the crash"),
        ("money before", before, CURRENCY),
        ("money after", after, CURRENCY),
    ]:
        print(f"{name:<12} {figure:>13,}  {note}".rstrip())
    print()


def run(server: Server, count: int, settings: Settings) -> bool:
    """Whether every check passed."""
    wait_until_nothing_is_pending(server)
    before, tally = balances(server), Tally()
    print(f"Sending {count:,} transfers while messages are lost, delayed and repeated", flush=True)
    orders = with_faults(server, islice(random_orders(settings.seed), count), count)
    send_all(server.address, with_repeats(orders, settings.seed), settings, tally.record)
    send_all(server.address, tally.never_answered(), settings, tally.record)

    print("Waiting until nothing is pending", flush=True)
    wait_until_nothing_is_pending(server)
    # The same key shows how a payment ended. Asking that is not one of the deliberate repeats.
    replayed = tally.replayed
    send_all(server.address, tally.unfinished(), settings, tally.record)
    tally.replayed = replayed

    print_table(tally, sum(before.values()), sum(balances(server).values()))
    checks = check(server, tally, before)
    for claim, problems in checks.items():
        print(f"{'FAILED' if problems else 'ok':<7}{claim}")
        for problem in problems[:MAX_PROBLEMS_SHOWN]:
            print(f"{'':<9}{problem}")
    return not any(checks.values())


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m bank_simulator.demo", description=__doc__)
    for name, default, meaning in [
        ("transfers", 5_000, "how many to send, not counting repeats"),
        ("rate", 5_000, "the most requests a second"),
        ("concurrency", 16, "how many requests are on their way at once"),
        ("seed", 1, "fixes the accounts and amounts"),
        ("workers", 1, "gunicorn's worker processes"),
    ]:
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} ({default})")
    options = vars(parser.parse_args(arguments))
    count, workers = options.pop("transfers"), options.pop("workers")
    if not 1 <= count <= 1_000_000:
        parser.error("--transfers must be 1 to 1,000,000")
    if not 1 <= workers <= 16:
        parser.error("--workers must be 1 to 16")
    try:
        settings = msgspec.convert(options, Settings)
    except msgspec.ValidationError as error:
        parser.error(str(error))

    try:
        with (
            tempfile.TemporaryDirectory(prefix="banks-") as folder,
            running(Path(folder), "--preload", f"--workers={workers}") as server,
        ):
            return 0 if run(server, count, settings) else 1
    except ServerError as error:
        print(f"FAILED {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    # The server has a process group of its own, so these must end it on their way out.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
