"""The nodes and signers that the book talks to. Every transaction that they are asked about paid.

They remember nothing but the height of the head, so they can answer any step in any order.
"""

from base64 import b64encode
from hashlib import sha256, sha512

from eth_account import Account

TRANSFER = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
USER_OPERATION = "0x49628fd1471006c1482da88028e9ce4dbb080b815c9b0344d39e5a8e6ec1419f"
ENTRY_POINT = "0x0000000071727de22e5e9d8baf0edac6f37da032"
FACTORY, SPLITTER = "0x" + "fa" * 20, "0x" + "5b" * 20
BITCOIN_DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
RIPPLE_DIGITS = "rpshnaf39wBUDNEGHJKLM4PQRST7VWXYZ2bcdeCg65jkm8oFqi1tuvAxyz"
SOLANA_PROGRAMS = ["1" * 32, "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"]
NONCE_KEY = 7
# Every intent lands in this block.
LANDED = 100

# Their keys are the numbers from 1 up.
SIGNERS = {
    signer.address.lower(): signer
    for signer in (Account.from_key(number.to_bytes(32, "big")) for number in range(1, 6))
}


def word(value):
    return f"0x{int(value, 16) if isinstance(value, str) else value:064x}"


def block_hash(height):
    return word(0xB10C << 240 | height)


def transfer_log(token, source, destination, amount):
    topics = [TRANSFER, word(source), word(destination)]
    return {"address": token, "topics": topics, "data": word(int(amount))}


def unbase58(text, digits, size):
    number = sum(digits.index(digit) * 58**place for place, digit in enumerate(reversed(text)))
    return number.to_bytes(size, "big")


class Outside:
    """`chain` has the `head`, the factory's `probe`, and the `receipts` of deposits by hash."""

    def __init__(self, chain):
        self.chain = chain

    def header(self, block):
        head = self.chain["head"]
        height = {"latest": head, "finalized": head - 2}.get(block) or int(block, 16) % 2**32
        return {
            "number": hex(height),
            "hash": block_hash(height),
            "parentHash": block_hash(max(height - 1, 0)),
            "timestamp": hex(1_767_225_000 + 2 * height),
        }

    def read(self, network, treasury, method, params):
        """The answer to one of a treasury's reads."""
        receipts = self.chain["receipts"]
        match method:
            case "eth_chainId":
                return hex(network["chainId"])
            case "eth_getBlockByNumber":
                return self.header(params[0])
            case "eth_getLogs":
                logs = [log for receipt in receipts.values() for log in receipt["logs"]]
                return [log for log in logs if log["blockHash"] == params[0]["blockHash"]]
            case "eth_getTransactionReceipt":
                return receipts.get(params[0])
            case "eth_getCode":
                return "0x60"
            case "eth_call" if params[0]["to"].lower() == FACTORY:
                return word(self.chain["probe"])
            case "eth_call" if params[0]["to"].lower() == SPLITTER:
                return word(treasury["splitNonce"])
            case "eth_call" | "eth_getBalance" | "eth_getTransactionCount":
                return word(0)
        raise NotImplementedError(method)

    def step(self, network, intent, step):
        """The answer to one of an intent's steps."""
        family = {"solana": solana, "xrpl": xrpl}.get(network["family"], self.evm)
        return family(intent, step["method"], step["params"], step["unsigned"])

    def evm(self, intent, method, params, unsigned):
        attempt = intent["attempts"][-1]
        match method:
            case None if "entryPoint" in unsigned:
                return user_operation(unsigned)
            case None:
                signer = SIGNERS[intent["wallet"]]
                return signer.sign_transaction(unsigned).raw_transaction.to_0x_hex()
            case "eth_estimateGas" | "eth_maxPriorityFeePerGas" | "eth_gasPrice":
                return hex({"eth_estimateGas": 50_000, "eth_gasPrice": 50}.get(method, 2))
            case "eth_getTransactionCount" | "eth_call":
                return word(0 if attempt["nonce"] is None else attempt["nonce"] + 1)
            case "eth_sendRawTransaction" | "eth_sendUserOperation":
                return intent["hash"]
            case "eth_getTransactionReceipt" | "eth_getUserOperationReceipt":
                return receipt(intent, params[0])
            case "eth_getLogs":
                nonce = word(NONCE_KEY << 64 | attempt["nonce"])
                used = {"topics": [USER_OPERATION, intent["hash"]], "data": nonce}
                return [used | {"transactionHash": intent["hash"]}]
            case "eth_getBlockByNumber" | "eth_getBlockByHash":
                ours = {"from": intent["wallet"], "nonce": attempt["nonce"], "hash": intent["hash"]}
                return self.header(params[0]) | ({"transactions": [ours]} if params[1] else {})
        raise NotImplementedError(method)


def user_operation(unsigned):
    copied = ["sender", "nonce", "maxFeePerGas", "maxPriorityFeePerGas"]
    limits = ["callGasLimit", "verificationGasLimit", "preVerificationGas"]
    signed = {name: unsigned[name] for name in copied} | dict.fromkeys(limits, "0x10000")
    call = unsigned["call"]
    return signed | {
        "callData": call["to"] + call["data"][2:] if call else "0x",
        "signature": "0x01",
    }


def receipt(intent, hash):
    logs = [transfer_log(**movement) for movement in intent["movements"] if movement["token"]]
    outcome = "0x" + "".join(word(value)[2:] for value in [0, 1, 1000, 20])
    logs.append({"address": ENTRY_POINT, "topics": [USER_OPERATION, hash], "data": outcome})
    return {
        "transactionHash": hash,
        "blockNumber": hex(LANDED),
        "blockHash": block_hash(LANDED),
        "status": "0x1",
        "gasUsed": "0x5208",
        "effectiveGasPrice": "0x32",
        "logs": logs,
    }


def solana_transfer(unsigned):
    [movement], memo = unsigned["movements"], unsigned["memo"].encode()
    keys = [unsigned["feePayer"], movement["destination"], *SOLANA_PROGRAMS]
    keys = b"".join(unbase58(key, BITCOIN_DIGITS, 32) for key in keys)
    blockhash = unbase58(unsigned["recentBlockhash"], BITCOIN_DIGITS, 32)
    transfer = bytes([2, 2, 0, 1, 12, 2, 0, 0, 0]) + int(movement["amount"]).to_bytes(8, "little")
    instructions = b"\2" + transfer + bytes([3, 0, len(memo)]) + memo
    return b"\1" + sha512(memo).digest() + b"\1\0\2\4" + keys + blockhash + instructions


def solana(intent, method, params, unsigned):
    match method:
        case None:
            return b64encode(solana_transfer(unsigned)).decode()
        case "getLatestBlockhash":
            value = {"blockhash": intent["wallet"], "lastValidBlockHeight": 1150}
            return {"context": {"slot": 1000}, "value": value}
        case "sendTransaction":
            return intent["hash"]
        case "getSignatureStatuses":
            status = {"slot": 1001, "confirmationStatus": "finalized"}
            return {"context": {"slot": 1151}, "value": [status]}
        case "getTransaction":
            [movement] = intent["movements"]
            amount, keys = int(movement["amount"]), [movement["source"], movement["destination"]]
            balances = {"preBalances": [amount + 5000, 0], "postBalances": [0, amount]}
            meta = {"fee": 5000, "err": None, **balances}
            return {"meta": meta, "transaction": {"message": {"accountKeys": keys}}}
        case "getEpochInfo":
            return {"blockHeight": 1151, "absoluteSlot": 1151}
        case "minimumLedgerSlot":
            return 0
        case "getBlocks":
            return list(range(params[0], params[1] + 1))
        case "getBlock" if params[0] == 1001:
            return {"blockHeight": 1001, "parentSlot": 1000, "signatures": [intent["hash"]]}
        case "getBlock":
            return {"blockHeight": params[0], "parentSlot": 1001, "signatures": []}
    raise NotImplementedError(method)


def xrpl_transaction(unsigned, signature):
    def account(address):
        return unbase58(address, RIPPLE_DIGITS, 25)[1:21].hex()

    def memo(item):
        data = item["Memo"]["MemoData"]
        return f"ea7d{len(data) // 2:02x}{data}e1"

    # In the order of the binary format.
    encoders = {
        "TransactionType": lambda kind: "120000" if kind == "Payment" else "120003",
        "SourceTag": "23{:08x}".format,
        "Sequence": "24{:08x}".format,
        "DestinationTag": "2e{:08x}".format,
        "LastLedgerSequence": "201b{:08x}".format,
        "Amount": lambda drops: f"614{int(drops):015x}",
        "Fee": lambda drops: f"684{int(drops):015x}",
        "TxnSignature": "7420{}".format,
        "Account": lambda address: f"8114{account(address)}",
        "Destination": lambda address: f"8314{account(address)}",
        "Memos": lambda memos: f"f9{''.join(map(memo, memos))}f1",
    }
    fields = unsigned | {"TxnSignature": signature}
    return "".join(encode(fields[name]) for name, encode in encoders.items() if name in fields)


def xrpl(intent, method, params, unsigned):
    match method:
        case None:
            return xrpl_transaction(unsigned, sha256(intent["id"].encode()).hexdigest())
        case "account_info":
            return {"validated": True, "ledger_index": 500, "account_data": {"Sequence": 1}}
        case "fee":
            return {"drops": {"open_ledger_fee": "10"}}
        case "submit":
            return {"engine_result": "tesSUCCESS"}
        case "tx":
            [movement] = intent["movements"]
            return {
                "validated": True,
                "hash": params[0]["transaction"],
                "ledger_index": 501,
                "Fee": "10",
                "Destination": movement["destination"],
                "meta": {"TransactionResult": "tesSUCCESS", "delivered_amount": movement["amount"]},
            }
    raise NotImplementedError(method)
