"""Alto on anvil, with entry point 0.7 and its `SimpleAccount`. It bundles only when told to."""

import json
import os

import manual
from eth_abi import encode
from eth_account.messages import encode_defunct
from nodes import CHAIN_ID, FINAL_AFTER, GWEI, HERE, Link, Server, call_data
from story import Story, new_account

import holdbook

CONTRACTS = HERE / "node_modules/@account-abstraction/contracts/artifacts"
# Alto looks for a receipt in this many of the latest blocks.
REMEMBERED_BLOCKS = 20
# Alto knows an entry point's version by its address. This is the salt that gives 0.7's.
ENTRY_POINT = "0x0000000071727De22E5E9d8BAf0edAc6f37da032"
SALT = "0x90d8084deab30c2a37c45e8d47f49f2f7965183cb6990a98943ef94940681de3"
DEPLOYER = "0x4e59b44847b379578588920ca78fbf26c0b4956c"
PACKED = "(address,uint256,bytes,bytes,bytes32,uint256,bytes32,bytes,bytes)"


def code_of(contract):
    return json.loads((CONTRACTS / f"{contract}.json").read_text())["bytecode"]


class Alto(Server):
    def __init__(self, node):
        self.node = node
        node.administer(to=DEPLOYER, data=SALT + code_of("EntryPoint")[2:], gas=hex(6_000_000))
        factory = code_of("SimpleAccountFactory") + encode(["address"], [ENTRY_POINT]).hex()
        self.factory = node.administer(data=factory)["contractAddress"]
        executor, utility = new_account(), new_account()
        for account in [executor, utility]:
            node.call("anvil_setBalance", account.address, hex(10**21))
        options = {
            "rpc-url": node.url,
            "entrypoints": ENTRY_POINT,
            "executor-private-keys": executor.key.to_0x_hex(),
            "utility-private-key": utility.key.to_0x_hex(),
            "utility-wallet-monitor": "false",
            "refilling-wallets": "false",
            "safe-mode": "false",
            "bundle-mode": "manual",
            "enable-debug-endpoints": "true",
            "max-block-range": REMEMBERED_BLOCKS,
            "receipt-cache-ttl": 0,
            "block-number-cache-ttl": 0,
            "block-time": 100,
            "log-level": "fatal",
        }
        command = ["node", "alto.js", *(f"--{name}={value}" for name, value in options.items())]
        # It deploys its own contracts as it starts.
        node.call("evm_setAutomine", True)
        super().__init__(command, env={"PATH": os.environ["PATH"]})
        node.call("evm_setAutomine", False)

    def pooled(self):
        return self.call("debug_bundler_dumpMempool", ENTRY_POINT)

    def forget(self):
        self.call("debug_bundler_clearState")


class SmartAccount:
    """A `SimpleAccount`, and its signer on eth-account."""

    def __init__(self, alto):
        self.alto, self.owner = alto, new_account()
        self.key, arguments = self.owner.key, (self.owner.address, 0)
        create = {
            "to": alto.factory,
            "data": call_data("createAccount(address,uint256)", *arguments),
        }
        self.address = "0x" + alto.node.call("eth_call", create, "latest")[-40:]
        alto.node.administer(**create)

    def sign_transaction(self, unsigned):
        data = "0x"
        if call := unsigned["call"]:
            arguments = call["to"], int(call["value"], 16), bytes.fromhex(call["data"][2:])
            data = call_data("execute(address,uint256,bytes)", *arguments)
        asked = ["sender", "nonce", "maxFeePerGas", "maxPriorityFeePerGas"]
        limits = ["verificationGasLimit", "callGasLimit", "preVerificationGas"]
        operation = {name: unsigned[name] for name in asked} | dict.fromkeys(limits, hex(200_000))

        def pair(high, low):
            return b"".join(int(operation[name], 16).to_bytes(16) for name in [high, low])

        packed = (self.address, int(unsigned["nonce"], 16), b"", bytes.fromhex(data[2:]))
        packed += (
            pair(*limits[:2]),
            200_000,
            pair("maxPriorityFeePerGas", "maxFeePerGas"),
            b"",
            b"",
        )
        ask = {"to": ENTRY_POINT, "data": "0x22cdde4c" + encode([PACKED], [packed]).hex()}
        digest = self.alto.node.call("eth_call", ask, "latest")
        signature = self.owner.sign_message(encode_defunct(hexstr=digest)).signature
        return operation | {"callData": data, "signature": signature.to_0x_hex()}


class AccountStory(Story):
    """A is a smart account. Without a host, the Python runner works in this process."""

    BROADCAST = "eth_sendUserOperation"

    def __init__(self, alto, host, url):
        self.alto, self.bundler = alto, Link(alto)
        super().__init__(alto.node, host, url)

    def close(self):
        self.bundler.close()
        super().close()

    def new_wallet(self):
        return SmartAccount(self.alto)

    def add_network(self):
        entry_point = {"entry_point": ENTRY_POINT, "entry_point_version": "v0.7"}
        network = {"family": "erc4337", "chain_id": CHAIN_ID, "max_fee": 400 * GWEI}
        self.chain.add_network("local", **network, **entry_point)

    def order(self, **more):
        account = {
            "address": self.a.address,
            "bundler": self.bundler.url,
            "estimator": self.alto.url,
        }
        signer = manual.code_of("js", "smartAccountSigner").partition("\n\n")[2]
        return super().order(account=account | {"signer": signer}, **more)

    def step(self):
        if self.host:
            return super().step()
        self.now = max(self.now, self.chain.next_step_at("local"))
        endpoints = {"rpc": self.link.url, "bundler": self.bundler.url}
        return holdbook.Runner(self.book, network="local", signer=self.a, **endpoints).work()

    def sends(self):
        return super().sends(self.bundler)

    def bundle(self):
        """Has Alto send a bundle, which waits in the node's pool."""
        self.alto.call("debug_bundler_sendBundleNow")

    def operations(self):
        """The hash of each operation of A that the entry point has executed."""
        topics = [None, None, "0x" + self.a.address[2:].zfill(64)]
        wanted = {"address": ENTRY_POINT, "fromBlock": hex(self.since), "topics": topics}
        events = self.node.call("eth_getLogs", wanted)
        return [log["topics"][1] for log in events if len(log["topics"]) == 4]

    def ends(self, status, a, b):
        """The chain and the ledger agree, and Alto takes nothing again that was ever sent."""
        self.node.mine(FINAL_AFTER + 1)
        self.until(lambda: self.intent.due_at is None)
        assert self.intent.status == status
        for operation in self.sends():
            assert "error" in self.alto.reply("eth_sendUserOperation", operation, ENTRY_POINT)
        assert (self.balances(), self.funds()) == ((a, b), {"a": a, "held": 0, "b": b})
        assert self.operations() == [self.intent.hash]
        assert self.book.audit().ok
