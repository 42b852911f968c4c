//! Whether an operation's `callData` makes the call that was asked, once.
//!
//! Each kind of account has its own encoding. The well-known ones are decoded, and any other is
//! searched for the call's address, value and data, which all of them carry as they are.

use ethnum::U256;

use crate::intents::model::{EvmCall, unhex};

/// `execute(address,uint256,bytes)` of most accounts, and Biconomy's `execute_ncC`.
const EXECUTE: [u32; 2] = [0xb61d_27f6, 0x0000_189a];
/// The same with a fourth argument that chooses a call or a delegatecall: `execute` of Kernel 2,
/// and Safe's `executeUserOp` and `executeUserOpWithErrorString`.
const EXECUTE_WITH_OPERATION: [u32; 3] = [0x5194_5447, 0x7bb3_7428, 0x541d_63c8];
/// ERC-7579's `execute(bytes32 mode, bytes execution)`.
const EXECUTE_WITH_MODE: u32 = 0xe9ae_5c53;
/// `executeBatch((address,uint256,bytes)[])`.
const BATCH_OF_TUPLES: u32 = 0x34fc_d5be;
/// `executeBatch(address[],uint256[],bytes[])`, and Biconomy's `executeBatch_y6U`.
const BATCH_OF_ARRAYS: [u32; 2] = [0x47e1_da2a, 0x0000_4680];
/// `executeBatch(address[],bytes[])`.
const BATCH_WITHOUT_VALUES: u32 = 0x18df_b3c7;
/// The entry point's `executeUserOp`, which an account's own call data follows.
const EXECUTE_USER_OP: [u8; 4] = 0x8dd7_712f_u32.to_be_bytes();
const MULTI_SEND: [u8; 4] = 0x8d80_ff0a_u32.to_be_bytes();
/// Safe's own `MultiSend` and `MultiSendCallOnly`, from versions 1.1.1 to 1.5.0 of the package
/// `@safe-global/safe-deployments`. Any other contract could do anything as the account.
const MULTI_SEND_CONTRACTS: [&str; 13] = [
    "8d29be29923b68abfdd21e541b9374737b49cdad",
    "a238cbeb142c10ef7ad8442c6d1f9e89e07e7761",
    "998739bfdaadde7c933b942a68053933098f9eda",
    "0dfcccb95225ffb03c6fbb2559b530c2b7c8a912",
    "40a2accbd92bca938b02010e17a5b8929b49130d",
    "a1dabef33b3b82c7814b6d82a79e50f4ac44102b",
    "f220d3b4dfb23c4ade8c88e526c1353abacbc38f",
    "38869bf66a61cf6bdb996a6ae40d5853fd43b526",
    "309d0b190fecca8e1d5d8309a16f7e3cb133e885",
    "9641d764fc13c8b624c04430c7356c1c7c8102e2",
    "0408ef011960d02349d50286d20531229bcef773",
    "218543288004cd07832472d464648173c77d7eb7",
    "a83c336b20401af773b6219ba5027174338d1836",
];
const APPROVE: [u8; 4] = 0x095e_a7b3_u32.to_be_bytes();

#[derive(PartialEq)]
struct Call<'a> {
    to: &'a [u8],
    value: U256,
    data: &'a [u8],
}

enum Decoded<'a> {
    /// Plain calls, which all succeed or all revert.
    Calls(Vec<Call<'a>>),
    /// A known function that is malformed, runs foreign code as the account, or ignores a failure.
    Unsafe,
    UnknownEncoding,
}

/// A batch may hold token approvals beside the call, as a paymaster needs, and nothing else.
pub(super) fn makes_call_once(call_data: &[u8], call: &EvmCall, account: &str) -> bool {
    let to = call.to.as_deref().and_then(unhex).unwrap_or_default();
    let data = unhex(&call.data).unwrap_or_default();
    let asked = Call { to: &to, value: call.value.whole().unwrap_or_default(), data: &data };
    // An account can be asked to call itself without any wrapping.
    if call.to.as_deref() == Some(account) && asked.value == 0 && call_data == data {
        return !call_data.is_empty();
    }
    match decode(call_data) {
        Decoded::Calls(calls) => {
            let (same, others): (Vec<_>, Vec<_>) = calls.iter().partition(|call| **call == asked);
            same.len() == 1
                && others.iter().all(|call| call.value == 0 && call.data.starts_with(&APPROVE))
        }
        Decoded::Unsafe => false,
        Decoded::UnknownEncoding => appears_once(call_data, &asked),
    }
}

fn appears_once(call_data: &[u8], call: &Call) -> bool {
    let count = |part: &[u8]| call_data.windows(part.len().max(1)).filter(|it| *it == part).count();
    let digits = &call.value.to_be_bytes()[call.value.leading_zeros() as usize / 8..];
    // An approval may repeat the address, and data shorter than a selector can appear by chance.
    let distinctive = if call.data.len() < 4 { call.to } else { call.data };
    count(distinctive) == 1
        && [call.to, digits, call.data].iter().all(|part| part.is_empty() || count(part) > 0)
}

fn decode(call_data: &[u8]) -> Decoded<'_> {
    let call_data = call_data.strip_prefix(&EXECUTE_USER_OP).unwrap_or(call_data);
    let Some((selector, arguments)) = call_data.split_first_chunk() else {
        return Decoded::UnknownEncoding;
    };
    let arguments = AbiTuple(arguments);
    let calls = match u32::from_be_bytes(*selector) {
        selector if EXECUTE.contains(&selector) => arguments.call().map(|call| vec![call]),
        selector if EXECUTE_WITH_OPERATION.contains(&selector) => calls_with_operation(arguments),
        EXECUTE_WITH_MODE => calls_with_mode(arguments),
        BATCH_OF_TUPLES => calls_from_tuples(arguments),
        selector if BATCH_OF_ARRAYS.contains(&selector) => calls_from_arrays(arguments, Some(1), 2),
        BATCH_WITHOUT_VALUES => calls_from_arrays(arguments, None, 1),
        _ => return Decoded::UnknownEncoding,
    };
    calls.map_or(Decoded::Unsafe, Decoded::Calls)
}

/// Operation 1 is a delegatecall, which is safe only as Safe's way to batch.
fn calls_with_operation(arguments: AbiTuple<'_>) -> Option<Vec<Call<'_>>> {
    let call = arguments.call()?;
    match arguments.size(3)? {
        0 => Some(vec![call]),
        1 if MULTI_SEND_CONTRACTS.contains(&hex::encode(call.to).as_str()) => {
            calls_from_multi_send(AbiTuple(call.data.strip_prefix(&MULTI_SEND)?).bytes(0)?)
        }
        _ => None,
    }
}

/// Each call is packed as its operation, address, value, length of data, and data.
fn calls_from_multi_send(mut packed: &[u8]) -> Option<Vec<Call<'_>>> {
    let mut calls = Vec::new();
    while !packed.is_empty() {
        let to = packed.split_off(..21)?.strip_prefix(&[0])?;
        let words = AbiTuple(packed.split_off(..64)?);
        calls.push(Call { to, value: words.word(0)?, data: packed.split_off(..words.size(1)?)? });
    }
    Some(calls)
}

/// The mode begins with the call type, single or batch, and the exec type, of which only 0 reverts
/// when a call fails.
fn calls_with_mode(arguments: AbiTuple<'_>) -> Option<Vec<Call<'_>>> {
    let execution = arguments.bytes(1)?;
    match arguments.0 {
        [0, 0, ..] => {
            let (to, rest) = execution.split_at_checked(20)?;
            let (value, data) = rest.split_first_chunk()?;
            Some(vec![Call { to, value: U256::from_be_bytes(*value), data }])
        }
        [1, 0, ..] => calls_from_tuples(AbiTuple(execution)),
        _ => None,
    }
}

fn calls_from_tuples(arguments: AbiTuple<'_>) -> Option<Vec<Call<'_>>> {
    let (count, tuples) = arguments.array(0)?;
    (0..count).map(|index| tuples.tail(index)?.call()).collect()
}

/// The addresses are the first argument. An empty array of values means that no call has one.
fn calls_from_arrays(
    arguments: AbiTuple<'_>,
    values_at: Option<usize>,
    data_at: usize,
) -> Option<Vec<Call<'_>>> {
    let ((count, addresses), (data_count, data)) = (arguments.array(0)?, arguments.array(data_at)?);
    let (value_count, values) = values_at.map_or(Some((0, arguments)), |at| arguments.array(at))?;
    if data_count != count || ![0, count].contains(&value_count) {
        return None;
    }
    let call = |index| {
        let value = if value_count == 0 { U256::ZERO } else { values.word(index)? };
        Some(Call { to: addresses.address(index)?, value, data: data.bytes(index)? })
    };
    (0..count).map(call).collect()
}

/// ABI-encoded members, which are read by their index.
#[derive(Clone, Copy)]
struct AbiTuple<'a>(&'a [u8]);

impl<'a> AbiTuple<'a> {
    fn head(self, index: usize) -> Option<&'a [u8; 32]> {
        self.0.as_chunks().0.get(index)
    }

    fn word(self, index: usize) -> Option<U256> {
        self.head(index).copied().map(U256::from_be_bytes)
    }

    fn size(self, index: usize) -> Option<usize> {
        self.word(index)?.try_into().ok()
    }

    fn address(self, index: usize) -> Option<&'a [u8]> {
        Some(&self.head(index)?[12..])
    }

    /// The encoding of a dynamic member, whose head is its offset.
    fn tail(self, index: usize) -> Option<Self> {
        self.0.get(self.size(index)?..).map(Self)
    }

    /// The length of an array, and its items.
    fn array(self, index: usize) -> Option<(usize, Self)> {
        let tail = self.tail(index)?;
        Some((tail.size(0)?, Self(tail.0.get(32..)?)))
    }

    fn bytes(self, index: usize) -> Option<&'a [u8]> {
        let (length, content) = self.array(index)?;
        content.0.get(..length)
    }

    fn call(self) -> Option<Call<'a>> {
        Some(Call { to: self.address(0)?, value: self.word(1)?, data: self.bytes(2)? })
    }
}
