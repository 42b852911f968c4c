//! Whether a transaction's instructions make the movements that were asked.
//!
//! Only the standard programs' instructions can be read, and every transfer among them must have
//! been asked for. Any other instruction can do anything with the wallet, so the intent must allow
//! its program. It may make a movement that the transfers lack, which the balances show once the
//! transaction is final.

use ethnum::I256;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::message::{AccountKey, Instruction, Pubkey};
use crate::intents::model::json::check_as_requested;
use crate::intents::model::{ChainFamily, ChainMovement, ChainText, IntentPlan, Parsed};
use crate::wire::{Invalid, invalid};

const SYSTEM: &str = "11111111111111111111111111111111";
const TOKEN: &str = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";
const TOKEN_2022: &str = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb";
const ASSOCIATED_TOKEN: &str = "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL";
const COMPUTE_BUDGET: &str = "ComputeBudget111111111111111111111111111111";
const MEMO: &str = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr";
const MEMO_V1: &str = "Memo1UhkJRfHyvLMcVucJwxXeuD728EqVDDwQDxFMNo";

/// The member of a payload that bounds the SOL which the signer may send beyond the movements.
const MAX_EXTRA_LAMPORTS: &str = "maxExtraLamports";
/// The member of a payload that lists the programs whose instructions need not be read.
const ALLOWED_PROGRAMS: &str = "allowedPrograms";

/// A transfer of SOL between two addresses, or of a token between two token accounts.
struct Transfer<'a> {
    token_program: Option<&'a Pubkey>,
    /// Only a checked transfer names it.
    mint: Option<AccountKey<'a>>,
    source: AccountKey<'a>,
    destination: AccountKey<'a>,
    amount: u64,
}

fn moves_nothing(instruction: &Instruction) -> bool {
    matches!(
        (bs58::encode(instruction.program).into_string().as_str(), instruction.data),
        (ASSOCIATED_TOKEN, [] | [0 | 1])
            | (COMPUTE_BUDGET | MEMO | MEMO_V1, _)
            // The three forms of `InitializeAccount`, and `SyncNative`.
            | (TOKEN | TOKEN_2022, [1 | 16 | 17 | 18, ..])
    )
}

fn read_transfer<'a>(instruction: &Instruction<'a>) -> Option<Transfer<'a>> {
    let Instruction { program, accounts, data } = instruction;
    let account = |index: usize| accounts.get(index).copied();
    let (token_program, mint, destination, amount) =
        match (bs58::encode(program).into_string().as_str(), *data) {
            // `CreateAccount` and `Transfer`.
            (SYSTEM, [0 | 2, 0, 0, 0, amount @ ..]) => (None, None, account(1)?, amount),
            // `CreateAccountWithSeed`, whose amount follows a base address and the seed.
            (SYSTEM, [3, 0, 0, 0, rest @ ..]) => {
                let (seed_length, rest) = rest.get(32..)?.split_first_chunk()?;
                let seed_length = usize::try_from(u64::from_le_bytes(*seed_length)).ok()?;
                (None, None, account(1)?, rest.get(seed_length..)?)
            }
            // `TransferWithSeed`.
            (SYSTEM, [11, 0, 0, 0, amount @ ..]) => (None, None, account(2)?, amount),
            // `Transfer`.
            (TOKEN | TOKEN_2022, [3, amount @ ..]) => (Some(*program), None, account(1)?, amount),
            // `TransferChecked` and `TransferCheckedWithFee`.
            (TOKEN | TOKEN_2022, [12, amount @ ..]) | (TOKEN_2022, [26, 1, amount @ ..]) => {
                (Some(*program), account(1), account(2)?, amount)
            }
            _ => return None,
        };
    let (source, amount) = (account(0)?, u64::from_le_bytes(*amount.first_chunk()?));
    Some(Transfer { token_program, mint, source, destination, amount })
}

fn key(address: &str) -> Vec<u8> {
    bs58::decode(address).into_vec().unwrap_or_default()
}

/// Whether `account` is the owner's associated token account. The canonical address has the highest
/// bump that is off the curve. No key and no program but the associated token program can use the
/// others, so accepting any bump is safe and needs no curve arithmetic.
fn is_associated(account: &Pubkey, owner: &str, program: &Pubkey, mint: &str) -> bool {
    let seeds = Sha256::new().chain_update([key(owner), program.into(), key(mint)].concat());
    let suffix = [key(ASSOCIATED_TOKEN), b"ProgramDerivedAddress".into()].concat();
    // Half of all bumps are off the curve, so the canonical one is almost surely among the first
    // 64.
    (192..=u8::MAX).rev().any(|bump| {
        seeds.clone().chain_update([bump]).chain_update(&suffix).finalize()[..] == account[..]
    })
}

impl Transfer<'_> {
    /// Whether it is in the movement's token, as far as the instruction shows.
    fn has_token_of(&self, movement: &ChainMovement) -> bool {
        match (&movement.token, self.mint) {
            (Some(mint), Some(AccountKey::Static(named))) => key(mint) == named,
            (token, _) => token.is_some() == self.token_program.is_some(),
        }
    }

    /// Whether it goes to the movement's destination, or to its associated token account.
    fn pays(&self, movement: &ChainMovement) -> bool {
        let AccountKey::Static(account) = self.destination else { return false };
        self.has_token_of(movement)
            && match self.token_program.zip(movement.token.as_ref()) {
                Some((program, mint)) => {
                    is_associated(account, &movement.destination, program, mint)
                }
                None => key(&movement.destination) == account,
            }
    }

    /// Whether it goes to an account that may be the destination's, though only the chain knows.
    /// Only the signer can read a payload, which may name another token account.
    fn may_pay(&self, movement: &ChainMovement, plan: &IntentPlan) -> bool {
        let signer_chooses = self.token_program.is_some() && plan.payload.is_some();
        self.has_token_of(movement)
            && (signer_chooses || matches!(self.destination, AccountKey::Lookup(_)))
    }

    fn has_destination_of(&self, other: &Self) -> bool {
        (self.token_program, self.destination) == (other.token_program, other.destination)
    }

    /// What its destination gains by all the transfers together.
    fn net_gain(&self, all: &[Self]) -> I256 {
        let alike = all.iter().filter(|other| other.token_program == self.token_program);
        let gains = alike.map(|other| {
            let (gets, gives) =
                (other.destination == self.destination, other.source == self.destination);
            I256::from(other.amount) * (I256::from(gets) - I256::from(gives))
        });
        gains.sum()
    }
}

/// The net change that the movements make to the balance of `owner`, in a token or in SOL.
pub(super) fn expected_change(plan: &IntentPlan, token: &Option<String>, owner: &str) -> I256 {
    let total = |party: fn(&ChainMovement) -> &String| {
        plan.total(|it| it.token == *token && party(it) == owner).as_i256()
    };
    total(|it| &it.destination).saturating_sub(total(|it| &it.source))
}

/// `None` if the payload's bound is not a whole number of lamports.
fn max_extra_lamports(plan: &IntentPlan) -> Option<u64> {
    match &plan.payload()[MAX_EXTRA_LAMPORTS] {
        Value::Null => Some(0),
        Value::String(digits) => digits.parse().ok(),
        number => number.as_u64(),
    }
}

/// `None` if the payload's list is not one of addresses.
fn allowed_programs(plan: &IntentPlan) -> Option<Vec<String>> {
    let address = |it: &Value| ChainText::from(it.as_str()?).address(ChainFamily::Solana).ok();
    match &plan.payload()[ALLOWED_PROGRAMS] {
        Value::Null => Some(Vec::new()),
        list => list.as_array()?.iter().map(address).collect(),
    }
}

pub(crate) fn check_plan(plan: &IntentPlan) -> Result<(), Invalid> {
    if plan.movements.is_empty() && plan.payload.is_none() {
        return Err(invalid("payload", "is required when there is no movement"));
    }
    if allowed_programs(plan).is_none() {
        let problem = format_args!("must give {ALLOWED_PROGRAMS} as a list of addresses");
        return Err(invalid("payload", problem));
    }
    max_extra_lamports(plan).map(drop).ok_or_else(|| {
        invalid("payload", format_args!("must give {MAX_EXTRA_LAMPORTS} as a whole number from 0"))
    })
}

/// One movement for each token and destination.
fn distinct_payees(plan: &IntentPlan) -> Vec<&ChainMovement> {
    let mut payees: Vec<_> = plan.movements.iter().collect();
    payees.sort_by_key(|movement| (&movement.token, &movement.destination));
    payees.dedup_by_key(|movement| (&movement.token, &movement.destination));
    payees
}

pub(super) fn check_transfers(plan: &IntentPlan, instructions: &[Instruction]) -> Parsed<()> {
    let effects: Vec<_> = instructions.iter().filter(|it| !moves_nothing(it)).collect();
    let transfers: Vec<_> = effects.iter().copied().filter_map(read_transfer).collect();
    let has_unreadable = transfers.len() < effects.len();
    let payees = distinct_payees(plan);
    let mut unasked: Vec<_> =
        transfers.iter().filter(|it| !payees.iter().any(|payee| it.pays(payee))).collect();
    for payee in payees {
        let expected = expected_change(plan, &payee.token, &payee.destination);
        let is_exact = |transfer: &Transfer| transfer.net_gain(&transfers) == expected;
        let paying: Vec<_> = transfers.iter().filter(|it| it.pays(payee)).collect();
        let made = if let Some(first) = paying.first() {
            is_exact(first) && paying.iter().all(|it| it.has_destination_of(first))
        } else if let Some(&found) =
            unasked.iter().find(|it| it.may_pay(payee, plan) && is_exact(it))
        {
            unasked.retain(|it| !it.has_destination_of(found));
            true
        } else {
            has_unreadable || expected <= 0
        };
        check_as_requested(&[(&format!("transfer to {}", payee.destination), made)])?;
    }
    check_extra_transfers(plan, &unasked)?;
    let allowed = allowed_programs(plan).unwrap_or_default();
    let unread = effects.iter().filter(|it| read_transfer(it).is_none());
    match unread.map(|it| bs58::encode(it.program).into_string()).find(|it| !allowed.contains(it)) {
        Some(program) => {
            Err(format!("the signer added an instruction of {program}, not in {ALLOWED_PROGRAMS}"))
        }
        None => Ok(()),
    }
}

/// Transfers that make no movement must be of SOL, and together within the payload's bound.
fn check_extra_transfers(plan: &IntentPlan, extra: &[&Transfer]) -> Parsed<()> {
    let mut allowed = max_extra_lamports(plan).unwrap_or_default();
    for transfer in extra {
        let left =
            allowed.checked_sub(transfer.amount).filter(|_| transfer.token_program.is_none());
        allowed = left.ok_or_else(|| {
            let destination = match transfer.destination {
                AccountKey::Static(account) => bs58::encode(account).into_string(),
                AccountKey::Lookup(_) => "an account in a lookup table".into(),
            };
            format!("the signer added a transfer to {destination}")
        })?;
    }
    Ok(())
}
