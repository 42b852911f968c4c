//! A network's treasury: its addresses, contracts, tokens and status.

mod low_balance;
mod pause;
mod token;
mod view;

pub(super) use low_balance::HotWalletRecord;
pub(crate) use low_balance::set_low_balance;
pub use low_balance::{SetLowBalance, TreasuryLowBalance};
pub use pause::{PauseTreasury, ResumeTreasury};
pub(crate) use pause::{pause_treasury, resume_treasury};
use token::system_accounts;
pub use token::{AddTreasuryToken, CoinPlace, ConfigureTreasuryToken, TokenSymbol, TreasuryToken};
pub(crate) use token::{add_token, configure_token};
pub(super) use token::{controlled_accounts, currency_scope, find_account};
pub use view::{GetTreasury, ListTreasuries, Treasury};
pub(crate) use view::{treasuries, treasury};

use serde::{Deserialize, Serialize};

use crate::intents::{
    AddChainWallet, ChainError, ChainEvent, ChainFamily, ChainNetworkId, ChainText, NetworkRecord,
    TreasuryStatus, WalletRecord, add_wallet, network_scope,
};
use crate::intents::{keccak, to_hex};
use crate::kernel::{BookError, END, Indexed, Outcome, Record, RecordId, Scope, Stop, Tx};
use crate::ledger::{controller_listing, keep_open_listing};
use crate::treasury::contract::{create2, parse_address, parse_hash};
use crate::treasury::scan::ScanRecord;
use crate::wire::{invalid, request};

const TREASURIES: &str = "treasuries/";
pub(super) const ZERO_SALT: &str =
    "0x0000000000000000000000000000000000000000000000000000000000000000";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TreasuryRecord {
    pub(super) network: ChainNetworkId,
    pub(super) status: TreasuryStatus,
    pub(super) hot_wallet: String,
    pub(super) settlement: String,
    pub(super) factory: String,
    pub(super) init_code_hash: String,
    /// The deposit address for a zero salt. Networks that agree on it agree on every deposit
    /// address.
    pub(super) probe: String,
    pub(super) splitter: String,
    pub(super) start_block: Option<i64>,
    /// The native coin comes first.
    pub(super) tokens: Vec<TreasuryToken>,
    /// The splitter's next nonce. Final splits have used all the lower ones.
    pub(super) split_nonce: i64,
    pub(super) warning: Option<String>,
    pub(super) pause_reason: Option<String>,
    /// Whether the hot wallet was paused by pausing the treasury, and so is resumed with it.
    pub(super) paused_wallet: bool,
}

fn treasury_id(network: &str) -> RecordId {
    RecordId::new(format_args!("treasury/{network}"))
}

/// The scope of the list of treasuries, and of the deposit accounts, which all networks share.
pub(super) fn treasuries_scope() -> Scope {
    Scope::counter("treasuries", "all")
}

impl Record for TreasuryRecord {
    const KIND: &'static str = "treasury";

    fn id(&self) -> RecordId {
        treasury_id(&self.network)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn live(&self) -> bool {
        true
    }

    fn indexed(&self) -> Indexed {
        let accounts = self.tokens.iter().flat_map(system_accounts);
        let kept = accounts.map(|account| keep_open_listing(&account, uuid::Uuid::nil()));
        let controller = format!("treasury {}", self.network);
        let controlled = self.tokens.iter().flat_map(controlled_accounts);
        let controlled = controlled.map(|account| controller_listing(&account, &controller));
        let listings =
            kept.chain(controlled).chain([format!("{TREASURIES}{}{END}/", self.network)]).collect();
        Indexed { deadline: None, listings }
    }
}

impl TreasuryRecord {
    /// It asks the network's listings, which are cheaper to rely on than a record's absence.
    pub(super) fn find(tx: &mut Tx, network: &str) -> Outcome<Option<Self>> {
        let list = format!("{TREASURIES}{network}{END}");
        let listed = tx.listed_in(&network_scope(network), &list, None, 1)?.pop();
        listed.map(|(_, id)| tx.get(&id)).transpose()
    }

    pub(super) fn load(tx: &mut Tx, network: &ChainNetworkId) -> Outcome<Self> {
        let unknown = || ChainError::TreasuryNotFound { network: network.clone() }.into();
        tx.find(&treasury_id(network))?.ok_or_else(unknown)
    }

    pub(super) fn load_active(tx: &mut Tx, network: &ChainNetworkId) -> Outcome<Self> {
        let treasury = Self::load(tx, network)?;
        match treasury.status {
            TreasuryStatus::Active => Ok(treasury),
            standing @ (TreasuryStatus::Starting | TreasuryStatus::Paused) => {
                Err(ChainError::TreasuryNotActive { network: treasury.network, standing }.into())
            }
        }
    }

    pub(super) fn all(tx: &mut Tx) -> Outcome<Vec<Self>> {
        let listed = tx.listed_in(&treasuries_scope(), TREASURIES, None, usize::MAX)?;
        tx.each(listed, |tx, (_, id)| tx.get(&id))
    }

    /// The deposit address of `account`, from this network's factory.
    pub(super) fn address_of(&self, account: &str) -> String {
        create2(&self.factory, &salt_of(account), &self.init_code_hash)
    }

    /// The names of the fields of [`AddTreasury`] in which `other` differs.
    fn differences(&self, other: &Self) -> Vec<String> {
        let [coin, other_coin] = [self, other].map(|treasury| treasury.tokens.first());
        let compared = [
            ("coin", coin.map(|it| &it.symbol) == other_coin.map(|it| &it.symbol)),
            ("coin_decimals", coin.map(|it| it.decimals) == other_coin.map(|it| it.decimals)),
            ("factory", self.factory == other.factory),
            ("hot_wallet", self.hot_wallet == other.hot_wallet),
            ("init_code_hash", self.init_code_hash == other.init_code_hash),
            ("settlement", self.settlement == other.settlement),
            ("splitter", self.splitter == other.splitter),
            ("start_block", self.start_block == other.start_block),
        ];
        compared.iter().filter(|(_, same)| !same).map(|(name, _)| (*name).into()).collect()
    }

    pub(super) fn wallet(&self, tx: &mut Tx) -> Outcome<WalletRecord> {
        let network = NetworkRecord::load(tx, &self.network)?;
        WalletRecord::named(tx, &network, ("hot_wallet", &self.hot_wallet.as_str().into()))
    }
}

pub(super) fn salt_of(account: &str) -> String {
    to_hex(keccak(account))
}

request! {
    /// Sets up an `evm` network for deposits, withdrawals, payments and settlement, and adds its
    /// hot wallet. Repeating the same request changes nothing. Until the treasury has passed its
    /// startup checks, another request can correct anything but the coin.
    pub struct AddTreasury {
        /// The network.
        network: ChainNetworkId,
        /// The wallet that sends every transaction, and that sweeps go to.
        hot_wallet: ChainText,
        /// The address that payments go to. It must have approved the splitter.
        settlement: ChainText,
        /// The contract that deploys and sweeps deposit addresses.
        factory: ChainText,
        /// The hash of a deposit address's creation code.
        init_code_hash: ChainText,
        /// The contract that pays a merchant and a fee at once.
        splitter: ChainText,
        /// The native coin's symbol, such as `ETH`.
        coin: TokenSymbol,
        /// The native coin's decimals.
        coin_decimals: i64,
    } optional {
        /// The first block to scan. If it is left out or is not final yet, the scan starts right
        /// after the latest final block.
        start_block: i64,
    }
}

/// Checks the first block that a caller wants scanned, and gives the one before it: the scan's
/// anchor.
pub(super) fn block_before(field: &str, first: Option<i64>) -> Result<Option<i64>, Stop> {
    match first {
        Some(..1) => Err(invalid(field, "must be at least 1").into()),
        first => Ok(first.map(|first| first - 1)),
    }
}

pub(crate) fn add_treasury(tx: &mut Tx, input: &AddTreasury) -> Outcome<Treasury> {
    let factory = parse_address("factory", &input.factory)?;
    let init_code_hash = parse_hash("init_code_hash", &input.init_code_hash)?;
    let coin =
        TreasuryToken::new(&input.network, &input.coin, ("coin_decimals", input.coin_decimals))?;
    let anchor = block_before("start_block", input.start_block)?;
    let mut treasury = TreasuryRecord {
        network: input.network.clone(),
        status: TreasuryStatus::Starting,
        hot_wallet: parse_address("hot_wallet", &input.hot_wallet)?,
        settlement: parse_address("settlement", &input.settlement)?,
        probe: create2(&factory, ZERO_SALT, &init_code_hash),
        factory,
        init_code_hash,
        splitter: parse_address("splitter", &input.splitter)?,
        tokens: vec![coin.clone()],
        start_block: input.start_block,
        split_nonce: 0,
        warning: None,
        pause_reason: None,
        paused_wallet: false,
    };
    if treasury.hot_wallet == treasury.settlement {
        return Err(invalid("settlement", "must differ from the hot wallet").into());
    }
    let network = NetworkRecord::load(tx, &input.network)?;
    if network.family != ChainFamily::Evm {
        return Err(invalid("network", "must be of the family evm").into());
    }

    let mut scan = ScanRecord::new(tx, &input.network, anchor);
    match TreasuryRecord::find(tx, &input.network)? {
        None => coin.open_ledger_accounts(tx)?,
        Some(mut old) => {
            let (fields, kind) = (old.differences(&treasury), "treasury".into());
            if fields.is_empty() {
                return Treasury::read(tx, &input.network, true);
            }
            scan = ScanRecord::load(tx, &input.network)?;
            let unused = scan.start.is_none() && old.status == TreasuryStatus::Starting;
            if !unused || old.tokens.first() != Some(&coin) {
                let id = input.network.to_string();
                return Err(BookError::AlreadyExists { kind, id, fields }.into());
            }
            old.resume_hot_wallet(tx)?;
            scan.anchor = None;
            scan.restart(tx.now(), anchor);
            (treasury.tokens, treasury.warning) = (old.tokens, old.warning);
        }
    }
    // Two scans of one chain would credit each deposit twice.
    for other in TreasuryRecord::all(tx)?.iter().filter(|other| other.network != network.id) {
        if NetworkRecord::load(tx, &other.network)?.chain_id == network.chain_id {
            let problem = format_args!("is the same chain as \"{}\"", other.network);
            return Err(invalid("network", problem).into());
        }
    }
    if let Err(stop) = treasury.wallet(tx) {
        let Stop::Refused(_) = stop else { return Err(stop) };
        add_wallet(tx, &AddChainWallet::new(&input.network, input.hot_wallet.clone()))?;
    }
    tx.next_position(&treasuries_scope())?;
    tx.put(scan);
    tx.put(treasury);
    tx.emit(ChainEvent::TreasuryAdded, &input.network);
    Treasury::read(tx, &input.network, false)
}
