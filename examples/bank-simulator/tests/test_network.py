from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from bank_simulator import network
from bank_simulator.banks import BANKS
from bank_simulator.network import Faults, Network


def test_each_switch_does_what_it_says(tmp_path, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(network, "time", clock)
    wire = Network({}, tmp_path)

    def carried(messages, **faults):
        wire.set_faults(Faults(**faults))
        return wire.carry(messages)

    assert carried(["a", "b"]) == ["a", "b"]
    assert carried(["a", "b"], lose=100) == []
    assert carried(["a", "b"], repeat=100) == ["a", "a", "b", "b"]
    assert carried(["late"], delay=100) == []
    assert carried(["a"]) == ["a"]
    clock.monotonic = lambda: network.DELAY_SECONDS
    assert carried(["b"]) == ["late", "b"]
    assert carried([]) == []


def test_reconciling_while_money_moves_raises_no_false_alarm(simulator):
    def move_money():
        for number in range(60):
            simulator.books[BANKS[number % 4]].ledger.send(
                key=str(number),
                source="1001",
                peer=BANKS[(number + 1) % 4],
                destination="1002",
                amount=1 + number,
            )
            simulator.network.relay()

    seen = set()
    with ThreadPoolExecutor(1) as pool:
        moving = pool.submit(move_money)
        while not moving.done():
            seen.add(simulator.network.reconcile().ok)
        moving.result()
    assert seen == {True}
