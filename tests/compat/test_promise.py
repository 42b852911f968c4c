"""A program written against a release keeps working."""

import json
from pathlib import Path

import pytest
from promise import breaks

HERE = Path(__file__).parent


def released():
    return json.loads((HERE / "manifest.json").read_text("utf-8"))


def test_nothing_released_is_broken():
    current = json.loads((HERE.parents[1] / "target/manifest.json").read_text("utf-8"))
    assert breaks(released(), current) == []


def transfer(manifest):
    return next(each for each in manifest["operations"] if each["name"] == "ledger.transfer")


def no_funds(manifest):
    return next(each for each in manifest["errors"] if each["code"] == "insufficient_funds")


def fields(manifest, name):
    return manifest["$defs"][name]["properties"]


def add_field(schema, required):
    schema["properties"]["colour"] = {"type": "string"}
    schema["required"] += ["colour"] * required


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it["operations"].remove(transfer(it)), "ledger.transfer is gone"),
        (lambda it: it["rules"].pop(0), "ledger.allocate is gone"),
        (lambda it: transfer(it).update(mode="write"), "mode changed"),
        (lambda it: transfer(it)["input"]["properties"].pop("reason"), "reason is gone"),
        (lambda it: transfer(it)["input"]["required"].append("reason"), "input required"),
        (lambda it: transfer(it)["input"]["required"].reverse(), "input required"),
        (lambda it: add_field(transfer(it)["input"], required=True), "input required"),
        (lambda it: add_field(it["$defs"]["Message"], required=True), "Message required"),
        (lambda it: add_field(it["$defs"]["PlanSeat"], required=True), "PlanSeat required"),
        (lambda it: transfer(it)["output"].update({"$ref": "#/$defs/Hold"}), "$ref changed"),
        (lambda it: it["$defs"].pop("Hold"), "Hold is gone"),
        (lambda it: fields(it, "Hold").pop("amount"), "Hold.amount is gone"),
        (lambda it: fields(it, "Hold")["id"].update(type=["string", "null"]), "id.type changed"),
        (lambda it: fields(it, "Hold")["id"].update(format="date-time"), "id.format changed"),
        (lambda it: it["$defs"]["Hold"]["required"].remove("id"), "Hold required"),
        (lambda it: it["$defs"]["HoldStatus"]["enum"].remove("open"), "HoldStatus lost open"),
        (lambda it: it["errors"].remove(no_funds(it)), "insufficient_funds is gone"),
        (lambda it: no_funds(it).update(status=402), "status changed"),
        (lambda it: no_funds(it)["fields"].pop("available"), "available is gone"),
        (lambda it: no_funds(it)["fields"].update(colour={"type": "string"}), "gained colour"),
    ],
)
def test_a_break_is_named(change, message):
    changed = released()
    change(changed)
    [found] = breaks(released(), changed)
    assert message in found


def test_the_api_may_grow():
    grown = released()
    grown["operations"].append({**transfer(grown), "name": "ledger.gift"})
    grown["errors"].append({**no_funds(grown), "code": "too_generous"})
    grown["$defs"]["HoldStatus"]["enum"].append("paused")
    add_field(transfer(grown)["input"], required=False)
    add_field(grown["$defs"]["Hold"], required=True)
    transfer(grown)["input"]["description"] = "Moves money."
    assert breaks(released(), grown) == []
