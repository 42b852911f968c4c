//! Whether a transaction's instructions make the movements that were asked.
//!
//! Only the standard programs' instructions can be read. Any other program may move anything, so a
//! transaction that calls one is judged by its balances alone, once it is final.

use ethnum::I256;
use sha2::{Digest, Sha256};

use super::message::{Instruction, Pubkey};
use crate::intents::model::json::check_as_requested;
use crate::intents::model::{ChainMovement, IntentPlan, Parsed};

const SYSTEM: &str = "11111111111111111111111111111111";
const TOKEN: &str = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";
const TOKEN_2022: &str = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb";
const ASSOCIATED_TOKEN: &str = "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL";
const COMPUTE_BUDGET: &str = "ComputeBudget111111111111111111111111111111";
const MEMO: &str = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr";
const MEMO_V1: &str = "Memo1UhkJRfHyvLMcVucJwxXeuD728EqVDDwQDxFMNo";

/// A transfer of SOL between two addresses, or of a token between two token accounts.
struct TransferInstruction<'a> {
    token_program: Option<&'a Pubkey>,
    /// Only `TransferChecked` names it.
    mint: Option<&'a Pubkey>,
    source: &'a Pubkey,
    destination: &'a Pubkey,
    amount: u64,
}

/// Every transfer, or `None` if any instruction's effect cannot be told.
fn transfers<'a>(instructions: &[Instruction<'a>]) -> Option<Vec<TransferInstruction<'a>>> {
    let mut transfers = Vec::new();
    for Instruction { program, accounts, data } in instructions {
        let account = |index: usize| accounts.get(index).copied().flatten();
        let (token_program, mint, destination, amount) =
            match (bs58::encode(program).into_string().as_str(), data) {
                (SYSTEM, [2, 0, 0, 0, amount @ ..]) => (None, None, account(1)?, amount),
                (TOKEN | TOKEN_2022, [3, amount @ ..]) => {
                    (Some(*program), None, account(1)?, amount)
                }
                (TOKEN | TOKEN_2022, [12, amount @ ..]) => {
                    (Some(*program), account(1), account(2)?, amount)
                }
                (ASSOCIATED_TOKEN, [] | [0 | 1]) | (COMPUTE_BUDGET | MEMO | MEMO_V1, _) => continue,
                _ => return None,
            };
        let (source, amount) = (account(0)?, u64::from_le_bytes(*amount.first_chunk()?));
        transfers.push(TransferInstruction { token_program, mint, source, destination, amount });
    }
    Some(transfers)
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

impl TransferInstruction<'_> {
    /// Whether it goes to the movement's destination, in the movement's token.
    fn pays(&self, movement: &ChainMovement, any_token_account: bool) -> bool {
        match (self.token_program, &movement.token) {
            (None, None) => key(&movement.destination) == self.destination,
            (Some(program), Some(mint)) => {
                self.mint.is_none_or(|named| key(mint) == named)
                    && (any_token_account
                        || is_associated(self.destination, &movement.destination, program, mint))
            }
            (None, Some(_)) | (Some(_), None) => false,
        }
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

pub(super) fn check_transfers(plan: &IntentPlan, instructions: &[Instruction]) -> Parsed<()> {
    let Some(transfers) = transfers(instructions) else { return Ok(()) };
    // Only the signer can read a payload, which may ask for more or name another token account.
    let has_payload = plan.payload.is_some();
    for movement in &plan.movements {
        let expected = expected_change(plan, &movement.token, &movement.destination);
        let made = transfers.iter().any(|transfer| {
            transfer.pays(movement, has_payload) && transfer.net_gain(&transfers) == expected
        });
        check_as_requested(&[(
            &format!("transfer to {}", movement.destination),
            made || expected <= 0,
        )])?;
    }
    let asked =
        |transfer: &TransferInstruction| plan.movements.iter().any(|it| transfer.pays(it, false));
    match transfers.iter().find(|transfer| !has_payload && !asked(transfer)) {
        Some(TransferInstruction { destination, .. }) => Err(format!(
            "the signer added a transfer to {}",
            bs58::encode(destination).into_string()
        )),
        None => Ok(()),
    }
}
