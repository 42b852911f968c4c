"""xrpl-py signs, and a stand-in for rippled checks the signature with it."""

from hashlib import sha512

import pytest
from servers import from_the_manual
from xrpl.core.binarycodec import decode, encode_for_signing
from xrpl.core.keypairs import derive_classic_address, is_valid_message
from xrpl.wallet import Wallet

SIGNER = from_the_manual("XrplSigner")(Wallet.from_entropy("11" * 16))
PAYEE, ISSUER = "rPT1Sjq2YGrBMTttX4GZHjKu9dyfzbpAYe", "rHb9CJAWyB4rj91VRWn96DkukG4bwdtyTh"


class Rippled:
    """It validates a transaction as soon as it is submitted."""

    def __init__(self, network_id=0, ledger=100):
        self.network_id, self.ledger, self.sequence, self.validated = network_id, ledger, 5, {}

    def server_info(self, _):
        return {"info": {"network_id": self.network_id}, "status": "success"}

    def account_info(self, _):
        account = {"Sequence": self.sequence}
        return {"validated": True, "ledger_index": self.ledger, "account_data": account}

    def fee(self, _):
        return {"drops": {"open_ledger_fee": "10"}}

    def submit(self, request):
        fields = decode(request["tx_blob"])
        signed, key = bytes.fromhex(encode_for_signing(fields)), fields["SigningPubKey"]
        assert is_valid_message(signed, bytes.fromhex(fields["TxnSignature"]), key)
        assert derive_classic_address(key) == fields["Account"]
        if fields["Sequence"] < self.sequence:
            return {"engine_result": "tefPAST_SEQ"}
        self.sequence, self.ledger = self.sequence + 1, self.ledger + 1
        digest = sha512(b"TXN\0" + bytes.fromhex(request["tx_blob"])).hexdigest()[:64].upper()
        meta = {"TransactionResult": "tesSUCCESS", "delivered_amount": fields["Amount"]}
        outcome = {"hash": digest, "ledger_index": self.ledger, "validated": True, "meta": meta}
        self.validated[digest] = fields | outcome
        return {"engine_result": "tesSUCCESS"}

    def tx(self, request):
        searched_all = self.ledger >= request.get("max_ledger", self.ledger + 1)
        missing = {"error": "txnNotFound", "searched_all": searched_all, "status": "error"}
        return self.validated.get(request["transaction"], missing)


@pytest.fixture(autouse=True)
def network(desk):
    desk.chain.add_network("net", family="xrpl", max_fee=1000)


@pytest.mark.parametrize(
    ("token", "amount", "sent"),
    [
        (None, 10, "10"),
        (f"USD.{ISSUER}", "2.5", {"currency": "USD", "issuer": ISSUER, "value": "2.5"}),
    ],
    ids=["drops", "token"],
)
def test_a_payment_with_a_tag_is_signed_and_confirmed(desk, token, amount, sent):
    desk.start(SIGNER, rpc=desk.serve(rippled := Rippled()).url)
    tag = {"DestinationTag": 7}
    desk.pay(SIGNER.address, destination=PAYEE, token=token, amount=amount, payload=tag)
    assert desk.finish() == "confirmed"
    paid = rippled.validated[desk.intent.hash]
    assert (paid["Amount"], paid["Destination"], paid["DestinationTag"]) == (sent, PAYEE, 7)


def test_a_fallback_on_a_test_network_proves_no_expiry(desk):
    """That network has the account, with the sequence unused past the payment's last ledger."""
    first, test_network = desk.serve(Rippled()), desk.serve(Rippled(network_id=1, ledger=500))
    desk.start(SIGNER, rpc=[first.url, test_network.url])
    desk.pay(SIGNER.address, destination=PAYEE, amount=10)
    desk.until(lambda: first.node.validated)
    first.fault = lambda method: "request"
    for _ in range(5):
        desk.work()
    assert (desk.intent.status, len(desk.intent.attempts)) == ("pending", 1)
    assert any("rpc[1] failed: it is on chain 1, not 0" in error for error in desk.errors)

    # A runner that starts during the outage is told which chain is right.
    desk.start(SIGNER, rpc=[first.url, test_network.url, desk.serve(first.node).url], identity=0)
    assert desk.finish() == "confirmed"
    assert len(first.node.validated) == 1 and set(test_network.calls) == {"server_info"}
