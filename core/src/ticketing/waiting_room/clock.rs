//! Getting a waiting room going again after the clock has been ahead.
//!
//! The room's next turn and the admissions of that time lie in the future, so no deadline comes to
//! mend them. Whichever call next looks at the room does it, even a poll.
//!
//! That call cannot tell a corrected clock from one that is wrongly behind. So an admission keeps
//! its first date, and goes back to it if the clock does.

use super::{WaitingRoom, admitted_prefix};
use crate::kernel::{Outcome, Tx};
use crate::ticketing::{BuyerRecord, PerformanceRecord, QueueStage, performance_scope};
use crate::{Cursor, Time};

/// Admissions are at most a second apart, and two hosts' clocks may differ by another.
const MAX_AHEAD_MS: i64 = 2000;
const ADMISSIONS_PER_STEP: usize = 100;

impl WaitingRoom {
    /// Brings the next turn back to the present, if only a wrong clock can have put it so far ahead.
    pub(in crate::ticketing) fn follow_clock(
        tx: &mut Tx,
        performance: &PerformanceRecord,
    ) -> Outcome<()> {
        let (mut room, now) = (Self::load(tx, &performance.id)?, tx.now());
        let resumes_at = if room.closed { now } else { performance.opening(now).max(now) };
        if room.next.0 <= resumes_at.plus_millis(MAX_AHEAD_MS) || tx.is_read_only() {
            return Ok(());
        }
        tx.next_position(&performance_scope(&performance.id))?;
        room.next = (resumes_at, 0);
        room.redate_admissions(tx, None)?;
        tx.put(room);
        Ok(())
    }

    /// Ends an admission at its deadline, unless it was dated back and the clock has since reached
    /// its first date.
    pub(in crate::ticketing) fn expire_admission(
        tx: &mut Tx,
        mut buyer: BuyerRecord,
    ) -> Outcome<()> {
        match (buyer.first_admitted_at.take(), buyer.stage()) {
            (Some(first), Some(QueueStage::Admitted { turn, at, until }))
                if first <= tx.called_at() =>
            {
                let until = first.plus_millis(until.millis() - at.millis());
                buyer.set_stage(QueueStage::Admitted { turn, at: first, until });
                tx.put(buyer);
                Ok(())
            }
            _ => Self::remove_buyer(tx, buyer),
        }
    }

    /// Goes on with the admissions that one step had no room for.
    pub(in crate::ticketing) fn redate_more(mut self, tx: &mut Tx) -> Outcome<()> {
        let after = self.redating.take().map(|(_, after)| after);
        self.redate_admissions(tx, after.as_ref())?;
        tx.put(self);
        Ok(())
    }

    /// Makes the admissions that are dated in the future begin now, one page of them.
    fn redate_admissions(&mut self, tx: &mut Tx, after: Option<&Cursor>) -> Outcome<()> {
        let (scope, list) =
            (performance_scope(&self.performance), admitted_prefix(&self.performance));
        let page = tx.listed_in(&scope, &list, after, ADMISSIONS_PER_STEP)?;
        self.redating = page.get(ADMISSIONS_PER_STEP - 1).map(|(last, _)| (tx.now(), last.clone()));
        let redate = |tx: &mut Tx, (_, id)| {
            let (mut buyer, now): (BuyerRecord, Time) = (tx.get(&id)?, tx.now());
            if let Some(QueueStage::Admitted { turn, at, until }) = buyer.stage()
                && at > now
            {
                let until = now.plus_millis(until.millis() - at.millis());
                buyer.set_stage(QueueStage::Admitted { turn, at: now, until });
                buyer.first_admitted_at.get_or_insert(at);
                tx.put(buyer);
            }
            Ok(())
        };
        tx.each(page, redate).map(drop)
    }
}
