//! A performance's settings, and the two requests that set them.

use super::{MAX_PARTY_SIZE, PerformanceId, SetTicketPrice, VenueId};
use crate::ledger::{AccountId, CurrencyCode};
use crate::wire::settings;
use crate::{Key, Time};

const WEEK_SECONDS: i64 = 604_800;
const MAX_COUNT: i64 = 1_000_000_000;

settings! {
    /// How a performance is sold.
    pub struct PerformanceSettings(()) {
        switches {
            /// Whether an admission takes effect only once the host's verdict is `pass`. Off by
            /// default.
            require_verdict = false;
        }
        numbers {
            /// How long saved options stay valid for joining the queue. 900 by default.
            options_seconds = 900 in 1..=WEEK_SECONDS;
            /// How many buyers are admitted each second, evenly spaced. 100 by default.
            admit_per_second = 100 in 1..=1_000_000;
            /// If an admission is overdue by more than this before any call reaches the book, the
            /// gap counts as an outage, and the whole queue is postponed until that call. Keep it
            /// above the time between polls. 6,000 by default.
            outage_ms = 6000 in 1..=WEEK_SECONDS * 1000;
            /// The most buyers who may be admitted at one time. The default, 0, means no limit.
            max_inside = 0 in 0..=MAX_COUNT;
            /// How long an admission lasts. 900 by default.
            admission_seconds = 900 in 1..=WEEK_SECONDS;
            /// Buyers up to this rank are near the front, and poll every `near_poll_ms`. 1,000 by
            /// default.
            near_rank = 1000 in 0..=MAX_COUNT;
            /// Buyers past this rank are far back, and poll every `far_poll_ms`. 10,000 by default.
            far_rank = 10_000 in 0..=MAX_COUNT;
            /// The time between polls near the front of the queue. 1,500 by default.
            near_poll_ms = 1500 in 1..=3_600_000;
            /// The time between polls in the middle of the queue, and between polls of a hold or an
            /// order. 3,000 by default.
            poll_ms = 3000 in 1..=3_600_000;
            /// The time between polls far back in the queue. 5,000 by default.
            far_poll_ms = 5000 in 1..=3_600_000;
            /// The most blocks in a recommendation. 10 by default.
            max_blocks = 10 in 1..=1000;
            /// The most seats in one hold or order, up to 32. 8 by default.
            max_seats = 8 in 1..=MAX_PARTY_SIZE;
            /// How long a hold lasts. 300 by default.
            hold_seconds = 300 in 1..=WEEK_SECONDS;
            /// How long after the first hold's deadline the holds that replace it may last. 300 by
            /// default.
            renewal_seconds = 300 in 0..=WEEK_SECONDS;
            /// The time to pay for an order. 600 by default.
            payment_seconds = 600 in 1..=WEEK_SECONDS;
            /// The most tickets that one buyer may have, over all orders. The default, 0, means no
            /// limit.
            max_tickets_per_buyer = 0 in 0..=MAX_COUNT;
        }
        others {}
    }

    /// Puts a venue's seats on sale. Repeating the same request returns the performance in its
    /// current state.
    pub struct AddPerformance {
        /// Any name that no other performance has.
        id: PerformanceId,
        /// Where it takes place.
        venue: VenueId,
        /// The currency of its prices, which has been added to the ledger.
        currency: CurrencyCode,
        /// At least one price for each category of the venue.
        prices: Vec<SetTicketPrice>,
    } optional {
        /// When admissions begin. Immediately unless given.
        opens_at: Time,
        /// The seed for shuffling the buyers who join before `opens_at`. Keep it secret until then.
        shuffle_seed: Key,
        /// The account that sales are paid from, which tracks what the payment provider owes. It
        /// must be given together with `revenue_account`.
        provider_account: AccountId,
        /// The account that sales are paid to. Without it no money is posted.
        revenue_account: AccountId,
    }

    /// Changes the settings and prices that are given. Existing deadlines and orders are not
    /// affected.
    pub struct ConfigurePerformance {
        /// The performance.
        id: PerformanceId,
    } optional {
        /// Replaces all prices.
        prices: Vec<SetTicketPrice>,
        /// Whether the settings that are not given go back to their defaults. Off unless given.
        reset_settings: bool,
    }
}
