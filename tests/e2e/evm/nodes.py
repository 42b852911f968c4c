"""anvil and hardhat, which mine only when told to, and a link to them that loses messages."""

import json
import re
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from eth_abi import encode
from eth_utils import function_signature_to_4byte_selector

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
BUILD = ROOT / "target/evm"
CHAIN_ID = 31337
GWEI = 10**9
# Only a hang takes this long.
PATIENCE_SECONDS = 600
# anvil's finalized block is two epochs behind its head. hardhat's is its head, so it gets a depth.
FINAL_AFTER = 4
SETTINGS = {"anvil": {}, "hardhat": {"confirmations": FINAL_AFTER + 1}}
ANVIL = "--host 127.0.0.1 --port 0 --no-mining --slots-in-an-epoch 2"
COMMANDS = {
    "anvil": ["node", "node_modules/@foundry-rs/anvil/bin.mjs", *ANVIL.split()],
    "hardhat": ["node", "hardhat.js"],
}


def post(url, body):
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as response:
        return response.read()


def reply_of(url, method, params):
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.loads(post(url, json.dumps(call).encode()))


def call_data(signature, *arguments):
    types = signature[signature.index("(") + 1 : -1].split(",")
    return "0x" + (function_signature_to_4byte_selector(signature) + encode(types, arguments)).hex()


class Server:
    """A program that serves JSON-RPC, and prints where."""

    def __init__(self, command, env=None):
        self.process = subprocess.Popen(
            command, cwd=HERE, env=env, stdout=subprocess.PIPE, text=True
        )
        lines = (re.match(r"Listening on (\S+)", line) for line in self.process.stdout)
        self.url = f"http://{next(filter(None, lines))[1]}"
        threading.Thread(target=self.process.stdout.read, daemon=True).start()

    def close(self):
        self.process.terminate()
        self.process.wait()

    def reply(self, method, *params):
        return reply_of(self.url, method, params)

    def call(self, method, *params):
        reply = self.reply(method, *params)
        assert "error" not in reply, reply
        return reply["result"]


class Node(Server):
    def __init__(self, kind):
        super().__init__(COMMANDS[kind])
        self.kind, self.admin = kind, self.call("eth_accounts")[0]

    def mine(self, blocks=1):
        for _ in range(blocks):
            self.call("evm_mine")

    def drop(self, transaction):
        assert self.call(f"{self.kind}_dropTransaction", transaction)

    def offer(self, raw):
        """Whether the node takes signed bytes."""
        return "error" not in self.reply("eth_sendRawTransaction", raw)

    def pooled(self, transaction):
        found = self.call("eth_getTransactionByHash", transaction)
        return found is not None and found["blockNumber"] is None

    def administer(self, **transaction):
        """Mines a transaction of the node's own account, ahead of any other in the pool."""
        fees = {"maxFeePerGas": hex(900 * GWEI), "maxPriorityFeePerGas": hex(500 * GWEI)}
        sender = {"from": self.admin, "gas": hex(3_000_000)}
        sent = self.call("eth_sendTransaction", sender | fees | transaction)
        self.mine()
        receipt = self.call("eth_getTransactionReceipt", sent)
        assert receipt["status"] == "0x1"
        return receipt

    def deploy(self, contract):
        return self.administer(data=creation_code(contract))["contractAddress"]

    def balance(self, token, owner):
        call = {"to": token, "data": call_data("balanceOf(address)", owner)}
        return int(self.call("eth_call", call, "latest"), 16)

    def height(self):
        return int(self.call("eth_blockNumber"), 16)

    def mined(self, sender, since):
        """Every transaction of `sender` in the blocks from `since` on."""
        heights = range(since, self.height() + 1)
        blocks = (self.call("eth_getBlockByNumber", hex(height), True) for height in heights)
        return [t for block in blocks for t in block["transactions"] if t["from"] == sender.lower()]


def creation_code(contract):
    return json.loads((BUILD / "tokens.json").read_text())[contract]


class Link(ThreadingHTTPServer):
    """Passes calls on to a node. `loses(method)` gives "request", "reply" or None."""

    request_queue_size = 128

    def __init__(self, node):
        super().__init__(("127.0.0.1", 0), Relay)
        self.node, self.loses, self.calls = node, lambda method: None, []
        self.url = f"http://127.0.0.1:{self.server_port}/an-api-key"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        call = json.loads(body)
        self.server.calls.append(call)
        lost = self.server.loses(call["method"])
        if lost != "request":
            reply = post(self.server.node.url, body)
        if not lost:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    def log_message(self, *arguments):
        pass
