//! Admitting buyers from the queue, and removing them from the room.

use super::{WaitingRoom, admitted_prefix, queue_number_prefix, queue_prefix, spacing_micros};
use crate::kernel::{Outcome, Stop, Tx};
use crate::ticketing::{
    BotVerdict, BuyerRecord, PerformanceRecord, QueueStage, SalesChannel, SeatHoldRecord,
    TicketingEvent, performance_scope, shuffle,
};

/// How many buyers are loaded together when they are taken from a list one after another.
const MAX_LOOK_AHEAD: i64 = 128;
/// The same for a shuffled queue, in which each buyer is a range of the query.
const MAX_SHUFFLED_LOOK_AHEAD: i64 = 32;

impl WaitingRoom {
    /// Gives the buyer at the head of the queue their turn.
    pub(in crate::ticketing) fn admit_next(mut self, tx: &mut Tx) -> Outcome<()> {
        let performance = PerformanceRecord::load(tx, &self.performance)?;
        // Nothing called the book for longer than `outage_ms`, so nobody could have used an
        // admission. The queue resumes from the time of this call.
        if tx.now().plus_millis(performance.settings.outage_ms) < tx.called_at() {
            self.next = (tx.called_at(), 0);
            tx.put(self);
            return Ok(());
        }
        let buyer = self.buyer_after(tx, &performance, self.served);
        if let Err(Stop::NeedsLoad) = buyer {
            self.prefetch_due_buyers(tx, &performance)?;
        }
        self.admit(tx, &performance, buyer?);
        Ok(())
    }

    /// The waiting buyer who is next once `served` turns have passed.
    fn buyer_after(
        &self,
        tx: &mut Tx,
        performance: &PerformanceRecord,
        served: i64,
    ) -> Outcome<BuyerRecord> {
        let number = match performance.shuffle.filter(|_| served < self.early) {
            Some(key) => shuffle::backward(key, self.early, served),
            None => served,
        };
        self.first_listed_buyer(tx, &queue_number_prefix(&self.performance, number))
    }

    /// Each admission sets the deadline of the next, so without this each would cost two queries.
    fn prefetch_due_buyers(&self, tx: &mut Tx, performance: &PerformanceRecord) -> Outcome<()> {
        let overdue_micros = (tx.called_at().millis() - tx.now().millis()).saturating_mul(1000);
        let due = self.waiting().min(1 + overdue_micros / spacing_micros(&performance.settings));
        if performance.shuffle.is_none() || self.served >= self.early {
            return self.prefetch_listed(tx, &queue_prefix(&self.performance), due);
        }
        let turns = self.served..self.served + due.min(MAX_SHUFFLED_LOOK_AHEAD);
        tx.each(turns, |tx, served| self.buyer_after(tx, performance, served)).map(drop)
    }

    fn prefetch_listed(&self, tx: &mut Tx, prefix: &str, count: i64) -> Outcome<()> {
        let limit = count.clamp(1, MAX_LOOK_AHEAD) as usize;
        let listed = tx.listed_in(&performance_scope(&self.performance), prefix, None, limit)?;
        tx.prefetch(listed.into_iter().map(|(_, id)| id))
    }

    /// Admits the buyer whose turn it is. A blocked buyer is skipped instead, which does not delay
    /// the next admission.
    pub(super) fn admit(
        mut self,
        tx: &mut Tx,
        performance: &PerformanceRecord,
        mut buyer: BuyerRecord,
    ) {
        self.served += 1;
        if buyer.verdict == Some(BotVerdict::Block) {
            buyer.set_stage(QueueStage::Ended);
            tx.emit(TicketingEvent::BuyerLeft, buyer.subject());
        } else {
            let until = tx.now().plus_seconds(performance.settings.admission_seconds);
            buyer.set_stage(QueueStage::Admitted { turn: self.served, at: tx.now(), until });
            let micros = self.next.1 + spacing_micros(&performance.settings);
            self.next = (self.next.0.plus_millis(micros / 1000), micros % 1000);
            self.inside += 1;
            tx.emit(TicketingEvent::BuyerAdmitted, buyer.subject());
        }
        tx.put(buyer);
        tx.put(self);
    }

    /// Removes one buyer from a closed room. The room stays due until it is empty, so each step is
    /// small however long the queue was.
    pub(in crate::ticketing) fn drain_one(self, tx: &mut Tx) -> Outcome<()> {
        let listing = if self.inside > 0 { admitted_prefix } else { queue_prefix };
        let prefix = listing(&self.performance);
        let buyer = self.first_listed_buyer(tx, &prefix);
        if let Err(Stop::NeedsLoad) = buyer {
            self.prefetch_listed(tx, &prefix, MAX_LOOK_AHEAD)?;
        }
        Self::remove_buyer(tx, buyer?)
    }

    /// Ends a buyer's admission, and any online hold that was made under it. In a closed room it
    /// also removes buyers who are still waiting.
    pub(in crate::ticketing) fn remove_buyer(tx: &mut Tx, mut buyer: BuyerRecord) -> Outcome<()> {
        let was_waiting = matches!(buyer.stage(), Some(QueueStage::Waiting { .. }));
        Self::update(tx, &buyer.performance, |room| {
            if was_waiting { room.served += 1 } else { room.inside -= 1 }
        })?;
        let hold = SeatHoldRecord::load_open(tx, &buyer)?;
        if let Some(hold) = hold.filter(|hold| hold.channel == SalesChannel::Online) {
            hold.expire_or_release(tx, &mut buyer)?;
        }
        buyer.set_stage(QueueStage::Ended);
        buyer.first_admitted_at = None;
        tx.emit(TicketingEvent::BuyerLeft, buyer.subject());
        tx.put(buyer);
        Ok(())
    }
}
