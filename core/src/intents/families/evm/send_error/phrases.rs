//! The words in which each client refuses a transaction or a user operation.
//!
//! They are from geth's `core/txpool`, Besu's `RpcErrorType`, Nethermind's `AcceptTxResult`,
//! Erigon's `DiscardReason`, OpenEthereum's `transaction_message` and Alto's mempool. A phrase that
//! several clients share stands under the first. An error about the node itself, such as that it is
//! syncing, is left out.

use crate::intents::model::Fees;

/// Why a node did not take the bytes as new.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    Known,
    NonceUsed,
    Rival,
    FeeTooLow,
    PoolFull,
    CannotPay,
    /// Any other cause that may pass, such as a nonce ahead of its turn.
    NotNow,
    WrongType,
    GasTooLow,
    Invalid,
}

/// The first match wins, because a message for a rival also says that the fee is too low.
const PHRASES: &[(Refusal, &[&str])] = &[
    (
        Refusal::Rival,
        &[
            // geth
            "replacement transaction underpriced",
            "replacement underpriced",
            // Nethermind
            "ownnoncealreadyused",
            "replacementnotallowed",
            // Erigon
            "could not replace existing tx",
            "replaced by transaction with higher tip",
            "can't replace blob-txn",
            // OpenEthereum
            "another transaction with same nonce",
            // Alto
            "already present in mempool",
            "bump the gas price",
        ],
    ),
    (
        Refusal::Known,
        &[
            // geth
            "already known",
            "known transaction",
            // Nethermind
            "alreadyknown",
            // Erigon
            "existing txn with same hash",
            "existing tx with same hash",
            // OpenEthereum
            "same hash was already imported",
            // anvil and others
            "transaction already imported",
            "already in mempool",
        ],
    ),
    (
        Refusal::NonceUsed,
        &[
            // geth
            "nonce too low",
            // Nethermind
            "oldnonce",
            // OpenEthereum
            "nonce is too low",
        ],
    ),
    (
        Refusal::CannotPay,
        &[
            // geth
            "insufficient funds",
            // Besu
            "upfront cost exceeds account balance",
            "transaction up-front cost",
            // Nethermind
            "insufficientfunds",
            // hardhat
            "doesn't have enough funds",
            // The entry point
            "aa21 didn't pay prefund",
            "aa31 paymaster deposit too low",
        ],
    ),
    (
        Refusal::FeeTooLow,
        &[
            // geth and Erigon
            "underpriced",
            "max fee per gas less than block base fee",
            "gas price below",
            "fee too low",
            // Nethermind
            "feetoolow",
            "miner premium is negative",
            // OpenEthereum
            "gas price is too low",
            // hardhat
            "is too low for the next block",
            // Alto
            "maxfeepergas must be at least",
            "maxpriorityfeepergas must be at least",
        ],
    ),
    (
        Refusal::PoolFull,
        &[
            // geth and Erigon
            "txpool is full",
            "sub-pool is full",
            // OpenEthereum
            "too many transactions in the queue",
        ],
    ),
    (
        Refusal::WrongType,
        &[
            // geth
            "transaction type not supported",
            // Besu
            "invalid transaction type",
            // Nethermind
            "invalidtxtype",
            "notsupportedtxtype",
            "unsupported transaction type",
            // Erigon
            "transaction type is not activated",
            // Alto
            "must equal maxfeepergas",
        ],
    ),
    (
        Refusal::GasTooLow,
        &[
            // geth
            "intrinsic gas too low",
            "floor data gas",
            // Besu
            "intrinsic gas exceeds gas limit",
            // Nethermind
            "gas below floor data cost",
            // Erigon
            "intrinsicgas",
            // OpenEthereum
            "transaction gas is too low",
            // hardhat
            "transaction requires at least",
            // Alto and the entry point
            "preverificationgas is not enough",
            "verificationgaslimit must be at least",
            "aa41 too little verificationgas",
            "over verificationgaslimit",
            "over paymasterverificationgaslimit",
        ],
    ),
    (
        Refusal::NotNow,
        &[
            // geth
            "nonce too high",
            "account limit exceeded",
            "address already reserved",
            "authority already reserved",
            "future transaction tries to replace pending",
            "in-flight transaction limit reached",
            "gapped-nonce tx",
            // Besu
            "nonce is too distant",
            "invalid transaction with a lower nonce",
            "sender account not authorized",
            "plugin has marked the transaction",
            // Nethermind
            "noncegap",
            "nonce gap",
            "noncetoofarinfuture",
            "nonce too far in future",
            "pendingtxsofconflictingtype",
            "pendingtxsofothertype",
            "pending transaction type conflict",
            "delegation authority has pending",
            // Erigon
            "spammer",
            // OpenEthereum
            "is banned in local queue",
            "transaction is not permitted",
            // Alto and the entry point. AA25 is given for a used nonce and for one that is too high.
            "aa25 invalid account nonce",
            "aa10 sender already constructed",
            "aa22 expired or not due",
            "aa32 paymaster expired or not due",
            "aa33 reverted",
            "is throttled by",
            "is banned from using",
            "have enough stake",
            "have enough unstake delay",
            "is unstaked",
            "another useroperation currently in mempool",
            "operation is not valid yet",
            "expires too soon",
        ],
    ),
    (
        Refusal::Invalid,
        &[
            // geth
            "invalid sender",
            "invalid chain id",
            "exceeds block gas limit",
            "gas limit too high",
            "oversized data",
            "negative value",
            "max initcode size exceeded",
            "max priority fee per gas higher than",
            "exceeds the configured cap",
            "only replay-protected",
            "sender not an eoa",
            // Besu
            "wrong chainid",
            "chainid not supported",
            "chainid is required",
            "invalid signature",
            "gas limit cap exceeded",
            "fee cap exceeded",
            "max priority fee per gas exceeds",
            // Nethermind
            "gaslimitexceeded",
            "gas limit reached",
            "txgaslimitcapexceeded",
            "invalidtxchainid",
            "invalidtxsignature",
            "failedtoresolvesender",
            "failed to recover sender",
            "senderiscontract",
            "int256overflow",
            "transaction cost overflow",
            "maxtxsizeexceeded",
            "transaction too large",
            "transaction invalid",
            // Erigon
            "gas limit is too high",
            "initcode too large",
            "rlptoolong",
            "gasuintoverflow",
            // OpenEthereum
            "exceeds current gas limit",
            "supplied gas is beyond limit",
            "transaction is too big",
            "invalid rlp",
            // Alto and the entry point
            "aa13 initcode failed",
            "aa14 initcode must return sender",
            "aa15 initcode must create sender",
            "aa20 account not deployed",
            "aa23 reverted",
            "aa24 signature error",
            "aa30 paymaster not deployed",
            "aa34 signature error",
            "aa93 invalid paymasteranddata",
            "aa94 gas values overflow",
            "invalid userop signature",
            "invalid userop paymasterdata",
            "invalid useroperation signature",
            "gas limits exceed the max gas",
            "supported entrypoints",
        ],
    ),
];

impl Refusal {
    pub(super) fn read(message: &str) -> Option<Self> {
        let message = message.to_ascii_lowercase();
        // A phrase must start a word, or "unknown transaction" would count as known.
        let has = |phrase: &&str| {
            let mut places = message.match_indices(*phrase);
            places.any(|(at, _)| !message[..at].ends_with(char::is_alphabetic))
        };
        PHRASES.iter().find(|(_, phrases)| phrases.iter().any(has)).map(|(refusal, _)| *refusal)
    }
}

/// The fees that a refusal for too low a fee asks for, with zero for any that it does not name.
pub(super) fn stated_minimum(message: &str) -> Fees {
    let message = message.to_ascii_lowercase();
    let after = |words: &[&str]| {
        let rest =
            words.iter().try_fold(&*message, |rest, words| Some(rest.split_once(words)?.1))?;
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|wei: &i64| *wei < 1 << 53)
    };
    let tip = after(&["gas tip cap", "minimum needed "])
        .or(after(&["tip needed "]))
        .or(after(&["maxpriorityfeepergas must be at least "]))
        .or(after(&["effectivepriorityfeepergas too low", "< "]))
        .or(after(&["(minimal: "]));
    let max = after(&["maxfeepergas must be at least "]);
    Fees::new(max.unwrap_or_default(), tip.unwrap_or_default())
}
