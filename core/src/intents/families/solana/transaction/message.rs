//! Splits a signed Solana transaction, legacy or of version 0, into its parts.

pub(super) type Pubkey = [u8; 32];

pub(super) struct SignedMessage<'a> {
    /// One for each signer, and the fee payer's is the first.
    pub signatures: &'a [[u8; 64]],
    pub fee_payer: &'a Pubkey,
    pub blockhash: &'a Pubkey,
    pub instructions: Vec<Instruction<'a>>,
}

pub(super) struct Instruction<'a> {
    pub program: &'a Pubkey,
    pub accounts: Vec<AccountKey<'a>>,
    pub data: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AccountKey<'a> {
    Static(&'a Pubkey),
    /// The index of an account that only a lookup table on the chain names.
    Lookup(u8),
}

/// Reads a compact-u16, which has seven bits in each byte. Two bytes are enough for anything that
/// fits in a packet.
fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    let mut next = || bytes.split_off_first().map(|byte| usize::from(*byte));
    match next()? {
        short @ ..0x80 => Some(short),
        low => Some(low & 0x7F | next()? << 7),
    }
}

fn take_list<'a, const SIZE: usize>(bytes: &mut &'a [u8]) -> Option<&'a [[u8; SIZE]]> {
    let count = take_length(bytes)?;
    Some(bytes.split_off(..count * SIZE)?.as_chunks().0)
}

pub(super) fn parse(mut bytes: &[u8]) -> Option<SignedMessage<'_>> {
    let signatures = take_list(&mut bytes)?;
    // The header has three bytes, after the prefix of a version 0 message.
    bytes = bytes.strip_prefix(&[0x80]).unwrap_or(bytes);
    let signers = usize::from(bytes.split_off(..3)?[0]);
    let keys: &[Pubkey] = take_list(&mut bytes)?;
    let blockhash = bytes.split_off(..32)?.first_chunk()?;
    let key = |index: &u8| keys.get(usize::from(*index));
    let account = |index: &u8| key(index).map_or(AccountKey::Lookup(*index), AccountKey::Static);
    let instructions = (0..take_length(&mut bytes)?).map(|_| {
        Some(Instruction {
            program: key(bytes.split_off_first()?)?,
            accounts: take_list::<1>(&mut bytes)?.as_flattened().iter().map(account).collect(),
            data: take_list::<1>(&mut bytes)?.as_flattened(),
        })
    });
    let (fee_payer, instructions) = (keys.first()?, instructions.collect::<Option<_>>()?);
    let complete = signers > 0 && signatures.len() == signers;
    complete.then_some(SignedMessage { signatures, fee_payer, blockhash, instructions })
}
