//! Building and submitting the intent that carries out a job.

use super::{JobRecord, TreasuryJobKind, job_link_id};
use crate::Money;
use crate::intents::{ChainAmount, ExpectedMovement, SubmitIntent, TreasuryJobStatus, submit};
use crate::kernel::{IndexEntry, KeyedCall, Outcome, Record, Tx};
use crate::treasury::contract::{call_data, encode_amount};
use crate::treasury::setup::{TreasuryRecord, salt_of};
use crate::wire::derive_id;

impl JobRecord {
    /// Submits the job's next intent.
    pub(super) fn submit_intent(&mut self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<()> {
        let mut intent = SubmitIntent::new(&self.network, &treasury.hot_wallet);
        intent.gas_limit = self.gas_limit;
        let intent = self.with_call(treasury, intent)?;
        let id = derive_id(self.id, &format!("intent {}", self.intents.len()));
        let id = submit(tx, &intent, &KeyedCall { key: self.key.clone(), id })?.id;
        tx.put(IndexEntry::new(format_args!("{}", job_link_id(id)), self.id()));
        self.intents.push(id);
        (self.status, self.block) = (TreasuryJobStatus::Sending, None);
        Ok(())
    }

    /// Adds the job's call to `intent`, with the movements that the call is expected to cause.
    fn with_call(&self, treasury: &TreasuryRecord, intent: SubmitIntent) -> Outcome<SubmitIntent> {
        let (to, token) = (&*self.destination, treasury.token(&self.token)?.address.as_deref());
        let base = |amount: Money| ChainAmount::from(amount.minor().unsigned_abs());
        let moves = |source: &str, destination: &str, amount: Money| {
            let mut movement = ExpectedMovement::new(destination, base(amount)).source(source);
            movement.token = token.map(Into::into);
            (!amount.is_zero()).then_some(movement)
        };
        let (account, contract) =
            (self.account.as_deref().unwrap_or_default(), token.unwrap_or_default());
        let (intent, movements) = match self.kind {
            TreasuryJobKind::Deployment => {
                let data = call_data("deploy(bytes32)", &[&salt_of(account)]);
                (intent.to(&treasury.factory).data(data), [None, None])
            }
            TreasuryJobKind::Collection => {
                let arguments = [&*salt_of(account), contract, &encode_amount(self.amount)];
                let data = call_data("sweep(bytes32,address,uint256)", &arguments);
                let movement = moves(&treasury.address_of(account), to, self.amount);
                (intent.to(&treasury.factory).data(data), [movement, None])
            }
            TreasuryJobKind::Withdrawal | TreasuryJobKind::Payment => {
                let data =
                    call_data("transfer(address,uint256)", &[to, &encode_amount(self.amount)]);
                let intent = match token {
                    Some(token) => intent.to(token).data(data),
                    None => intent.to(to).value(base(self.amount)),
                };
                (intent, [moves(&treasury.hot_wallet, to, self.amount), None])
            }
            TreasuryJobKind::Settlement | TreasuryJobKind::SettlementCollection => {
                let (payer, (net, fee)) = (&*treasury.settlement, self.net_and_fee()?);
                let fee_to = self.fee.as_ref().map_or(to, |fee| &fee.1);
                let nonce = format!("{:#x}", self.split_nonce.unwrap_or_default());
                let data = call_data(
                    "split(address,address,address,uint256,address,uint256,uint256)",
                    &[
                        contract,
                        payer,
                        to,
                        &encode_amount(net),
                        fee_to,
                        &encode_amount(fee),
                        &nonce,
                    ],
                );
                (
                    intent.to(&treasury.splitter).data(data),
                    [moves(payer, to, net), moves(payer, fee_to, fee)],
                )
            }
        };
        Ok(intent.movements(Vec::from_iter(movements.into_iter().flatten())))
    }
}
