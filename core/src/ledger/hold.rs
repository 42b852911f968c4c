//! Holds: reserving funds, moving their deadline, and letting them go.

use serde::{Deserialize, Serialize};

use super::note::{Note, is_default, request_with_note};
use super::{AccountId, CurrencyCode, LedgerError, LedgerEvent, audit, between, open_on};
use crate::api::declare::{reply, request, words};
use crate::api::request::{Field, Invalid, invalid};
use crate::book::Findings;
use crate::book::keys::{Claim, Made};
use crate::book::page::Limit;
use crate::book::record::{END, Indexed, Record, RecordId};
use crate::book::tx::{Outcome, Tx};
use crate::value::id::id;
use crate::{
    Amount, CorrelationId, Cursor, Duration, Key, Label, Metadata, Money, Page, Text, Time,
};

id! {
    /// Names a hold.
    HoldId
}

words! {
    /// Whether a hold still reserves anything.
    pub enum HoldStatus {
        /// It reserves what is `remaining`.
        Open,
        /// A capture ended it.
        Captured,
        /// It was let go. Parts of it may have been captured before.
        Released,
    }
}

words! {
    /// Why a hold was released.
    pub enum ReleaseReason {
        /// A caller, or the hold's controller, asked.
        Cancelled,
        /// Its deadline came.
        Expired,
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum HoldState {
    Open,
    Captured { at: Time },
    Released { at: Time, reason: ReleaseReason },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HoldRecord {
    pub id: HoldId,
    pub key: Key,
    pub source: AccountId,
    /// Only a controlled hold can be without one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub destination: Option<AccountId>,
    pub currency: CurrencyCode,
    pub amount: Money,
    pub captured: Money,
    pub state: HoldState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    /// Who alone may end it. The ledger gives the text no meaning.
    #[serde(default, skip_serializing_if = "is_default")]
    pub controller: Option<String>,
    pub at: Time,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Note,
}

/// Where open holds are listed: those of one source, or with no account, all.
fn holds_of(account: Option<&AccountId>) -> String {
    format!("holds/{}{END}", account.map_or("", |account| account))
}

impl Record for HoldRecord {
    const KIND: &'static str = "hold";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        self.state == HoldState::Open
    }

    fn indexed(&self) -> Indexed {
        let place = format!("{}{}", self.at.sortable(), self.id);
        let lists = [holds_of(None), holds_of(Some(&self.source))].into_iter();
        let lists = lists.chain(self.accounts().map(|account| open_on(account)));
        Indexed { deadline: self.expires_at, listings: lists.map(|list| list + &place).collect() }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        tx.release_hold(self.clone(), ReleaseReason::Expired).map(drop)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::hold(tx, self, findings)
    }

    fn redacted(&self) -> Option<Self> {
        Some(Self { note: self.note.redacted()?, ..self.clone() })
    }
}

impl HoldRecord {
    pub(super) fn accounts(&self) -> impl Iterator<Item = &AccountId> {
        std::iter::once(&self.source).chain(&self.destination)
    }

    pub(crate) fn remaining(&self) -> Money {
        match self.state {
            HoldState::Open => self.amount.less(self.captured),
            HoldState::Captured { .. } | HoldState::Released { .. } => {
                Money::zero(self.amount.scale())
            }
        }
    }

    pub(super) fn check_open(&self) -> Result<(), LedgerError> {
        let id = self.id;
        match self.state {
            HoldState::Open => Ok(()),
            HoldState::Captured { .. } => Err(LedgerError::HoldAlreadyCaptured { id }),
            HoldState::Released { reason: ReleaseReason::Cancelled, .. } => {
                Err(LedgerError::HoldAlreadyReleased { id })
            }
            HoldState::Released { reason: ReleaseReason::Expired, .. } => {
                Err(LedgerError::HoldExpired { id })
            }
        }
    }
}

/// What a new hold reserves, and for whom.
pub(crate) struct Reservation<'a> {
    pub id: HoldId,
    pub key: &'a Key,
    pub source: &'a AccountId,
    pub destination: Option<&'a AccountId>,
    /// In the source's currency, which the destination shares.
    pub amount: Money,
    pub expires_at: Option<Time>,
    pub controller: Option<&'a str>,
    pub note: Note,
}

impl Tx<'_> {
    pub(crate) fn hold(&mut self, id: HoldId) -> Outcome<HoldRecord> {
        self.find(&RecordId::keyed(id))?.ok_or_else(|| LedgerError::HoldNotFound { id }.into())
    }

    /// A hold that callers may end.
    pub(super) fn uncontrolled_hold(&mut self, id: HoldId) -> Outcome<HoldRecord> {
        let hold = self.hold(id)?;
        match hold.controller {
            Some(controller) => Err(LedgerError::HoldControlled { id, controller }.into()),
            None => Ok(hold),
        }
    }

    pub(crate) fn place_hold(&mut self, new: Reservation) -> Outcome<HoldRecord> {
        let mut source = self.account(new.source)?;
        source.check_active()?;
        if let Some(destination) = new.destination {
            self.account(destination)?.check_active()?;
        }
        source.check_funds(new.amount)?;

        let hold = HoldRecord {
            id: new.id,
            key: new.key.clone(),
            source: new.source.clone(),
            destination: new.destination.cloned(),
            currency: source.currency.clone(),
            amount: new.amount,
            captured: Money::zero(new.amount.scale()),
            state: HoldState::Open,
            expires_at: new.expires_at,
            controller: new.controller.map(String::from),
            at: self.now(),
            note: new.note,
        };
        source.held = source.sum(source.held, new.amount)?;
        self.put_account(source)?;
        for account in hold.accounts() {
            self.count_open(account, 1)?;
            self.link_text(account, &hold.note, hold.id())?;
        }
        self.emit(LedgerEvent::HoldPlaced, hold.id);
        self.put(hold.clone());
        Ok(hold)
    }

    /// Frees what is left of an open hold.
    pub(crate) fn release_hold(
        &mut self,
        hold: HoldRecord,
        reason: ReleaseReason,
    ) -> Outcome<HoldRecord> {
        let event = match reason {
            ReleaseReason::Cancelled => LedgerEvent::HoldReleased,
            ReleaseReason::Expired => LedgerEvent::HoldExpired,
        };
        let state = HoldState::Released { at: self.now(), reason };
        self.change_hold(&hold, HoldRecord { state, ..hold.clone() }, event)
    }

    /// Stores the next version of an open hold, and keeps its accounts in step.
    pub(super) fn change_hold(
        &mut self,
        old: &HoldRecord,
        new: HoldRecord,
        event: LedgerEvent,
    ) -> Outcome<HoldRecord> {
        old.check_open()?;
        if !new.live() {
            self.each(new.accounts(), |tx, account| tx.count_open(account, -1))?;
        }
        let mut source = self.account(&new.source)?;
        source.held = source.held.less(old.remaining().less(new.remaining()));
        // Not `put_account`: a capture has yet to take the same amount off the balance.
        source.overdrawn &= new.captured != old.captured || source.available().is_negative();
        self.put(source);
        self.emit(event, new.id);
        self.put(new.clone());
        Ok(new)
    }
}

/// The deadline that a request names, by its length or its end.
pub(super) fn deadline(
    tx: &Tx,
    ttl: Option<Duration>,
    expires_at: Option<Time>,
) -> Result<Option<Time>, Invalid> {
    let Some(end) = ttl.map(|ttl| tx.now().plus(ttl)) else { return Ok(expires_at) };
    if expires_at.is_some() {
        return Err(invalid("expires_at", "cannot be given together with a ttl"));
    }
    end.check().map_err(|invalid| invalid.about("its end").within("ttl"))?;
    Ok(Some(end))
}

pub(super) fn check_future(tx: &Tx, expires_at: Time) -> Result<(), LedgerError> {
    let now = tx.now();
    if expires_at > now { Ok(()) } else { Err(LedgerError::DeadlinePassed { expires_at, now }) }
}

reply! {
    /// A hold as it stands now.
    pub struct Hold {
        /// Its id.
        pub id: HoldId,
        /// The key of the command that placed it.
        pub key: Key,
        /// Whether it still reserves anything.
        pub status: HoldStatus,
        /// The account whose funds it reserves.
        pub source: AccountId,
        /// The account that a capture pays. A controlled hold may not have one yet.
        pub destination: Option<AccountId>,
        /// The currency of its amounts.
        pub currency: CurrencyCode,
        /// What it reserved at first.
        pub amount: Money,
        /// How much has been captured.
        pub captured: Money,
        /// What it reserves now.
        pub remaining: Money,
        /// When it is released, if it is still open then.
        pub expires_at: Option<Time>,
        /// Why it was released.
        pub release_reason: Option<ReleaseReason>,
        /// What alone can end it, if callers cannot.
        pub controller: Option<String>,
        /// The caller's own word for what it is.
        pub kind: Option<Label>,
        /// When its captures count for the business, if the caller said.
        pub effective_at: Option<Time>,
        /// The caller's own notes.
        pub metadata: Metadata,
        /// Who asked for it.
        pub actor: Option<Label>,
        /// Why it was placed.
        pub reason: Option<Text>,
        /// The correlation id of the call that placed it.
        pub correlation_id: Option<CorrelationId>,
        /// When it was placed.
        pub created_at: Time,
        /// When it stopped being open.
        pub ended_at: Option<Time>,
        /// Whether it was already as this call asked.
        pub replayed: bool,
    }
}

impl Hold {
    fn of(hold: HoldRecord, replayed: bool) -> Self {
        let (status, ended_at, release_reason) = match hold.state {
            HoldState::Open => (HoldStatus::Open, None, None),
            HoldState::Captured { at } => (HoldStatus::Captured, Some(at), None),
            HoldState::Released { at, reason } => (HoldStatus::Released, Some(at), Some(reason)),
        };
        Self {
            remaining: hold.remaining(),
            id: hold.id,
            key: hold.key,
            status,
            source: hold.source,
            destination: hold.destination,
            currency: hold.currency,
            amount: hold.amount,
            captured: hold.captured,
            expires_at: hold.expires_at,
            release_reason,
            controller: hold.controller,
            kind: hold.note.kind,
            effective_at: hold.note.effective_at,
            metadata: hold.note.metadata,
            actor: hold.note.actor,
            reason: hold.note.reason,
            correlation_id: hold.note.correlation_id,
            created_at: hold.at,
            ended_at,
            replayed,
        }
    }
}

impl Made for Hold {
    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn recall(tx: &mut Tx, id: &str) -> Outcome<Self> {
        Ok(Self::of(tx.get_keyed(id)?, true))
    }
}

request_with_note! {
    /// Reserves an amount for a destination. It writes no entry: it lowers what is available until
    /// it is captured or released. Its captures carry its kind, notes and reason.
    pub struct PlaceHold {
        /// The account whose funds to reserve.
        source: AccountId,
        /// The account that a capture will pay.
        destination: AccountId,
        /// More than zero, with no more decimals than the currency has.
        amount: Amount,
    } optional {
        /// How long it lasts. With no deadline it lasts until a caller ends it.
        ttl: Duration,
        /// When it ends, in place of `ttl`.
        expires_at: Time,
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn hold(tx: &mut Tx, input: &PlaceHold, claim: &Claim) -> Outcome<Hold> {
    let expires_at = deadline(tx, input.ttl, input.expires_at)?;
    let (_, amount) = between(tx, [&input.source, &input.destination], input.amount)?;
    expires_at.map(|expires_at| check_future(tx, expires_at)).transpose()?;

    let hold = tx.place_hold(Reservation {
        id: claim.id.into(),
        key: &claim.key,
        source: &input.source,
        destination: Some(&input.destination),
        amount,
        expires_at,
        controller: None,
        note: input.note(),
    })?;
    Ok(Hold::of(hold, false))
}

request! {
    /// Frees what is left of a hold. Asking again, or after it expired, gives the same hold.
    pub struct Release {
        /// The hold.
        id: HoldId,
    }
}

pub(crate) fn release(tx: &mut Tx, input: &Release) -> Outcome<Hold> {
    let hold = tx.uncontrolled_hold(input.id)?;
    match hold.state {
        HoldState::Released { .. } => Ok(Hold::of(hold, true)),
        HoldState::Captured { .. } => Err(LedgerError::HoldAlreadyCaptured { id: hold.id }.into()),
        HoldState::Open => Ok(Hold::of(tx.release_hold(hold, ReleaseReason::Cancelled)?, false)),
    }
}

request! {
    /// Moves an open hold's deadline to a later time. Asking again changes nothing.
    pub struct ExtendHold {
        /// The hold.
        id: HoldId,
        /// The new deadline.
        expires_at: Time,
    }
}

pub(crate) fn extend_hold(tx: &mut Tx, input: &ExtendHold) -> Outcome<Hold> {
    let hold = tx.uncontrolled_hold(input.id)?;
    hold.check_open()?;
    if hold.expires_at == Some(input.expires_at) {
        return Ok(Hold::of(hold, true));
    }
    if hold.expires_at.is_none_or(|current| current > input.expires_at) {
        return Err(
            LedgerError::DeadlineNotLater { id: hold.id, expires_at: hold.expires_at }.into()
        );
    }

    let hold = HoldRecord { expires_at: Some(input.expires_at), ..hold };
    tx.emit(LedgerEvent::HoldExtended, hold.id);
    tx.put(hold.clone());
    Ok(Hold::of(hold, false))
}

request! {
    /// One hold, by its id.
    pub struct GetHold {
        /// The hold.
        id: HoldId,
    }
}

pub(crate) fn get_hold(tx: &mut Tx, input: &GetHold) -> Outcome<Hold> {
    Ok(Hold::of(tx.hold(input.id)?, false))
}

request! {
    /// The open holds, oldest first.
    pub struct ListOpenHolds {} optional {
        /// Only those that reserve this account's funds.
        account: AccountId,
        /// The `next` of the page before.
        after: Cursor,
        /// The most to give, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_holds(tx: &mut Tx, input: &ListOpenHolds) -> Outcome<Page<Hold>> {
    let limit = Limit::new(input.limit)?;
    input.account.as_ref().map(|account| tx.account(account)).transpose()?;
    let listed = tx.listed(&holds_of(input.account.as_ref()), input.after.as_ref(), limit.probe());
    limit.page(tx, listed, |tx, id| Ok(Hold::of(tx.get(&id)?, false)))
}
