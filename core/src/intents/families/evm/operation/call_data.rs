//! Whether an operation's `callData` holds the call that was asked.
//!
//! Each kind of account has its own encoding, and may batch the call with others, such as a
//! paymaster's approval. All of them carry the call's address, value and data as they are.

use ethnum::U256;

use crate::intents::model::{EvmCall, unhex};

/// Functions whose arguments begin with an address, a value and data: `execute` of most accounts,
/// `execute` of Kernel 2, and Safe's `executeUserOp` and `executeUserOpWithErrorString`.
const EXECUTE: [u32; 4] = [0xb61d_27f6, 0x5194_5447, 0x7bb3_7428, 0x541d_63c8];
/// ERC-7579's `execute(bytes32 mode, bytes execution)`.
const EXECUTE_WITH_MODE: u32 = 0xe9ae_5c53;

pub(super) fn contains_call(call_data: &[u8], call: &EvmCall, account: &str) -> bool {
    let to = call.to.as_deref().and_then(unhex).unwrap_or_default();
    let value = call.value.whole().unwrap_or_default();
    let data = unhex(&call.data).unwrap_or_default();
    if let Some(single) = single_call(call_data).filter(|(target, ..)| *target == to) {
        return single == (&to, value, &data);
    }
    // An account can be asked to call itself without any wrapping.
    let direct = call.to.as_deref() == Some(account) && value == 0 && call_data == data;
    let digits = &value.to_be_bytes()[value.leading_zeros() as usize / 8..];
    let has = |part: &[u8]| part.is_empty() || call_data.windows(part.len()).any(|it| it == part);
    !call_data.is_empty() && (direct || (has(&to) && has(digits) && has(&data)))
}

/// The address, value and data, if `call_data` is one call in a well-known encoding.
fn single_call(call_data: &[u8]) -> Option<(&[u8], U256, &[u8])> {
    let (selector, arguments) = call_data.split_first_chunk()?;
    let word = |at: usize| Some(U256::from_be_bytes(*arguments.get(at..)?.first_chunk()?));
    let size = |at: usize| usize::try_from(word(at)?).ok();
    let bytes = |at: usize| {
        let (offset, length) = size(at).and_then(|offset| Some((offset, size(offset)?)))?;
        arguments.get(offset + 32..)?.get(..length)
    };
    match u32::from_be_bytes(*selector) {
        selector if EXECUTE.contains(&selector) => {
            Some((arguments.get(12..32)?, word(32)?, bytes(64)?))
        }
        EXECUTE_WITH_MODE if arguments.first() == Some(&0) => {
            let (to, rest) = bytes(32)?.split_at_checked(20)?;
            let (value, data) = rest.split_first_chunk()?;
            Some((to, U256::from_be_bytes(*value), data))
        }
        _ => None,
    }
}
