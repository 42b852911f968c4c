//! What geth, Besu, Nethermind, Erigon, OpenEthereum, Alto and hardhat answer to a broadcast.

use holdbook::chain::ChainFamily::{Erc4337, Evm};
use holdbook::chain::{ClassifySendError, SendErrorKind, classify_send_error};
use serde_json::json;

use crate::desk::Desk;

const MESSAGES: &[(SendErrorKind, &[&str])] = &[
    (
        SendErrorKind::Known,
        &[
            "already known",
            "Known transaction",
            "AlreadyKnown",
            "existing txn with same hash",
            "Transaction with the same hash was already imported.",
            "Already known",
        ],
    ),
    (
        SendErrorKind::NonceUsed,
        &[
            "nonce too low: next nonce 43, tx nonce 42",
            "Nonce too low",
            "OldNonce, Current nonce: 43, nonce of rejected tx: 42",
            "Transaction nonce is too low. Try incrementing the nonce.",
        ],
    ),
    (
        SendErrorKind::RivalPooled,
        &[
            "replacement transaction underpriced",
            "Replacement transaction underpriced",
            "ReplacementNotAllowed",
            "INTERNAL_ERROR: could not replace existing tx",
            "Transaction gas price is too low. There is another transaction with same nonce in the queue.",
            "AA25 invalid account nonce: User operation already present in mempool, bump the gas price by minimum 10%",
        ],
    ),
    (
        SendErrorKind::Declined,
        &[
            "transaction gas price below minimum: gas tip cap 1, minimum needed 25000000000",
            "in-flight transaction limit reached for delegated accounts",
            "gapped-nonce tx from delegated accounts",
            "account limit exceeded: pooled 16 txs",
            "address already reserved",
            "future transaction tries to replace pending",
            "Transaction nonce is too distant from current sender nonce",
            "An invalid transaction with a lower nonce exists",
            "Gas price below current base fee",
            "Sender account not authorized to send transactions",
            "transaction up-front cost 0x9 exceeds transaction sender account balance 0x0",
            "PendingTxsOfOtherType",
            "NonceGap, Future nonce. Expected nonce: 62",
            "FeeTooLowToCompete",
            "nonce too far in future",
            "delegation nonce gap",
            "fee too low",
            "underpriced",
            "pending sub-pool is full",
            "spammer",
            "There are too many transactions in the queue. Your transaction was dropped due to limit.",
            "Transaction gas price is too low. It does not satisfy your node's minimal gas price (minimal: 9, got: 1).",
            "Insufficient funds. The account you tried to send transaction from does not have enough funds.",
            "UserOperation failed validation with reason: AA25 invalid account nonce",
            "UserOperation expires too soon, validUntil=1, now=2",
            "paymaster 0x01 is throttled by the pimlico",
            "paymaster 0x01 does not have enough unstake delay to use pimlico",
            "Transaction gasPrice (1) is too low for the next block, which has a baseFeePerGas of 7",
        ],
    ),
    (
        SendErrorKind::Invalid,
        &[
            "exceeds block gas limit",
            "transaction type not supported: type 2 rejected, pool not yet in London",
            "oversized data: transaction size 9, limit 8",
            "Invalid transaction type",
            "Intrinsic gas exceeds gas limit",
            "Transaction gas limit exceeds block gas limit",
            "Transaction fee cap exceeded",
            "ChainId is required",
            "GasLimitExceeded, Gas limit: 1, gas limit of rejected tx: 2",
            "InvalidTxChainId: Expected 1, got 2.",
            "unsupported transaction type",
            "sender not an eoa",
            "IntrinsicGas",
            "fork supporting this transaction type is not activated yet",
            "initcode too large",
            "Transaction gas is too low. There is not enough gas to cover minimal cost of the transaction (minimal: 9, got: 1).",
            "Transaction cost exceeds current gas limit. Limit: 1, got: 2.",
            "UserOperation reverted during simulation with reason: AA24 signature error",
            "UserOperation reverted with reason: AA15 initCode must create sender",
            "UserOperation reverted with reason: AA41 too little verificationGas",
            "UserOperation reverted with reason: AA93 invalid paymasterAndData",
            "UserOperation reverted with reason: AA94 gas values overflow",
            "verificationGasLimit must be at least 10000",
            "preVerificationGas is not enough, required: 2, got: 1",
            "User operation gas limits exceed the max gas per userOp: 2 > 1",
        ],
    ),
    (
        SendErrorKind::Unknown,
        &[
            "unknown transaction",
            "Timeout expired",
            "Internal error",
            "Initial sync is still in progress",
            "node is syncing",
            "Transaction pool not enabled. (Either txpool explicitly disabled, or node not yet in sync).",
        ],
    ),
];

#[test]
fn each_clients_errors_are_classified() {
    for (kind, messages) in MESSAGES {
        for message in *messages {
            let found = classify_send_error(ClassifySendError::new(*message)).unwrap().kind;
            assert_eq!(found, *kind, "{message}");
        }
    }
}

#[test]
fn a_fee_that_a_refusal_names_is_offered_next() {
    for (family, refusal, fees) in [
        (Evm, "transaction underpriced: gas tip cap 100, minimum needed 900", ["1000", "900"]),
        (Evm, "transaction underpriced: tip needed 900, tip permitted 100", ["1000", "900"]),
        (
            Evm,
            "FeeTooLow, EffectivePriorityFeePerGas too low 100 < 900, BaseFee: 7",
            ["1000", "900"],
        ),
        (Evm, "Transaction gas price is too low. (minimal: 900, got: 200)", ["1000", "900"]),
        (Erc4337, "maxPriorityFeePerGas must be at least 900 (current: 100)", ["1000", "900"]),
        (Erc4337, "maxFeePerGas must be at least 900 (current maxFeePerGas: 200)", ["900", "100"]),
    ] {
        let mut desk = Desk::new(family, 0);
        let (id, error) = (desk.transfer(), json!({"error": {"message": refusal}}));
        desk.work_with(|method, _| method.starts_with("eth_send").then(|| error.clone()));
        desk.work();
        let next = &desk.intent(&id)["attempts"][0]["candidates"][1];
        assert_eq!([&next["maxFee"], &next["tip"]], fees, "{refusal}");
    }
}
