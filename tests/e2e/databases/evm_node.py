"""As much of an EVM node as a treasury needs to scan blocks and to make a report."""

import json

from bank import START
from hosts import ROOT

SET_UP = json.loads((ROOT / "tests/scenarios/shared/treasury.json").read_bytes())["steps"]
TRANSFER = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
# What that treasury's factory answers at startup, and the address of its account `kim`.
PREDICTED = 0xA12F64A4B7EE7E2864A3AF8A42E9980803F5A11A
KIM = 0x44FE854C72BD69E0654BAD3546987A9BE85A9610


def word(number):
    return f"{number:#066x}"


def block_hash(height):
    return word(0xB10C0000 + height)


class EvmNode:
    """It mines a block a second, and moves the host's clock along."""

    def __init__(self, host):
        self.host, self.height, self.logs = host, 1, {}
        host.set_clock(START)

    def add_treasury(self, book):
        book.batch((step["call"], step["input"]) for step in SET_UP[:3])
        self.mine(book)
        book.call("chain.create_deposit_account", {"id": "kim"})
        return book

    def mine(self, book, unknown_tokens=0):
        """Adds a block in which a stranger sends this many tokens to `kim`, and has it scanned."""
        self.height += 1
        self.logs[block_hash(self.height)] = [
            {
                "address": f"{0x570000 + number:#042x}",
                "blockHash": block_hash(self.height),
                "transactionHash": word(self.height),
                "logIndex": hex(number),
                "topics": [TRANSFER, word(0xB0), word(KIM)],
                "data": word(1),
            }
            for number in range(unknown_tokens)
        ]
        self.host.set_clock(START + 1000 * self.height)
        while reads := book.call("chain.due_reads", {"network": "net"})["reads"]:
            for read in reads:
                answers = [{"result": self.answer(**call)} for call in read["calls"]]
                report = {"id": read["id"], "number": read["number"], "answers": answers}
                assert book.call("chain.report_read", report)["problem"] is None, read

    def answer(self, method, params):
        match method, params:
            case "eth_chainId", _:
                return "0x1"
            case "eth_getBlockByNumber", [tag, _]:
                height = int(tag, 16) if tag.startswith("0x") else self.height
                return {
                    "number": hex(height),
                    "hash": block_hash(height),
                    "parentHash": block_hash(height - 1),
                    "timestamp": hex(START // 1000 + height),
                }
            case "eth_getLogs", [{"blockHash": block}]:
                return self.logs.get(block, [])
            case "eth_call", [{"to": contract}, _]:
                return word(PREDICTED if contract == SET_UP[1]["input"]["factory"] else 0)
            case "eth_getBalance" | "eth_getTransactionCount", _:
                return "0x0"
        raise NotImplementedError(method, params)
