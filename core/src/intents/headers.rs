//! The EVM headers that a network's intents share, so that each is read from a node once.
//!
//! Every intent still follows parent hashes itself, from a final block down to its own. This is
//! only a cache between it and the node: it answers a call that another intent has made, and holds
//! back one that another is making.

use serde::{Deserialize, Serialize};

use super::dispatch::StepReport;
use super::machine::IntentMachine;
use super::model::{ChainNetworkId, Header, SharedCall, network_scope};
use super::record::{IntentRecord, intent_listing};
use crate::Time;
use crate::kernel::{END, Outcome, Record, RecordId, Scope, Tx};

const HEADERS_PER_PAGE: i64 = 32;
/// Bounds the pages that one intent loads in one claim.
const MAX_CACHED_ANSWERS: i64 = 4096;

/// The headers that were read at some consecutive heights, the latest one for each height.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct HeaderPageRecord {
    network: ChainNetworkId,
    page: i64,
    headers: Vec<Header>,
}

fn page_id(network: &str, page: i64) -> RecordId {
    RecordId::new(format_args!("headers/{network}{END}{page}"))
}

impl Record for HeaderPageRecord {
    const KIND: &'static str = "chain_headers";

    fn id(&self) -> RecordId {
        page_id(&self.network, self.page)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }
}

impl HeaderPageRecord {
    fn load(tx: &mut Tx, network: &ChainNetworkId, height: i64) -> Outcome<Self> {
        let page = height / HEADERS_PER_PAGE;
        let empty = || Self { network: network.clone(), page, headers: Vec::new() };
        Ok(tx.find(&page_id(network, page))?.unwrap_or_else(empty))
    }
}

/// The header that decides what is final, as an intent last read it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HeadRecord {
    network: ChainNetworkId,
    header: Header,
    /// Whether it is the latest block, and not the finalized one.
    by_depth: bool,
    reader: String,
    at: Time,
}

fn head_id(network: &str) -> RecordId {
    RecordId::new(format_args!("head/{network}"))
}

impl Record for HeadRecord {
    const KIND: &'static str = "chain_head";

    fn id(&self) -> RecordId {
        head_id(&self.network)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }
}

impl HeadRecord {
    /// Whether another intent read it during this one's last wait.
    fn is_news_to(&self, machine: &IntentMachine) -> bool {
        let wait = machine.network.settings.backoff_ms(machine.progress.waits.saturating_sub(1));
        self.reader != machine.intent_id
            && self.by_depth == machine.progress.by_depth
            && (self.at..=self.at.plus_millis(wait)).contains(&machine.now)
    }
}

/// Stores the answer to the step that `machine` awaits, if other intents can use it.
pub(super) fn remember(tx: &mut Tx, machine: &IntentMachine, report: &StepReport) -> Outcome<()> {
    let (Some(call), StepReport::Answer(Ok(block))) = (machine.progress.shared_call(), report)
    else {
        return Ok(());
    };
    let (Ok(header), network) = (Header::read(block), machine.network.id.clone()) else {
        return Ok(());
    };
    match call {
        SharedCall::Head => {
            tx.prefetch([head_id(&network)])?;
            let (by_depth, reader) = (machine.progress.by_depth, machine.intent_id.clone());
            tx.put(HeadRecord { network, header, by_depth, reader, at: machine.now });
        }
        SharedCall::Header { height, hash } if (header.height, &*header.hash) == (height, hash) => {
            let mut page = HeaderPageRecord::load(tx, &network, height)?;
            page.headers.retain(|old| old.height != height);
            page.headers.push(header);
            tx.put(page);
        }
        SharedCall::Header { .. } => {}
    }
    Ok(())
}

/// Takes a due intent as far as the stored headers go. Returns false if it then has to wait.
pub(super) fn needs_own_step(tx: &mut Tx, machine: &mut IntentMachine) -> Outcome<bool> {
    // A lost step starts the round again.
    if machine.progress.leased {
        return Ok(true);
    }
    machine.progress.by_depth = machine.network.settings.confirmations.is_some();
    let mut headers = Vec::new();
    for answered in 0..MAX_CACHED_ANSWERS {
        let Some(call) = machine.progress.shared_call() else { break };
        if let (HEADERS_PER_PAGE, SharedCall::Header { height, .. }) = (answered, call) {
            prefetch_below(tx, machine, height)?;
        }
        let Some(header) = cached(tx, machine, call, &mut headers)? else {
            let waits = is_asked(tx, machine, call)?;
            if waits {
                machine.progress.due =
                    Some(machine.now.plus_millis(machine.network.settings.backoff_ms(0)));
            }
            return Ok(!waits);
        };
        machine.on_report(&StepReport::Answer(Ok(&header.to_answer())));
        if machine.progress.due != Some(machine.now) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Loads the rest of a long walk in one query. Each query makes the whole claim run again.
fn prefetch_below(tx: &mut Tx, machine: &IntentMachine, height: i64) -> Outcome<()> {
    let attempt = machine.attempt();
    let landed = attempt.landing.as_ref().map(|landing| landing.block);
    let goal = landed.or(attempt.nonce_use.as_ref().map(|seen| seen.height)).unwrap_or(height);
    let pages =
        goal.max(height - MAX_CACHED_ANSWERS) / HEADERS_PER_PAGE..=height / HEADERS_PER_PAGE;
    tx.prefetch(pages.map(|page| page_id(&machine.network.id, page)))
}

/// `loaded` keeps the last page from one call to the next.
fn cached(
    tx: &mut Tx,
    machine: &IntentMachine,
    call: SharedCall,
    loaded: &mut Vec<Header>,
) -> Outcome<Option<Header>> {
    let network = &machine.network.id;
    let SharedCall::Header { height, hash } = call else {
        let head = tx.find::<HeadRecord>(&head_id(network))?;
        return Ok(head.filter(|head| head.is_news_to(machine)).map(|head| head.header));
    };
    if loaded.iter().all(|header| header.height != height) {
        *loaded = HeaderPageRecord::load(tx, network, height)?.headers;
    }
    Ok(loaded.iter().find(|header| header.height == height && header.hash == hash).cloned())
}

/// Whether another intent has this call out, under a lease that has not run out.
fn is_asked(tx: &mut Tx, machine: &IntentMachine, call: SharedCall) -> Outcome<bool> {
    let network = &machine.network;
    let list = format!("{}{}/", intent_listing("asking", &network.id, None), call.name());
    let askers = tx.listed_in(&network_scope(&network.id), &list, None, 4)?;
    let ends = tx.each(askers, |tx, (_, id)| Ok(tx.get::<IntentRecord>(&id)?.progress.due))?;
    let lease = machine.now.plus_millis(1)..=machine.now.plus_millis(network.settings.lease_ms);
    Ok(ends.iter().flatten().any(|end| lease.contains(end)))
}
