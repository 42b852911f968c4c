//! What a signer gives. The input's first line picks a case, and the rest is the bytes in hexadecimal.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::SigningHost;

/// Each case, with its family.
static CASES: LazyLock<Vec<(&str, Value)>> = LazyLock::new(|| {
    let files = [
        ("xrpl", include_str!("../../../rust/signed_bytes/xrpl.jsonl")),
        ("solana", include_str!("../../../rust/signed_bytes/solana.jsonl")),
        ("erc4337", include_str!("../../../rust/signed_bytes/erc4337.jsonl")),
    ];
    let cases = files.into_iter().flat_map(|(family, lines)| {
        lines.lines().flat_map(serde_json::from_str).map(move |case| (family, case))
    });
    cases.collect()
});

pub(super) fn samples() -> Vec<String> {
    let samples = CASES.iter().enumerate().filter_map(|(number, (family, case))| {
        let signed = case["signed"].as_str()?;
        let digits = match *family {
            "solana" => hex::encode(STANDARD.decode(signed).ok()?),
            _ => signed.trim_start_matches("0x").into(),
        };
        Some(format!("{number}\n{digits}"))
    });
    samples.collect()
}

/// The host panics if the core fails, rather than refusing the bytes or taking them.
pub(super) fn feed(text: &str) {
    let (number, digits) = text.split_once('\n').unwrap_or_default();
    let case = number.parse().ok().and_then(|number: usize| CASES.get(number));
    let Some(((family, case), bytes)) = case.zip(hex::decode(digits).ok()) else { return };
    let mut host = SigningHost::new(family, case);
    host.signed = match *family {
        "solana" => STANDARD.encode(bytes).into(),
        "erc4337" => format!("0x{digits}").into(),
        _ => digits.into(),
    };
    host.run(None);
}
