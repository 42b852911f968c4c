from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

from bank_simulator import network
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


def test_a_relay_round_cannot_come_between_two_positions_and_raise_a_false_alarm(
    simulator, pay, monkeypatch
):
    pay(peer="busan")
    busan, rounds = simulator.books["busan"].ledger, []
    position = busan.position

    def position_after_a_chance_to_relay():
        rounds.append(pool.submit(simulator.network.relay))
        wait(rounds, timeout=1)
        return position()

    monkeypatch.setattr(busan, "position", position_after_a_chance_to_relay)
    with ThreadPoolExecutor(1) as pool:
        assert simulator.network.reconcile()[0].ok
    assert rounds[0].result() > 0
