"""Four processes, two in each language, share one wallet over a link that loses messages."""

import random
import time
from contextlib import ExitStack, closing

from hosts import Host
from nodes import FINAL_AFTER, PATIENCE_SECONDS, Link

INTENTS = 200
BLOCK = 50
LANGUAGES = ["python", "node", "python", "node"]


def wait_for(story, reached):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not reached():
        assert time.monotonic() < give_up, story.chain.stuck_intents("local")
        time.sleep(0.1)


def test_200_intents_land_once_each(begin, node):
    amounts = range(1, INTENTS + 1)
    story = begin(None, supply=2 * sum(amounts), clock=False)
    story.configure(poll_ms=1000, max_poll_ms=2000, replace_after_ms=1000 * PATIENCE_SECONDS)
    common = {"network": "local", "wallet": story.a.address, "token": story.token}
    transfers = [
        common | {"key": f"pay-{amount}", "destination": story.b.address, "amount": amount}
        for amount in amounts
    ]
    chance = random.Random(7)

    with ExitStack() as stack:
        links = [stack.enter_context(closing(Link(node))) for _ in LANGUAGES]
        hosts = [stack.enter_context(closing(Host(language))) for language in LANGUAGES]
        for index, (host, link) in enumerate(zip(hosts, links, strict=True)):
            link.loses = lambda method: chance.choices(["request", "reply", None], [1, 1, 48])[0]
            # Each key is sent by one process of each language.
            host.tell(story.order(rpc=link.url, transfers=transfers[index // 2 :: 2]))
        made = [host.answer() for host in hosts]
        for sent in range(BLOCK, INTENTS + 1, BLOCK):
            wait_for(story, lambda sent=sent: story.next_nonce() >= sent)
            node.mine()
        node.mine(FINAL_AFTER)
        wait_for(story, lambda: story.chain.next_step_at("local") is None)
        for host in hosts:
            host.tell("stop")
        assert sum(host.answer()["errors"] for host in hosts) > 0
        assert all(link.calls for link in links)

    assert made[0] == made[1] and made[2] == made[3]
    intents = [story.chain.intent(id) for id in made[0] + made[2]]
    assert {intent.status for intent in intents} == {"confirmed"}
    node.mine()
    mined = story.mined()
    assert [int(t["nonce"], 16) for t in mined] == list(range(INTENTS))
    assert sorted(int(t["input"][-64:], 16) for t in mined) == list(amounts)
    assert {t["hash"]: int(t["nonce"], 16) for t in mined} == {
        intent.hash: attempt.nonce for intent in intents for attempt in intent.attempts
    }
    assert story.balances() == (sum(amounts), sum(amounts))
    assert story.book.audit().ok
