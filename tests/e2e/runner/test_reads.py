"""A treasury's reads, over HTTP endpoints that fail and limit their rate."""

import base64
import json
import time
from collections import Counter
from datetime import timedelta

import pytest
from servers import API_KEY

import holdbook

HOT, SETTLEMENT, FACTORY, SPLITTER, TOKEN = ("0x" + digit * 40 for digit in "12345")
ZERO, CODE_HASH = "0x" + "00" * 32, "0x" + "c0" * 32
FIRST = holdbook.chain.create2_address(deployer=FACTORY, salt=ZERO, init_code_hash=CODE_HASH)


class Node:
    """A chain of one empty block, on which every balance is 0."""

    def eth_chainId(self):
        return "0x1"

    def eth_getBlockByNumber(self, *_):
        return {"number": "0x0", "hash": "0x" + "b1" * 32, "parentHash": ZERO, "timestamp": "0x0"}

    def eth_call(self, call, _):
        return "0x" + FIRST[2:].zfill(64) if call["to"] == FACTORY else ZERO

    def eth_getTransactionCount(self, *_):
        return "0x0"

    eth_getBalance = eth_getTransactionCount


@pytest.fixture
def server(desk):
    # No stall makes a call run out of time.
    desk.chain.add_network("net", family="evm", chain_id=1, max_fee=10**9, lease_ms=3_600_000)
    contracts = {"factory": FACTORY, "init_code_hash": CODE_HASH, "splitter": SPLITTER}
    wallets = {"hot_wallet": HOT, "settlement": SETTLEMENT}
    desk.chain.add_treasury(network="net", coin="ETH", coin_decimals=18, **contracts, **wallets)
    desk.chain.add_token(network="net", symbol="USD", address=TOKEN, decimals=2)
    return desk.serve(Node())


def activate(desk):
    desk.until(lambda: desk.chain.treasury(network="net").status == "active")


def test_reads_go_past_endpoints_that_fail(desk, server):
    silent, gateway, unpaid = (desk.serve(None) for _ in range(3))
    silent.fault = lambda method: "request"
    gateway.fault = lambda method: (502, {}, f"<h1>No upstream for /{API_KEY}</h1>")
    refusal = {"error": {"code": -32000, "message": f"{API_KEY} has no plan"}}
    unpaid.fault = lambda method: (401, {}, json.dumps(refusal))
    login = server.url.replace("//", f"//me:{API_KEY}%40@")
    desk.start(rpc=[silent.url, gateway.url, unpaid.url, login])
    activate(desk)
    for words in ["rpc[0] failed: ", "rpc[1] failed: HTTP 502", "rpc[2] failed: … has no plan"]:
        assert any(f"NodeError: {words}" in error for error in desk.errors), desk.errors
    assert server.authorization == f"Basic {base64.b64encode(f'me:{API_KEY}@'.encode()).decode()}"


def test_a_read_that_no_endpoint_answers_is_told_and_asked_again(desk, server):
    refusal = {"error": {"code": -32000, "message": f"{API_KEY} has no plan"}}
    server.fault = lambda method: (
        None if method == "eth_chainId" else (200, {}, json.dumps(refusal))
    )
    desk.start(rpc=server.url)
    assert desk.work() == 1
    assert desk.chain.treasury(network="net").problem == "… has no plan"
    assert "a read failed: … has no plan" in desk.errors[0]
    server.fault = lambda method: None
    desk.now += timedelta(minutes=1)
    activate(desk)


def test_a_report_waits_out_a_rate_limit_and_repeats_only_what_was_refused(desk, server):
    desk.start(rpc=server.url, reads="watch")
    activate(desk)
    for number in range(20):
        desk.chain.create_deposit_account(id=f"account-{number}")

    def report(key):
        server.calls.clear()
        made = desk.chain.reconcile_treasury(key=key, network="net")
        desk.until(lambda: desk.chain.treasury_report(id=made.id).status != "running")
        assert desk.chain.treasury_report(id=made.id).ok
        return Counter(server.calls)["eth_call"]

    desk.start(rpc=server.url, reads="reconciliation", concurrency=1)
    needed, times = report("unhindered"), []

    def limit(method):
        times.extend([time.monotonic()] * (method == "eth_call"))
        return (429, {"Retry-After": 2}, "") if len(times) == 10 and method == "eth_call" else None

    server.fault = limit
    assert needed > 20 and report("limited") == needed + 1
    assert times[10] - times[9] >= 1.99
    assert ["rpc[0] is slowed down: HTTP 429" in error for error in desk.errors] == [True]
