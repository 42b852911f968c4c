//! Encodes what the core asks to have signed. Only the EVM signatures are real.

use holdbook::chain::ChainFamily;
use k256::ecdsa::SigningKey;
use serde_json::Value;
use sha3::{Digest, Keccak256};

use super::blocks::{Terms, Transaction};

/// Solana's, for a transaction that can land up to the height `last`.
pub fn blockhash(last: usize) -> Vec<u8> {
    [&[0; 24][..], &(last as u64).to_be_bytes()].concat()
}

pub fn quantity(json: &Value) -> usize {
    usize::from_str_radix(&json.as_str().unwrap()[2..], 16).unwrap()
}

/// RLP, on hexadecimal digits. `offset` is 0x80 for bytes and 0xc0 for a list.
fn rlp(digits: &str, offset: usize) -> String {
    match digits.len() / 2 {
        1 if digits < "80" => digits.into(),
        length @ ..56 => format!("{:02x}{digits}", offset + length),
        length @ ..256 => format!("{:02x}{length:02x}{digits}", offset + 56),
        length => format!("{:02x}{length:04x}{digits}", offset + 57),
    }
}

pub fn evm(unsigned: &Value) -> String {
    let number = |digits: &str| match digits {
        "0" => rlp("", 0x80),
        _ => rlp(&format!("{}{digits}", "0".repeat(digits.len() % 2)).to_lowercase(), 0x80),
    };
    let encode = |names: &str| -> String {
        names.split(' ').map(|name| number(&unsigned[name].as_str().unwrap()[2..])).collect()
    };
    // EIP-155 puts a legacy transaction's chain id in what is signed, and then in its parity.
    let (kind, fields, extra, even) = if unsigned["type"].is_null() {
        let even = 35 + 2 * quantity(&unsigned["chainId"]);
        ("", encode("nonce gasPrice gas to value data"), encode("chainId") + "8080", even)
    } else {
        let names = "chainId nonce maxPriorityFeePerGas maxFeePerGas gas to value data";
        ("02", encode(names) + "c0", String::new(), 0)
    };
    let signed = format!("{kind}{}", rlp(&format!("{fields}{extra}"), 0xc0));
    let key = SigningKey::from_slice(&[&[0_u8; 31][..], &[1]].concat()).unwrap();
    let (signature, parity) =
        key.sign_prehash_recoverable(&Keccak256::digest(hex::decode(signed).unwrap())).unwrap();
    let v = number(&format!("{:x}", even + usize::from(parity.to_byte())));
    let (r, s) = signature.split_bytes();
    let scalars = [r, s].map(|it| rlp(hex::encode(it).trim_start_matches("00"), 0x80)).concat();
    format!("0x{kind}{}", rlp(&format!("{fields}{v}{scalars}"), 0xc0))
}

fn base64(bytes: &[u8]) -> String {
    let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let letters = bytes.chunks(3).flat_map(|chunk| {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*chunk.get(at).unwrap_or(&0)));
        [18, 12, 6, 0].map(|shift| char::from(alphabet[bits >> shift & 63]))
    });
    letters.collect()
}

/// A transfer of SOL by the system program, and the memo.
fn solana_message(unsigned: &Value, blockhash: &[u8]) -> Vec<u8> {
    let (movement, memo) = (&unsigned["movements"][0], unsigned["memo"].as_str().unwrap());
    let keys = [
        unsigned["feePayer"].as_str().unwrap(),
        movement["destination"].as_str().unwrap(),
        "11111111111111111111111111111111",
        "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr",
    ];
    let keys = keys.map(|key| bs58::decode(key).into_vec().unwrap()).concat();
    let lamports: u64 = movement["amount"].as_str().unwrap().parse().unwrap();
    let transfer = [&[2, 2, 0, 1, 12, 2, 0, 0, 0][..], &lamports.to_le_bytes()].concat();
    let memo = [&[3, 0, memo.len() as u8], memo.as_bytes()].concat();
    [&[1, 0, 2, 4], &keys[..], blockhash, &[2], &transfer, &memo].concat()
}

fn xrpl_account(address: &Value) -> String {
    let bytes = bs58::decode(address.as_str().unwrap()).with_alphabet(bs58::Alphabet::RIPPLE);
    hex::encode_upper(&bytes.into_vec().unwrap()[1..21])
}

/// A Solana or XRPL transaction can land only in the block after the one that it was made at.
pub fn sign(family: ChainFamily, unsigned: &Value) -> Transaction {
    match family {
        ChainFamily::Solana => {
            let blockhash = bs58::decode(unsigned["recentBlockhash"].as_str().unwrap());
            let blockhash = blockhash.into_vec().unwrap();
            let last = u64::from_be_bytes(blockhash[24..].try_into().unwrap()) as usize;
            let memo = unsigned["memo"].as_str().unwrap();
            let signature = format!("{memo}{last:>width$}", width = 64 - memo.len());
            let parts = [&[1], signature.as_bytes(), &solana_message(unsigned, &blockhash)];
            Transaction { raw: base64(&parts.concat()), nonce: None, last, pays: true, terms: None }
        }
        ChainFamily::Xrpl => {
            let [nonce, last] = ["Sequence", "LastLedgerSequence"]
                .map(|name| unsigned[name].as_u64().unwrap() as usize);
            let fee: u64 = unsigned["Fee"].as_str().unwrap().parse().unwrap();
            let pays = unsigned["TransactionType"] == "Payment";
            let kind = if pays { 0 } else { 3 };
            let (mut amount, mut destination) = (String::new(), String::new());
            if pays {
                let drops: u64 = unsigned["Amount"].as_str().unwrap().parse().unwrap();
                amount = format!("614{drops:015X}");
                destination = format!("8314{}", xrpl_account(&unsigned["Destination"]));
            }
            let network = unsigned["NetworkID"].as_u64().map(|id| format!("21{id:08X}"));
            let (network, account) =
                (network.unwrap_or_default(), xrpl_account(&unsigned["Account"]));
            let slot = format!("12{kind:04X}{network}24{nonce:08X}201B{last:08X}");
            let raw = format!("{slot}{amount}684{fee:015X}73007401018114{account}{destination}");
            Transaction { raw, nonce: Some(nonce), last: last / 15, pays, terms: None }
        }
        _ => {
            let pays = unsigned["call"].is_object() || unsigned["data"].as_str() > Some("0x");
            let raw = if family == ChainFamily::Evm { evm(unsigned) } else { operation(unsigned) };
            let (nonce, terms) = (Some(quantity(&unsigned["nonce"])), Some(terms(unsigned)));
            Transaction { raw, nonce, last: usize::MAX, pays, terms }
        }
    }
}

fn terms(unsigned: &Value) -> Terms {
    let fee = |name: &str| quantity(unsigned.get("gasPrice").unwrap_or(&unsigned[name]));
    let (max_fee, tip) = (fee("maxFeePerGas"), fee("maxPriorityFeePerGas"));
    let gas = unsigned.get("gas").map(quantity);
    let legacy = if gas.is_some() { unsigned["type"].is_null() } else { max_fee == tip };
    Terms { legacy, gas, max_fee, tip }
}

fn operation(unsigned: &Value) -> String {
    let mut operation = unsigned.clone();
    let digits = |name: &str| unsigned["call"][name].as_str().map_or("", |text| &text[2..]);
    operation["callData"] = format!("0x{}{}", digits("to"), digits("data")).into();
    for name in ["callGasLimit", "verificationGasLimit", "preVerificationGas", "signature"] {
        operation[name] = "0x01".into();
    }
    operation.to_string()
}
