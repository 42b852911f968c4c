//! Addresses and bytes as the chains write them.

use serde_json::value::RawValue;
use sha2::Sha256;
use sha3::{Digest as _, Keccak256};

use super::family::ChainFamily;
use crate::wire::{Digest, Field, Invalid, inline_schema};

/// An address, a token or bytes, as its chain writes it. `0x` text is compared without case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChainText(String);

impl<T: Into<String>> From<T> for ChainText {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl ChainText {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    fn normalized(&self) -> String {
        if self.0.starts_with("0x") { self.0.to_ascii_lowercase() } else { self.0.clone() }
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>, Invalid> {
        unhex(&self.0).ok_or_else(|| Invalid::new("must be 0x and pairs of hexadecimal digits"))
    }

    /// The address in the canonical form that is stored. Its checksum is verified if it has one.
    pub(crate) fn address(&self, family: ChainFamily) -> Result<String, Invalid> {
        let text = &self.0;
        // Decoding base58 takes quadratic time.
        Invalid::ensure(text.len() <= 44, "is too long for an address")?;
        match family {
            ChainFamily::Evm | ChainFamily::Erc4337 => {
                let sized = unhex(text).is_some_and(|bytes| bytes.len() == 20);
                Invalid::ensure(sized, "must be 0x and 40 hexadecimal digits")?;
                let has = |case: fn(&u8) -> bool| text.as_bytes()[2..].iter().any(case);
                let mixed = has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
                let valid = !mixed || checksummed(&self.normalized()) == *text;
                Invalid::ensure(valid, "has a wrong checksum in its capitals")?;
            }
            ChainFamily::Solana => {
                let sized = bs58::decode(text).into_vec().is_ok_and(|bytes| bytes.len() == 32);
                Invalid::ensure(sized, "must be 32 bytes in base58")?;
            }
            ChainFamily::Xrpl => {
                let bytes = bs58::decode(text).with_alphabet(bs58::Alphabet::RIPPLE).into_vec();
                let valid = bytes.is_ok_and(|bytes| {
                    bytes.len() == 25
                        && bytes[0] == 0
                        && Sha256::digest(Sha256::digest(&bytes[..21]))[..4] == bytes[21..]
                });
                Invalid::ensure(valid, "must be a classic XRPL address, with its checksum")?;
            }
        }
        Ok(self.normalized())
    }
}

impl Field for ChainText {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        String::read(json).map(Self)
    }

    fn check(&self) -> Result<(), Invalid> {
        Invalid::ensure(self.0.len() <= 4 << 20, "must be at most 4 MiB long")
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(self.normalized().as_bytes());
    }
}

inline_schema!(ChainText, { "type": "string" });

pub(crate) fn unhex(text: &str) -> Option<Vec<u8>> {
    hex::decode(text.strip_prefix("0x")?).ok()
}

pub(crate) fn to_hex(bytes: impl AsRef<[u8]>) -> String {
    format!("0x{}", hex::encode(bytes))
}

pub(crate) fn keccak(bytes: impl AsRef<[u8]>) -> [u8; 32] {
    Keccak256::digest(bytes).into()
}

/// Gives a lower-case EVM address the mixed-case checksum of EIP-55.
pub(crate) fn checksummed(address: &str) -> String {
    let digits = address.trim_start_matches("0x");
    let hash = hex::encode(keccak(digits));
    let cased = digits.chars().zip(hash.chars());
    let cased = cased.map(|(digit, by)| if by >= '8' { digit.to_ascii_uppercase() } else { digit });
    "0x".chars().chain(cased).collect()
}

/// An EVM address as the 64 hexadecimal digits of an ABI word.
pub(crate) fn padded(address: &str) -> String {
    format!("{:0>64}", address.trim_start_matches("0x"))
}

/// A number as Ethereum's JSON-RPC writes it: `0x` and hexadecimal digits without leading zeros.
pub(crate) fn hex_quantity(number: impl std::fmt::LowerHex) -> String {
    format!("{number:#x}")
}
