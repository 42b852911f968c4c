"""What the book answers at the freeze, for every later release to answer again."""

import json
import re
from uuid import UUID

from desk import select

BY_UUID = [
    *("ledger.transaction", "ledger.get_hold"),
    *("matching.link", "matching.offer", "matching.order", "matching.lp_request"),
    *("ticketing.order", "ticketing.payment"),
    *("chain.intent", "chain.deposit", "chain.job", "chain.treasury_report"),
    *("chain.deposit_notice", "consumer_intervention"),
]
# The writes that are compared with their first request as a key's are.
DEFINITIONS = [
    *("ledger.add_currency", "ledger.open_account", "ledger.open_settlement_account"),
    *("matching.add_market", "ticketing.add_venue", "ticketing.add_performance"),
    *("chain.add_network", "chain.add_wallet", "chain.add_treasury", "chain.add_token"),
]
OPEN = {
    *("open", "pending", "matching", "matched", "awaiting_lp", "unanswered", "cancel_due"),
    *("payment_pending", "waiting", "admitted", "queued", "included", "needs_review"),
    *("starting", "paused", "detected", "sending", "running"),
}
ALL = {"limit": 1000}


def questions(s, export):
    """Reads to try. Those that the book refuses are dropped."""

    def each(source, field, operations, name=None):
        values = dict.fromkeys(input[field] for input in s.inputs(source))
        return [(op, {name or field: value}) for value in values for op in operations.split()]

    plain = "about advance next_deadline audit ledger.currencies ledger.accounts ledger.position"
    plain += " ledger.trial_balance ledger.pending_transactions ledger.open_holds ledger.messages"
    plain += " ledger.balance_sheet ledger.income_statement ledger.closed_before consumers"
    plain += " ledger.transactions ticketing.open_payments chain.treasuries"
    yield from ((operation, {}) for operation in plain.split())
    yield from (("events", {"after": after, "limit": 500}) for after in event_pages(s))
    yield "unacknowledged", {"consumer": "mailer", "limit": 3}
    yield "next_work", {"poll": "PT5S"}
    yield "chain.runner_sleep_ms", {"network": "base", "poll": "PT1S"}
    yield "history", {"id": "bob"}
    yield "id_for", {"key": "월급 1"}
    yield "ledger.transaction_by_key", {"key": "월급 1"}
    yield "ledger.correlated_transactions", {"correlationId": "trace"}
    yield "ledger.accounts", {"owner": "Ann"}
    yield "ledger.transactions", {"kind": "wage"}
    yield "ledger.trial_balance", {"by": "effective_at", "until": "2025-12-01T00:00:00Z"}
    yield "ledger.statement", {"id": "ann", "by": "effective_at"}
    yield "ledger.open_holds", {"account": "seller"}
    yield "ledger.balance_at", {"id": "ann", "at": "2026-01-01T00:00:00.500Z"}
    for account in s("ledger.accounts", **ALL)["items"]:
        yield "ledger.statement", {"id": account["id"]}
    yield from each("ledger.open_account", "id", "ledger.account")
    for id in sorted(set(re.findall(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", export))):
        yield from ((operation, {"id": id}) for operation in BY_UUID)

    lists = "open_offers open_orders next_attempt_at lp_requests open_legs legs_in_review"
    yield from each("matching.add_market", "id", re.sub(r"\b(?=\w)", "matching.", lists), "market")
    yield from each("matching.add_market", "id", "matching.market")

    yield from each("ticketing.add_venue", "id", "ticketing.venue ticketing.venue_plan")
    yield from each("ticketing.add_performance", "id", "ticketing.performance")
    lists = "ticketing.availability ticketing.orders"
    yield from each("ticketing.add_performance", "id", lists, "performance")
    yield "ticketing.orders", {"buyer": "family"}
    for order in s("ticketing.orders", performance="festival")["items"]:
        yield from (("ticketing.ticket", {"id": ticket["id"]}) for ticket in order["tickets"])
    yield "ticketing.recommend_blocks", {"performance": "rush", "buyer": "inside"}
    for input in s.inputs("ticketing.save_options"):
        yield "ticketing.queue_place", {name: input[name] for name in ["performance", "buyer"]}
    for input in s.inputs("ticketing.hold_seats"):
        yield "ticketing.seat_hold", {"id": s("id_for", key=input["key"]), "buyer": input["buyer"]}

    yield from each("chain.add_network", "id", "chain.network")
    lists = "open_intents stuck_intents next_step_at treasury due_reads open_jobs"
    yield from each("chain.add_network", "id", re.sub(r"\b(?=\w)", "chain.", lists), "network")
    for input in s.inputs("chain.add_wallet"):
        yield "chain.wallet", {name: input[name] for name in ["network", "address"]}
    yield from each("chain.create_deposit_account", "id", "chain.deposit_account")
    for status, token in [("detected", "ETH"), ("parked", "USDC")]:
        yield "chain.open_deposits", {"network": "base", "status": status}
        yield "chain.postings", {"network": "base", "token": token}
    receipt = next(iter(s.world["chain"]["receipts"].values()))
    yield "chain.confirmation", {"network": "base", "receipt": receipt}


def event_pages(s):
    after = 0
    while after is not None:
        yield after
        after = s("events", after=after, limit=500)["next"]


def reads(s, export):
    for operation, input in questions(s, export):
        result = s.desk.result(operation, input)
        if "ok" in result:
            # How a version is stored is no promise.
            for version in result["ok"]["items"] if operation == "history" else []:
                del version["stored"]
            yield {"call": operation, "input": input, "result": result}


def other(value):
    """A value of the same type and another meaning."""
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case list():
            return value + value[:1]
        case str() if len(value) == 36 and value.count("-") == 4:
            return str(UUID(int=1))
        case str() if value.endswith(":00Z"):
            return value.replace(":00Z", ":01Z")
        case str():
            return value + "1"
    return value


def retries(s):
    """Each key and definition again, and with each change of one field that the book notices."""
    for _, operation, input in s.calls:
        if operation in DEFINITIONS or s.modes[operation] in ("keyed", "atomic"):
            retry = {"call": operation, "input": input, "result": s.desk.result(operation, input)}
            if operation not in DEFINITIONS:
                assert all(answer["replayed"] for answer in retry["result"].values()), retry
                changed = ({name: other(input[name])} for name in input if name != "key")
                results = ((it, s.desk.result(operation, input | it)) for it in changed)
                retry["changes"] = [it for it, result in results if is_reused(result)]
                assert retry["changes"], f"no change of {operation} {input} is well formed"
            yield retry


def is_reused(result):
    return result.get("error", {}).get("code") == "key_reused"


def views(file):
    for [name] in select(file, "SELECT name FROM sqlite_master WHERE type = 'view' ORDER BY 1"):
        columns = [f'"{row[1]}"' for row in select(file, f"PRAGMA table_info({name})")]
        query = f"SELECT {', '.join(columns)} FROM {name} ORDER BY {', '.join(columns)}"
        rows = select(file, query)
        assert rows, f"the view {name} is empty"
        yield {"query": query, "rows": rows}


def outcomes(desk, recorded):
    """How each record stands once the open work is finished. Amounts are in accounts' balances."""
    for read in recorded:
        result = desk.result(read["call"], read["input"]).get("ok")
        if isinstance(result, dict) and "status" in result:
            assert result["status"] not in OPEN, f"{read['call']} shows open work: {result}"
            yield read | {"result": {"ok": {"status": result["status"]}}}
    accounts = desk.call("ledger.accounts", ALL)["items"]
    balances = [{name: account[name] for name in ["id", "balance"]} for account in accounts]
    yield {"call": "ledger.accounts", "input": ALL, "result": {"ok": {"items": balances}}}


def without_repeats(exchanges):
    """Cuts a record down to its id wherever it is just what its own look-up gives."""
    whole = [each["result"]["ok"] for each in exchanges if each["call"] in BY_UUID]
    by_id = {record["id"]: record | {"replayed": None} for record in whole}

    def cut(value):
        if isinstance(value, list):
            return [cut(item) for item in value]
        if not isinstance(value, dict):
            return value
        if by_id.get(value.get("id")) == value | {"replayed": None}:
            return {name: value[name] for name in ["id", "status", "replayed"] if name in value}
        return {name: cut(member) for name, member in value.items()}

    for each in exchanges:
        if each["call"] not in BY_UUID:
            each["result"] = cut(each["result"])


def as_json(recorded):
    """JSON with a line for each item of each list."""

    def dense(value):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def spread(value):
        return "[\n" + ",\n".join(map(dense, value)) + "\n]"

    members = (
        f'"{name}":{spread(value) if isinstance(value, list) else dense(value)}'
        for name, value in recorded.items()
    )
    return "{\n" + ",\n".join(members) + "\n}\n"
