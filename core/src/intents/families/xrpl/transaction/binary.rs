//! Splits a transaction in XRPL's binary format into its fields.

use super::definitions::*;

/// rippled reads no deeper.
const MAX_DEPTH: usize = 10;

pub(super) struct BinaryField<'a> {
    pub id: FieldId,
    /// The value, without a length before it. Empty for an object or an array.
    pub bytes: &'a [u8],
    /// The members of an object, or the items of an array.
    pub children: Vec<BinaryField<'a>>,
}

pub(super) fn parse(mut bytes: &[u8]) -> Option<Vec<BinaryField<'_>>> {
    take_fields(&mut bytes, None, 0)
}

/// Takes fields up to the end marker of their `parent`'s type, or without one to the last byte.
fn take_fields<'a>(
    bytes: &mut &'a [u8],
    parent: Option<u8>,
    depth: usize,
) -> Option<Vec<BinaryField<'a>>> {
    let mut fields: Vec<BinaryField> = Vec::new();
    while parent.is_some() || !bytes.is_empty() {
        let id @ (kind, code) = take_id(bytes)?;
        if Some(kind) == parent && code == 1 {
            break;
        }
        // rippled would sort the fields, and know the transaction by another hash than ours.
        let sorted = parent == Some(ARRAY) || fields.last().is_none_or(|last| last.id < id);
        if !sorted || depth > MAX_DEPTH {
            return None;
        }
        fields.push(match kind {
            OBJECT | ARRAY => {
                BinaryField { id, bytes: &[], children: take_fields(bytes, Some(kind), depth + 1)? }
            }
            _ => BinaryField { id, bytes: take_value(bytes, kind)?, children: Vec::new() },
        });
    }
    Some(fields)
}

/// Reads a type code and a field code. Each takes half of the first byte, or a byte of its own if
/// it is 16 or more.
fn take_id(bytes: &mut &[u8]) -> Option<FieldId> {
    let header = *bytes.split_off_first()?;
    let mut code = |half: u8| match half {
        0 => bytes.split_off_first().copied().filter(|code| *code >= 16),
        _ => Some(half),
    };
    Some((code(header >> 4)?, code(header & 15)?))
}

fn take_value<'a>(bytes: &mut &'a [u8], kind: u8) -> Option<&'a [u8]> {
    let size = match kind {
        UINT8 => 1,
        UINT16 => 2,
        UINT32 | INT32 => 4,
        UINT64 => 8,
        NUMBER => 12,
        HASH128 => 16,
        HASH160 | CURRENCY => 20,
        HASH192 => 24,
        HASH256 => 32,
        BLOB | ACCOUNT | HASHES => take_length(bytes)?,
        AMOUNT => match *bytes.first()? {
            0x80.. => 48,
            flags if flags & 0x20 != 0 => 33,
            _ => 8,
        },
        PATHS => paths_size(bytes)?,
        ISSUE => issue_size(bytes)?,
        // A bridge has two sides, each a length-prefixed account and an issue.
        BRIDGE => (0..2).try_fold(0, |at, _| Some(at + 21 + issue_size(bytes.get(at + 21..)?)?))?,
        _ => return None,
    };
    bytes.split_off(..size)
}

fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    let mut next = || bytes.split_off_first().map(|byte| usize::from(*byte));
    match next()? {
        short @ ..=192 => Some(short),
        high @ 193..=240 => Some(193 + (high - 193) * 256 + next()?),
        high => Some(12_481 + (high - 241) * 65_536 + next()? * 256 + next()?),
    }
}

/// A step is a byte of flags, and 20 bytes for each flag. 0xFF separates paths, and 0 ends them.
fn paths_size(bytes: &[u8]) -> Option<usize> {
    let mut size = 0;
    loop {
        size += match *bytes.get(size)? {
            0 => return Some(size + 1),
            0xFF => 1,
            flags => 1 + 20 * flags.count_ones() as usize,
        };
    }
}

/// Takes the place of the issuer in an issue, to mark a multi-purpose token.
pub(super) const NO_ACCOUNT: [u8; 20] = {
    let mut account = [0; 20];
    account[19] = 1;
    account
};

fn issue_size(bytes: &[u8]) -> Option<usize> {
    if bytes.get(..20)? == [0; 20] {
        return Some(20);
    }
    Some(if bytes.get(20..40)? == NO_ACCOUNT { 44 } else { 40 })
}
