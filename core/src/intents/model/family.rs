//! The families of chains that a network can belong to.

use crate::wire::string_enum;

string_enum! {
    /// Whose rules a network follows.
    pub enum ChainFamily {
        /// Transactions from an account with a key: of type 2 (EIP-1559), or else legacy ones.
        Evm,
        /// User operations of a smart account, through a bundler.
        Erc4337,
        /// Solana transactions with a recent blockhash.
        Solana,
        /// XRP Ledger transactions with a sequence and a last ledger.
        Xrpl,
    }
}

impl ChainFamily {
    pub(crate) fn is_evm(self) -> bool {
        matches!(self, Self::Evm | Self::Erc4337)
    }
}

string_enum! {
    /// The release of an ERC-4337 entry point, which decides how an operation is hashed.
    pub enum EntryPointVersion {
        /// Version 0.6.
        #[serde(rename = "v0.6")]
        V6,
        /// Version 0.7.
        #[serde(rename = "v0.7")]
        V7,
        /// Version 0.8.
        #[serde(rename = "v0.8")]
        V8,
    }
}
