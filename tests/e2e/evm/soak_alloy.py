"""The manual's Rust program, which `make soak-alloy` has built."""

from manual import pays_once_in_two_runs
from nodes import ROOT


def test_the_rust_runner_pays_with_alloy(begin, tmp_path):
    pays_once_in_two_runs(begin(None), [ROOT / "target/alloy/debug/pay"], tmp_path)
