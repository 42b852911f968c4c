"""Solana's JSON-RPC over LiteSVM, which verifies and executes transactions but has no blocks.

Each answer must parse as solders' type for it, which is built on the validator's own.
"""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

from servers import RpcError
from solders import token
from solders.account import Account
from solders.hash import Hash
from solders.litesvm import LiteSVM
from solders.pubkey import Pubkey
from solders.rpc import responses
from solders.token.associated import get_associated_token_address
from solders.token.state import Mint, TokenAccount, TokenAccountState
from solders.transaction import VersionedTransaction
from solders.transaction_metadata import FailedTransactionMetadata

MAX_BLOCKHASH_AGE = 150
FINAL_AFTER = 32
# Every other slot is skipped, so that a slot never passes for a height.
FIRST_SLOT, SLOTS_PER_BLOCK = 1000, 2


def slot_of(height):
    return FIRST_SLOT + SLOTS_PER_BLOCK * height


def rpc(method):
    parser = getattr(responses, f"{method.__name__[0].upper()}{method.__name__[1:]}Resp")

    @wraps(method)
    def checked(*arguments):
        result = method(*arguments)
        parsed = parser.from_json(json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}))
        assert isinstance(parsed, parser), parsed
        return result

    return checked


def error_of(outcome):
    if isinstance(outcome, FailedTransactionMetadata):
        return json.loads(outcome.to_json())["err"]
    return None


class Validator:
    def __init__(self):
        # LiteSVM takes only its latest blockhash, where a validator takes the last 150.
        self.svm = LiteSVM().with_blockhash_check(False)
        self.genesis = Hash.new_unique()
        self.blocks, self.pool, self.landed = [], [], {}
        self.produce(FINAL_AFTER + 1)

    @property
    def final(self):
        return len(self.blocks) - 1 - FINAL_AFTER

    def mint(self, owner, amount):
        """Makes a token, all of which is in the owner's associated account."""
        mint = Pubkey.new_unique()
        held = TokenAccount(mint, owner, amount, None, TokenAccountState.Initialized, None, 0, None)
        accounts = {
            mint: Mint(None, amount, 0, True),
            get_associated_token_address(owner, mint): held,
        }
        for address, state in accounts.items():
            rent = self.svm.minimum_balance_for_rent_exemption(len(bytes(state)))
            self.svm.set_account(address, Account(rent, bytes(state), token.ID))
        return mint

    def token_account(self, address):
        account = self.svm.get_account(address)
        is_one = account and account.owner == token.ID and len(account.data) == 165
        return TokenAccount.from_bytes(account.data) if is_one else None

    def is_recent(self, transaction):
        recent = self.blocks[-1 - MAX_BLOCKHASH_AGE :]
        return any(block["hash"] == transaction.message.recent_blockhash for block in recent)

    def produce(self, count=1):
        for _ in range(count):
            pool, self.pool = self.pool, []
            signatures = [str(it.signatures[0]) for it in pool if self.execute(it)]
            self.blocks.append({"hash": Hash.new_unique(), "signatures": signatures})

    def balances(self, side, keys):
        tokens = [
            {
                "accountIndex": index,
                "mint": str(held.mint),
                "owner": str(held.owner),
                "uiTokenAmount": {
                    "amount": str(held.amount),
                    "decimals": 0,
                    "uiAmountString": str(held.amount),
                },
            }
            for index, held in enumerate(map(self.token_account, keys))
            if held
        ]
        lamports = [self.svm.get_balance(key) or 0 for key in keys]
        return {f"{side}Balances": lamports, f"{side}TokenBalances": tokens}

    def execute(self, transaction):
        signature, keys = str(transaction.signatures[0]), transaction.message.account_keys
        if signature in self.landed or not self.is_recent(transaction):
            return False
        before = self.balances("pre", keys)
        # A program can leave its thread's floating-point registers unusable, and SQLite then reads
        # a decimal number as null.
        with ThreadPoolExecutor(1) as thread:
            outcome = thread.submit(self.svm.send_transaction, transaction).result()
        error = error_of(outcome)
        meta = before | self.balances("post", keys)
        meta |= {"err": error, "status": {"Err": error} if error else {"Ok": None}}
        meta["fee"] = (outcome.meta() if error else outcome).fee()
        self.landed[signature] = len(self.blocks), transaction, meta
        return True

    def at(self, height, value):
        return {"context": {"slot": slot_of(height)}, "value": value}

    @rpc
    def getGenesisHash(self):
        return str(self.genesis)

    @rpc
    def getLatestBlockhash(self, options):
        blockhash, last = str(self.blocks[self.final]["hash"]), self.final + MAX_BLOCKHASH_AGE
        return self.at(self.final, {"blockhash": blockhash, "lastValidBlockHeight": last})

    @rpc
    def getEpochInfo(self, options):
        slot = slot_of(self.final)
        epoch = {"epoch": 0, "slotIndex": slot, "slotsInEpoch": 432_000}
        return epoch | {"absoluteSlot": slot, "blockHeight": self.final}

    @rpc
    def sendTransaction(self, raw, options):
        transaction = VersionedTransaction.from_bytes(base64.b64decode(raw))
        signature = str(transaction.signatures[0])
        if signature in self.landed:
            error = "This transaction has already been processed"
        elif not self.is_recent(transaction):
            error = "Blockhash not found"
        else:
            error = error_of(self.svm.simulate_transaction(transaction))
        if error:
            raise RpcError(-32002, f"Transaction simulation failed: {error}")
        self.pool.append(transaction)
        return signature

    @rpc
    def getSignatureStatuses(self, signatures, options):
        def status(height, _, meta):
            final = height <= self.final
            return {
                "slot": slot_of(height),
                "confirmations": None if final else len(self.blocks) - height,
                "confirmationStatus": "finalized" if final else "confirmed",
                "err": meta["err"],
                "status": meta["status"],
            }

        found = [status(*self.landed[it]) if it in self.landed else None for it in signatures]
        return self.at(len(self.blocks) - 1, found)

    @rpc
    def getTransaction(self, signature, options):
        height, transaction, meta = self.landed.get(signature, (len(self.blocks), None, None))
        if height > self.final:
            return None
        message, header = transaction.message, transaction.message.header
        shown = {
            "accountKeys": list(map(str, message.account_keys)),
            "recentBlockhash": str(message.recent_blockhash),
            "header": {
                "numRequiredSignatures": header.num_required_signatures,
                "numReadonlySignedAccounts": header.num_readonly_signed_accounts,
                "numReadonlyUnsignedAccounts": header.num_readonly_unsigned_accounts,
            },
            # The book judges by balances.
            "instructions": [],
        }
        shown = {"signatures": [signature], "message": shown}
        return {"slot": slot_of(height), "blockTime": None, "transaction": shown, "meta": meta}

    @rpc
    def getBlocks(self, first, last, options):
        return [slot for slot in map(slot_of, range(self.final + 1)) if first <= slot <= last]

    @rpc
    def getBlock(self, slot, options):
        height, skipped = divmod(slot - FIRST_SLOT, SLOTS_PER_BLOCK)
        if skipped:
            raise RpcError(-32007, f"Slot {slot} was skipped, or missing due to ledger jump")
        if height > self.final:
            raise RpcError(-32004, f"Block not available for slot {slot}")
        return {
            "blockHeight": height,
            "blockTime": None,
            "blockhash": str(self.blocks[height]["hash"]),
            "previousBlockhash": str(self.blocks[height - 1]["hash"]),
            "parentSlot": slot_of(height - 1),
            "signatures": self.blocks[height]["signatures"],
        }
