//! Tokens. Each has its own ledger currency, with accounts for what is owed and for where the coins
//! are.

use serde::Deserialize;

use super::TreasuryRecord;
use super::view::Treasury;
use crate::intents::{ChainError, ChainEvent, ChainNetworkId, ChainText, network_scope};
use crate::kernel::{BookError, KeyedCall, Outcome, Scope, Stop, StorageError, Tx};
use crate::ledger::{
    AccountId, AccountRecord, AddCurrency, CurrencyCode, OpenAccount, add_currency, check_positive,
    in_scale_of, open_account, read_scale,
};
use crate::treasury::contract::parse_address;
use crate::wire::{Invalid, invalid, reply, request, string_enum, text};
use crate::{Amount, Money};

const MAX_TOKENS: usize = 50;

text! {
    /// Names a token on its network: 1 to 20 letters, digits, `.`, `-` or `_`.
    TokenSymbol, |text| {
        let plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
        let problem = "must be 1 to 20 letters, digits, dots, hyphens or underscores";
        Invalid::ensure(plain && (1..=20).contains(&text.len()), problem)
    }
}

string_enum! {
    /// Where a treasury's coins can be.
    pub enum CoinPlace {
        /// All deposit addresses together.
        DepositAddresses,
        /// The hot wallet.
        HotWallet,
        /// The settlement address.
        Settlement,
    }
}

impl CoinPlace {
    pub(in crate::treasury) const ALL: [Self; 3] =
        [Self::DepositAddresses, Self::HotWallet, Self::Settlement];
}

reply! {
    /// A token or the native coin of one network.
    #[derive(Deserialize)]
    pub struct TreasuryToken {
        /// Its symbol.
        pub symbol: TokenSymbol,
        /// Its contract, or none for the native coin.
        pub address: Option<String>,
        /// How many decimals it has.
        pub decimals: u8,
        /// Its ledger currency: the symbol, `@` and the network.
        pub currency: CurrencyCode,
        /// The smallest balance that is swept from a deposit address automatically.
        pub min_collection: Money,
    }
}

/// The scope of the network in a token's [currency](TreasuryToken::currency).
pub(in crate::treasury) fn currency_scope(currency: &CurrencyCode) -> Scope {
    network_scope(currency.split_once('@').map_or("", |(_, network)| network))
}

/// The accounts that a token always has. Its treasury keeps them from closing.
pub(super) fn system_accounts(token: &TreasuryToken) -> impl Iterator<Item = AccountId> {
    let others = ["fees", "parked", "gas", "equity"].map(|name| token.account(name));
    CoinPlace::ALL.map(|place| token.place(place)).into_iter().chain(others)
}

/// The system accounts that only the treasury may post to, because they mirror the chain or the
/// parked deposits.
pub(in crate::treasury) fn controlled_accounts(
    token: &TreasuryToken,
) -> impl Iterator<Item = AccountId> {
    CoinPlace::ALL.map(|place| token.place(place)).into_iter().chain([token.account("parked")])
}

impl TreasuryToken {
    pub(super) fn new(
        network: &str,
        symbol: &TokenSymbol,
        (field, decimals): (&str, i64),
    ) -> Result<Self, Invalid> {
        let decimals = read_scale(field, decimals)?;
        Ok(Self {
            symbol: symbol.clone(),
            address: None,
            decimals,
            currency: format!("{symbol}@{network}").into(),
            min_collection: Money::zero(decimals),
        })
    }

    pub(in crate::treasury) fn zero(&self) -> Money {
        Money::zero(self.decimals)
    }

    /// A caller's amount, which must be more than zero.
    pub(in crate::treasury) fn money(&self, amount: Amount) -> Result<Money, Invalid> {
        check_positive(amount)?;
        in_scale_of(amount, self.zero())
    }

    /// A caller's amount in `field`, which may be zero.
    pub(super) fn threshold(&self, field: &str, amount: Amount) -> Result<Money, Invalid> {
        if amount.signum() < 0 {
            return Err(invalid(field, "must not be below zero"));
        }
        amount.in_scale(self.decimals).map_err(|error| invalid(field, error))
    }

    pub(in crate::treasury) fn account(&self, name: &str) -> AccountId {
        format!("{}/{name}", self.currency).into()
    }

    /// The ledger account of a place. Its balance is the negative of the coins there, as for any
    /// account through which money enters the ledger.
    pub(in crate::treasury) fn place(&self, place: CoinPlace) -> AccountId {
        self.account(match place {
            CoinPlace::DepositAddresses => "deposit_addresses",
            CoinPlace::HotWallet => "hot_wallet",
            CoinPlace::Settlement => "settlement",
        })
    }

    pub(in crate::treasury) fn customer(&self, id: &str) -> AccountId {
        self.account(&format!("customer/{id}"))
    }

    pub(in crate::treasury) fn merchant(&self, id: &str) -> AccountId {
        self.account(&format!("merchant/{id}"))
    }

    /// Opens an account in this token's currency, unless it already exists. The host may have
    /// opened it.
    pub(in crate::treasury) fn open(
        &self,
        tx: &mut Tx,
        id: &AccountId,
        owner: Option<&str>,
    ) -> Outcome<AccountRecord> {
        if find_account(tx, id)?.is_none() {
            let mut account = OpenAccount::new(id, &self.currency).allow_negative(owner.is_none());
            account.owner = owner.map(Into::into);
            open_account(tx, &account)?;
        }
        let account = tx.account(id)?;
        account.check_currency(&self.currency)?;
        Ok(account)
    }

    /// Opens a customer's account, and refuses a deposit that its status or its maximum forbids.
    pub(in crate::treasury) fn open_for_deposit(
        &self,
        tx: &mut Tx,
        customer: &str,
        amount: Money,
    ) -> Outcome<()> {
        let mut account = self.open(tx, &self.customer(customer), Some(customer))?;
        account.check_may_receive()?;
        tx.check_room(&mut account, amount)
    }

    pub(super) fn open_ledger_accounts(&self, tx: &mut Tx) -> Outcome<()> {
        add_currency(tx, &AddCurrency::new(&self.currency, self.decimals))?;
        let opened = tx.each(system_accounts(self), |tx, id| {
            let account = self.open(tx, &id, None)?;
            account.check_active()?;
            if controlled_accounts(self).any(|controlled| controlled == id) {
                // No coins would back a balance, or one that open work could give it.
                tx.check_unused(&account)?;
            }
            tx.keep_open(&id, true)
        });
        opened.map(drop)
    }
}

pub(in crate::treasury) fn find_account(
    tx: &mut Tx,
    id: &AccountId,
) -> Outcome<Option<AccountRecord>> {
    match tx.account(id) {
        Err(Stop::Refused(error)) if error.code() == "account_not_found" => Ok(None),
        found => found.map(Some),
    }
}

impl TreasuryRecord {
    /// The network's native coin.
    pub(in crate::treasury) fn coin(&self) -> Outcome<&TreasuryToken> {
        self.tokens
            .first()
            .ok_or_else(|| StorageError::damaged(&self.network, "it has no coin").into())
    }

    pub(in crate::treasury) fn token_at(&self, contract: &str) -> Option<&TreasuryToken> {
        self.tokens.iter().find(|token| token.address.as_deref() == Some(contract))
    }

    /// The token with this symbol or contract.
    pub(in crate::treasury) fn token(&self, name: &str) -> Result<&TreasuryToken, ChainError> {
        let named = self.tokens.iter().find(|token| *token.symbol == *name);
        named.or_else(|| self.token_at(&name.to_ascii_lowercase())).ok_or_else(|| {
            let (network, token) = (self.network.clone(), format!("{name:.42}"));
            ChainError::TokenNotFound { network, token }
        })
    }

    /// Like [`Self::token`], but refuses the native coin.
    pub(in crate::treasury) fn erc20(&self, name: &ChainText) -> Outcome<&TreasuryToken> {
        let token = self.token(name.as_str())?;
        if token.address.is_none() {
            return Err(invalid("token", "must be a token, not the native coin").into());
        }
        Ok(token)
    }

    /// The hot wallet or the settlement address, if `address` is either.
    pub(in crate::treasury) fn wallet_at(&self, address: &str) -> Option<CoinPlace> {
        let hot = (address == self.hot_wallet).then_some(CoinPlace::HotWallet);
        hot.or((address == self.settlement).then_some(CoinPlace::Settlement))
    }
}

request! {
    /// Adds an ERC-20 token to a network's treasury, with its ledger currency and accounts. Asking
    /// again changes nothing, not even the minimum.
    pub struct AddTreasuryToken {
        /// The network.
        network: ChainNetworkId,
        /// Its name on this network, such as `USDC`.
        symbol: TokenSymbol,
        /// Its contract.
        address: ChainText,
        /// How many decimals it has, 0 to 24. They are never read from the chain, and never change.
        decimals: i64,
    } optional {
        /// The smallest balance that is swept from a deposit address automatically. Without it, any
        /// amount is swept.
        min_collection: Amount,
    }
}

pub(crate) fn add_token(tx: &mut Tx, input: &AddTreasuryToken) -> Outcome<Treasury> {
    let mut token =
        TreasuryToken::new(&input.network, &input.symbol, ("decimals", input.decimals))?;
    token.address = Some(parse_address("address", &input.address)?);
    token.min_collection = input
        .min_collection
        .map_or(Ok(token.zero()), |it| token.threshold("min_collection", it))?;
    let mut treasury = TreasuryRecord::load(tx, &input.network)?;

    let same = |old: &&TreasuryToken| old.symbol == token.symbol || old.address == token.address;
    if let Some(old) = treasury.tokens.iter().find(same) {
        let compared = [
            ("address", old.address == token.address),
            ("decimals", old.decimals == token.decimals),
            ("symbol", old.symbol == token.symbol),
        ];
        let fields = compared.iter().filter(|(_, same)| !same).map(|(name, _)| (*name).into());
        let (kind, id, fields) = ("token".into(), old.currency.to_string(), Vec::from_iter(fields));
        if fields.is_empty() {
            return Treasury::read(tx, &input.network, true);
        }
        return Err(BookError::AlreadyExists { kind, id, fields }.into());
    }
    if treasury.tokens.len() > MAX_TOKENS {
        return Err(invalid("network", "already has 50 tokens").into());
    }
    token.open_ledger_accounts(tx)?;
    treasury.tokens.push(token);
    tx.put(treasury);
    tx.emit(ChainEvent::TokenAdded, &input.network);
    Treasury::read(tx, &input.network, false)
}

request! {
    /// Changes a token's `min_collection`. It applies to each address from that address's next
    /// deposit or sweep.
    pub struct ConfigureTreasuryToken {
        /// The network.
        network: ChainNetworkId,
        /// The token's symbol or contract.
        token: ChainText,
        /// The smallest balance that is swept from a deposit address automatically.
        min_collection: Amount,
    }
}

pub(crate) fn configure_token(
    tx: &mut Tx,
    input: &ConfigureTreasuryToken,
    _: &KeyedCall,
) -> Outcome<Treasury> {
    let mut treasury = TreasuryRecord::load(tx, &input.network)?;
    let symbol = treasury.erc20(&input.token)?.symbol.clone();
    for token in treasury.tokens.iter_mut().filter(|token| token.symbol == symbol) {
        token.min_collection = token.threshold("min_collection", input.min_collection)?;
    }
    tx.put(treasury);
    tx.emit(ChainEvent::TokenConfigured, &input.network);
    Treasury::read(tx, &input.network, false)
}
