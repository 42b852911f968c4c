//! Links: a partner's invitation to place one order, with the wait that the partner chose.

use serde::{Deserialize, Serialize};

use super::deadline::MatchingDeadline;
use super::{
    MarketId, MarketRecord, MatchOrderId, MatchingError, MatchingEvent, audit, market_scope,
};
use crate::kernel::{
    Findings, Indexed, KeyedCall, Outcome, Record, RecordId, Scope, Tx, replayable,
};
use crate::wire::{id, reply, request, string_enum};
use crate::{Key, Time};

id! {
    /// Names a link.
    MatchLinkId
}

string_enum! {
    /// What a link is for, which decides how long it is valid.
    pub enum MatchLinkKind {
        /// Valid for the market's `link_valid_seconds`.
        Payment,
        /// Valid for the market's `deposit_link_valid_seconds`.
        Deposit,
    }
}

string_enum! {
    /// Whether a link can still be used to place an order.
    pub enum MatchLinkStatus {
        /// It can be used.
        Open,
        /// An order was placed through it. It has no further effect.
        Used,
        /// It expired before it was used.
        Expired,
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum LinkState {
    Open,
    Used(MatchOrderId),
    Expired,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LinkRecord {
    pub id: MatchLinkId,
    pub key: Key,
    market: MarketId,
    kind: MatchLinkKind,
    wait_seconds: Option<i64>,
    pub state: LinkState,
    expires_at: Time,
    at: Time,
}

impl Record for LinkRecord {
    const KIND: &'static str = "match_link";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        self.state == LinkState::Open
    }

    fn indexed(&self) -> Indexed {
        Indexed { deadline: Some(self.expires_at), listings: Vec::new() }
    }

    fn scope(&self) -> Option<Scope> {
        Some(market_scope(&self.market))
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        MatchingDeadline::Link(self).apply(tx)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::link(tx, self, findings)
    }
}

impl LinkRecord {
    pub(super) fn load(tx: &mut Tx, id: MatchLinkId) -> Outcome<Self> {
        tx.find(&RecordId::keyed(id))?.ok_or_else(|| MatchingError::MatchLinkNotFound { id }.into())
    }
}

/// Marks a link as used by `order`, and returns the wait that the link asks for.
pub(super) fn use_link(
    tx: &mut Tx,
    id: MatchLinkId,
    market: &MarketId,
    order: MatchOrderId,
) -> Outcome<Option<i64>> {
    let link = LinkRecord::load(tx, id)?;
    if link.market != *market {
        return Err(MatchingError::MatchLinkNotFound { id }.into());
    }
    match link.state {
        LinkState::Used(_) => Err(MatchingError::MatchLinkUsed { id }.into()),
        LinkState::Expired => Err(MatchingError::MatchLinkExpired { id }.into()),
        LinkState::Open => {
            tx.put(LinkRecord { state: LinkState::Used(order), ..link.clone() });
            Ok(link.wait_seconds)
        }
    }
}

reply! {
    /// A link as it stands now.
    pub struct MatchLink {
        /// Its id. Anyone who knows the book's name and the key can compute it.
        pub id: MatchLinkId,
        /// The key of the command that made it.
        pub key: Key,
        /// The market of its order.
        pub market: MarketId,
        /// What it is for.
        pub kind: MatchLinkKind,
        /// Whether it can still be used to place an order.
        pub status: MatchLinkStatus,
        /// The wait that it asks for, as it was given.
        pub wait_seconds: Option<i64>,
        /// The order that was placed through it.
        pub order: Option<MatchOrderId>,
        /// When it can no longer be used.
        pub expires_at: Time,
        /// When it was made.
        pub created_at: Time,
        /// Whether an earlier call had already made it.
        pub replayed: bool,
    }
}

impl MatchLink {
    fn of(link: LinkRecord, replayed: bool) -> Self {
        let LinkRecord { id, key, market, kind, wait_seconds, state, expires_at, at } = link;
        let (status, order) = match state {
            LinkState::Open => (MatchLinkStatus::Open, None),
            LinkState::Used(order) => (MatchLinkStatus::Used, Some(order)),
            LinkState::Expired => (MatchLinkStatus::Expired, None),
        };
        let created_at = at;
        Self {
            id,
            key,
            market,
            kind,
            status,
            wait_seconds,
            order,
            expires_at,
            created_at,
            replayed,
        }
    }
}

replayable!(MatchLink.id, |tx, id| Ok(Self::of(tx.get_keyed(id)?, true)));

request! {
    /// Makes a link through which one order can be placed.
    pub struct CreateMatchLink {
        /// The market of that order.
        market: MarketId,
    } optional {
        /// What it is for. `payment` unless given.
        kind: MatchLinkKind,
        /// How long the order waits for peers. It overrides the order's own value, even when it is
        /// 0.
        wait_seconds: i64,
    }
}

pub(crate) fn create_link(
    tx: &mut Tx,
    input: &CreateMatchLink,
    keyed: &KeyedCall,
) -> Outcome<MatchLink> {
    let market = MarketRecord::load(tx, &input.market)?;
    let kind = input.kind.unwrap_or(MatchLinkKind::Payment);
    let valid_seconds = match kind {
        MatchLinkKind::Payment => market.settings.link_valid_seconds,
        MatchLinkKind::Deposit => market.settings.deposit_link_valid_seconds,
    };
    let link = LinkRecord {
        id: keyed.id.into(),
        key: keyed.key.clone(),
        market: market.id,
        kind,
        wait_seconds: input.wait_seconds,
        state: LinkState::Open,
        expires_at: tx.now().plus_seconds(valid_seconds),
        at: tx.now(),
    };
    tx.emit(MatchingEvent::LinkCreated, link.id);
    tx.put(link.clone());
    Ok(MatchLink::of(link, false))
}

request! {
    /// One link, by its id.
    pub struct GetMatchLink {
        /// The link.
        id: MatchLinkId,
    }
}

pub(crate) fn link(tx: &mut Tx, input: &GetMatchLink) -> Outcome<MatchLink> {
    Ok(MatchLink::of(LinkRecord::load(tx, input.id)?, false))
}
