"""The generator's own account of what should have happened. It shares no code with the books."""

from collections import Counter
from collections.abc import Mapping

from .client import Answer
from .generator import Order, outcome

# A bank and one of its customers.
Customer = tuple[str, str]

# The refusals that the generator's orders can earn.
REFUSALS = ("insufficient_funds", "account_not_found")


class Tally:
    """Takes from an answer only how the order ended. Accounts and amounts are the order's own."""

    def __init__(self) -> None:
        self.replayed = 0
        self.unanswered = 0
        self.contradictions: list[str] = []
        self._ends: dict[Order, tuple[str, str] | None] = {}
        self._identities: dict[Order, str] = {}
        self._answered_as_new: set[Order] = set()

    def record(self, order: Order, answer: Answer) -> None:
        self._ends.setdefault(order, None)
        kind, body = outcome(answer), answer.body
        if kind == "unanswered":
            self.unanswered += 1
            return

        if kind != "replayed":
            if order in self._answered_as_new:
                self._contradict(order, "was twice answered as new")
            self._answered_as_new.add(order)
        identity = body["id"] if answer.status < 400 else body["code"]
        if self._identities.setdefault(order, identity) != identity:
            self._contradict(order, f"was answered {self._identities[order]}, then {identity}")
        self.replayed += kind == "replayed"

        if answer.status >= 400:
            end = ("refused", body["code"])
            if body["code"] not in REFUSALS:
                self._contradict(order, f"was refused: {body['detail']}")
        elif body["status"] == "pending":
            return
        elif body["status"] == "reversed":
            end = ("reversed", body["reversalReason"])
        else:
            end = ("settled", "between_banks" if order.peer else "within_a_bank")
        if self._ends[order] not in (None, end):
            self._contradict(order, f"ended as {self._ends[order]}, then as {end}")
        self._ends[order] = end

    def _contradict(self, order: Order, problem: str) -> None:
        self.contradictions.append(f"key {order.key} at {order.bank} {problem}")

    def never_answered(self) -> list[Order]:
        return [order for order in self._ends if order not in self._identities]

    def unfinished(self) -> list[Order]:
        """The orders whose end it has not heard."""
        return [order for order, end in self._ends.items() if end is None]

    def ends(self) -> Counter[tuple[str, str]]:
        """How many orders were settled, refused and reversed, with the kind or the cause."""
        return Counter(end for end in self._ends.values() if end)

    def expected(self, before: Mapping[Customer, int]) -> dict[Customer, int]:
        balances = Counter(before)
        for order, end in self._ends.items():
            if end and end[0] == "settled":
                balances[order.bank, order.source] -= order.amount
                balances[order.peer or order.bank, order.destination] += order.amount
        return dict(balances)
