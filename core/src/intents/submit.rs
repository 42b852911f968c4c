//! The operations that create an intent, and the checks of a request against its network's family.

use ethnum::U256;

use super::families::{solana, xrpl};
use super::model::{
    ChainAmount, ChainFamily, ChainMovement, ChainNetworkId, ChainText, EvmCall, IntentId,
    IntentPlan, IntentProgress, NetworkRecord, NodeJson, WalletRecord, json, padded, to_hex,
};
use super::record::{HeldFunds, IntentRecord, hold_id};
use super::view::Intent;
use crate::Amount;
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::ledger::{AccountId, check_transfer};
use crate::wire::{Invalid, invalid, request};

const MAX_MOVEMENTS: usize = 50;
const MAX_DATA_BYTES: usize = 64 << 10;
const MAX_PAYLOAD_BYTES: usize = 16 << 10;

request! {
    /// A movement that an intent must cause to count as paid.
    pub struct ExpectedMovement {
        /// The address that is paid. On Solana, the owner and not its token account. On XRPL, an
        /// X-address gives its tag to the payment.
        destination: ChainText,
        /// More than zero, in base units.
        amount: ChainAmount,
    } optional {
        /// The token's contract or mint, or on XRPL `USD.rIssuer`. Without it, the native coin.
        token: ChainText,
        /// The address that pays. The wallet unless given.
        source: ChainText,
    }
}

request! {
    /// Ledger funds that an intent holds, and captures in the step that confirms it.
    pub struct IntentFunds {
        /// The account whose funds to hold.
        source: AccountId,
        /// The account that the capture pays.
        destination: AccountId,
        /// In the accounts' currency.
        amount: Amount,
    }
}

request! {
    /// Makes an intent for any call, with the movements that it must cause.
    pub struct SubmitIntent {
        /// The network.
        network: ChainNetworkId,
        /// The wallet that sends it.
        wallet: ChainText,
    } optional {
        /// On EVM and ERC-4337, the address to call. Without it, `data` creates a contract.
        to: ChainText,
        /// On EVM and ERC-4337, the wei to send with the call.
        value: ChainAmount,
        /// On EVM and ERC-4337, the call's data: at most 64 KiB.
        data: ChainText,
        /// On EVM, the gas limit. Without it, 1.5 times the node's estimate.
        gas_limit: i64,
        /// On XRPL, further fields of the transaction. On Solana, whatever the signer needs. An
        /// object of at most 16 KiB, whose numbers are whole and below 2^53.
        payload: NodeJson,
        /// Up to 50 movements. With none, a transaction that succeeds is enough.
        movements: Vec<ExpectedMovement>,
        /// The fee cap, in place of the network's.
        max_fee: ChainAmount,
        /// Ledger funds to hold until it ends.
        funds: IntentFunds,
    }
}

request! {
    /// Makes an intent to pay a token or the native coin from a wallet to one address.
    pub struct SendOnChain {
        /// The network.
        network: ChainNetworkId,
        /// The wallet that pays.
        wallet: ChainText,
        /// The address that is paid. On XRPL, an X-address gives its tag to the payment.
        destination: ChainText,
        /// More than zero, in base units.
        amount: ChainAmount,
    } optional {
        /// The token's contract or mint, or on XRPL `USD.rIssuer`. Without it, the native coin.
        token: ChainText,
        /// On EVM, the gas limit. Without it, 1.5 times the node's estimate.
        gas_limit: i64,
        /// On XRPL, further fields such as `DestinationTag`. On Solana, whatever the signer needs.
        payload: NodeJson,
        /// The fee cap, in place of the network's.
        max_fee: ChainAmount,
        /// Ledger funds to hold until it ends.
        funds: IntentFunds,
    }
}

impl ExpectedMovement {
    fn checked(&self, family: ChainFamily, wallet: &str) -> Result<ChainMovement, Invalid> {
        let token = self.token.as_ref().map(|token| match family {
            ChainFamily::Xrpl => xrpl::check_token(token.as_str()),
            ChainFamily::Evm | ChainFamily::Erc4337 | ChainFamily::Solana => token.address(family),
        });
        let token = token.transpose().map_err(|e| e.within("token"))?;
        let source = self.source.as_ref().map_or(Ok(wallet.into()), |given| given.address(family));
        let source = source.map_err(|e| e.within("source"))?;
        let (destination, _) =
            self.destination.destination(family).map_err(|e| e.within("destination"))?;
        let amount = match (family, &token) {
            (ChainFamily::Xrpl, Some(_)) => self.amount.quantity(),
            _ => self.amount.whole().map(Into::into),
        };
        let amount = amount.map_err(|e| e.within("amount"))?;
        if amount == 0.into() {
            return Err(invalid("amount", "must be more than zero"));
        }
        if !family.is_evm() && source == destination {
            return Err(invalid("destination", "must differ from the source"));
        }
        Ok(ChainMovement { token, source, destination, amount })
    }
}

impl SendOnChain {
    pub(super) fn to_submit_intent(
        &self,
        family: ChainFamily,
        wallet: &WalletRecord,
    ) -> Result<SubmitIntent, Invalid> {
        let mut expected = ExpectedMovement::new(self.destination.clone(), self.amount.clone());
        expected.token = self.token.clone();
        let movement = expected.checked(family, &wallet.address)?;
        let nobody = family.is_evm() && movement.destination.bytes().skip(2).all(|b| b == b'0');
        if nobody || movement.token.as_ref() == Some(&movement.destination) {
            return Err(invalid(
                "destination",
                "must not be the zero address, or the token itself",
            ));
        }
        let intent = SubmitIntent {
            gas_limit: self.gas_limit,
            payload: self.payload.clone(),
            max_fee: self.max_fee.clone(),
            funds: self.funds.clone(),
            movements: Some(vec![expected]),
            ..SubmitIntent::new(&self.network, self.wallet.clone())
        };
        Ok(match (family, movement.token) {
            (ChainFamily::Solana | ChainFamily::Xrpl, _) => intent,
            (ChainFamily::Evm | ChainFamily::Erc4337, Some(token)) => {
                let (to, amount) = (padded(&movement.destination), self.amount.whole()?);
                // transfer(address,uint256)
                intent.to(token).data(format!("0xa9059cbb{to}{amount:064x}"))
            }
            (ChainFamily::Evm, None) => intent.to(movement.destination).value(self.amount.clone()),
            (ChainFamily::Erc4337, None) => {
                return Err(invalid("token", format_args!("is required: {NO_TRACE}")));
            }
        })
    }
}

const NO_TRACE: &str = "native coin that a contract sends leaves no log to verify";

impl IntentPlan {
    pub(super) fn new(
        family: ChainFamily,
        wallet: &WalletRecord,
        input: &SubmitIntent,
    ) -> Result<Self, Invalid> {
        for (field, given, fits) in [
            ("to", input.to.is_some(), family.is_evm()),
            ("value", input.value.is_some(), family.is_evm()),
            ("data", input.data.is_some(), family.is_evm()),
            ("gas_limit", input.gas_limit.is_some(), family == ChainFamily::Evm),
            ("payload", input.payload.is_some(), !family.is_evm()),
        ] {
            if given && !fits {
                return Err(invalid(field, "is not for this network's family"));
            }
        }
        if input.gas_limit.is_some_and(|gas| gas < 21_000) {
            return Err(invalid("gas_limit", "must be at least 21000"));
        }
        let expected = input.movements.as_deref().unwrap_or_default();
        if expected.len() > MAX_MOVEMENTS {
            return Err(invalid("movements", "must have at most 50 items"));
        }
        let movements = expected.iter().enumerate().map(|(index, movement)| {
            let checked = movement.checked(family, &wallet.address);
            checked.map_err(|e| e.within(format_args!("movements[{index}]")))
        });
        let mut plan = Self {
            movements: movements.collect::<Result<_, _>>()?,
            call: family.is_evm().then(|| EvmCall::new(family, input)).transpose()?,
            gas_limit: input.gas_limit,
            payload: input.payload.as_ref().map(payload_text).transpose()?,
        };
        if let Some(tag) = expected.iter().find_map(|it| it.destination.destination(family).ok()?.1)
        {
            xrpl::add_destination_tag(&mut plan, tag)?;
        }
        match family {
            ChainFamily::Evm | ChainFamily::Erc4337 => plan.check_native(family, wallet)?,
            ChainFamily::Xrpl => xrpl::check_plan(&plan, &wallet.address)?,
            ChainFamily::Solana => solana::check_plan(&plan)?,
        }
        Ok(plan)
    }

    /// The signed bytes are checked against the call, so once they are mined, the call's recipient
    /// and value are the mined transaction's. No other native movement could ever be verified.
    fn check_native(&self, family: ChainFamily, wallet: &WalletRecord) -> Result<(), Invalid> {
        let mut native = self.movements.iter().filter(|movement| movement.token.is_none());
        let (Some(movement), Some(call)) = (native.next(), &self.call) else { return Ok(()) };
        let direct = family == ChainFamily::Evm
            && native.next().is_none()
            && movement.source == wallet.address
            && call.to.as_ref() == Some(&movement.destination)
            && call.value == movement.amount;
        let problem = format!("can name native coin only as a transaction's own value: {NO_TRACE}");
        Invalid::ensure(direct, &problem).map_err(|e| e.within("movements"))
    }
}

fn payload_text(payload: &NodeJson) -> Result<String, Invalid> {
    let text = payload.0.to_string();
    if !payload.0.is_object() || text.len() > MAX_PAYLOAD_BYTES {
        return Err(invalid("payload", "must be an object of at most 16 KiB"));
    }
    if !json::is_exact(&payload.0) {
        return Err(invalid("payload", "must give fractions, and numbers from 2^53 on, as text"));
    }
    Ok(text)
}

impl EvmCall {
    fn new(family: ChainFamily, input: &SubmitIntent) -> Result<Self, Invalid> {
        let to = input.to.as_ref().map(|to| to.address(family)).transpose();
        let to = to.map_err(|e| e.within("to"))?;
        let value = input.value.as_ref().map_or(Ok(U256::ZERO), ChainAmount::whole);
        let value = value.map_err(|e| e.within("value"))?.into();
        let data = input.data.as_ref().map_or(Ok(Vec::new()), ChainText::bytes);
        let data = data.map_err(|e| e.within("data"))?;
        if data.len() > MAX_DATA_BYTES {
            return Err(invalid("data", "must be at most 64 KiB"));
        }
        if to.is_none() && (data.is_empty() || family == ChainFamily::Erc4337) {
            return Err(invalid("to", "is required, unless an EVM transaction creates a contract"));
        }
        Ok(Self { to, value, data: to_hex(data) })
    }
}

impl HeldFunds {
    fn new(tx: &mut Tx, intent: IntentId, given: &IntentFunds) -> Outcome<Self> {
        let (_, amount) = check_transfer(tx, [&given.source, &given.destination], given.amount)?;
        let (source, destination) = (given.source.clone(), given.destination.clone());
        Ok(Self { source, destination, amount, hold: hold_id(intent, 1), payable: amount })
    }
}

pub(crate) fn submit(tx: &mut Tx, input: &SubmitIntent, keyed: &KeyedCall) -> Outcome<Intent> {
    let network = NetworkRecord::load(tx, &input.network)?;
    let wallet = WalletRecord::named(tx, &network, ("wallet", &input.wallet))?;
    let id = keyed.id.into();
    let intent = IntentRecord {
        id,
        key: keyed.key.clone(),
        plan: IntentPlan::new(network.family, &wallet, input)?,
        progress: IntentProgress::new(network.fee_cap(input.max_fee.as_ref())?, None, tx.now()),
        funds: input.funds.as_ref().map(|funds| HeldFunds::new(tx, id, funds)).transpose()?,
        network: network.id,
        wallet: wallet.address,
        fills: None,
        position: 0,
        at: tx.now(),
    };
    Ok(Intent::of(intent.begin(tx)?, false))
}

pub(crate) fn transfer(tx: &mut Tx, input: &SendOnChain, keyed: &KeyedCall) -> Outcome<Intent> {
    let network = NetworkRecord::load(tx, &input.network)?;
    let wallet = WalletRecord::named(tx, &network, ("wallet", &input.wallet))?;
    submit(tx, &input.to_submit_intent(network.family, &wallet)?, keyed)
}
