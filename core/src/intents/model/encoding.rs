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
        if family == ChainFamily::Xrpl && text.starts_with(['X', 'T']) {
            let XAddress { account, tag } = XAddress::parse(text)?;
            Invalid::ensure(tag.is_none(), "has a tag, which only a destination can have")?;
            return Ok(classic_address(&account));
        }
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
                let valid = xrpl_decode(text).is_some_and(|it| it.len() == 21 && it[0] == 0);
                Invalid::ensure(valid, "must be a classic XRPL address, with its checksum")?;
            }
        }
        Ok(self.normalized())
    }

    /// Like [`Self::address`], but an X-address may have a tag, which is given too.
    pub(crate) fn destination(
        &self,
        family: ChainFamily,
    ) -> Result<(String, Option<u32>), Invalid> {
        match XAddress::parse(&self.0) {
            Ok(XAddress { account, tag }) if family == ChainFamily::Xrpl => {
                Ok((classic_address(&account), tag))
            }
            _ => Ok((self.address(family)?, None)),
        }
    }
}

/// An XRPL account and a tag in one text.
pub(crate) struct XAddress {
    pub account: [u8; 20],
    pub tag: Option<u32>,
}

impl XAddress {
    /// Its bytes are a prefix for the main network or a test one, the account, whether there is a
    /// tag, and the tag in 64 bits.
    pub(crate) fn parse(text: &str) -> Result<Self, Invalid> {
        let read = || {
            let bytes = xrpl_decode(text)?;
            let ([0x05, 0x44] | [0x04, 0x93], rest) = bytes.split_first_chunk()? else {
                return None;
            };
            let (account, tag) = match rest.split_first_chunk()? {
                (account, [0, 0, 0, 0, 0, 0, 0, 0, 0]) => (account, None),
                (account, &[1, a, b, c, d, 0, 0, 0, 0]) => {
                    (account, Some(u32::from_le_bytes([a, b, c, d])))
                }
                _ => return None,
            };
            Some(Self { account: *account, tag })
        };
        read().ok_or_else(|| Invalid::new("must be an X-address, with its checksum"))
    }
}

fn xrpl_checksum(bytes: &[u8]) -> Vec<u8> {
    Sha256::digest(Sha256::digest(bytes))[..4].into()
}

/// The bytes of an XRPL address before its checksum, if that is right.
fn xrpl_decode(text: &str) -> Option<Vec<u8>> {
    // Decoding base58 takes quadratic time.
    let text = Some(text).filter(|text| text.len() < 50)?;
    let mut bytes = bs58::decode(text).with_alphabet(bs58::Alphabet::RIPPLE).into_vec().ok()?;
    let checksum = bytes.split_off(bytes.len().checked_sub(4)?);
    (xrpl_checksum(&bytes) == checksum).then_some(bytes)
}

fn classic_address(account: &[u8; 20]) -> String {
    let mut bytes = [&[0], &account[..]].concat();
    bytes.extend(xrpl_checksum(&bytes));
    bs58::encode(bytes).with_alphabet(bs58::Alphabet::RIPPLE).into_string()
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
