//! Sells reserved seats under heavy demand: a waiting room, best-seat search, holds and orders.
//!
//! Its operations, in the order they are needed:
//!
//! 1. **Set up**: [`AddVenue`] with a plan from [`parse_plan`], [`parse_workbook`] or [`grid_plan`], then
//!    [`AddPerformance`].
//! 2. **Queue**: [`SaveBuyerOptions`], [`JoinQueue`], then poll [`GetQueuePlace`] until admitted.
//!    The host may [`RecordVerdict`].
//! 3. **Choose**: [`RecommendBlocks`], then [`HoldSeats`].
//! 4. **Buy**: [`PlaceTicketOrder`], then [`RecordTicketPayment`] for each payment report.
//! 5. **Admit**: [`CheckIn`] for each scan of a ticket.
//! 6. **Manage**: [`BlockSeats`], [`ListTicketOrders`], [`CancelTicket`],
//!    [`ListOpenTicketPayments`], [`ClosePerformance`].
//!
//! [`best_seats`] and [`rank_blocks`] are the same rules that the book uses, as pure functions for
//! callers who keep their own tables. A [`SeatMap`] runs them without indexing the plan again each
//! time.

mod audit;
mod availability;
mod buyer;
mod checkout;
mod choice;
mod deadline;
mod error;
mod event;
mod funds;
mod hold;
mod late_payment;
mod map;
mod order;
mod order_line;
mod order_list;
mod payment;
mod performance;
mod plan;
mod posting;
mod price;
mod queue;
mod recent_seats;
mod refund;
mod sale;
mod section;
mod selection;
mod settings;
mod shuffle;
mod ticket;
mod venue;
mod waiting_room;

pub use availability::{
    BlockSeats, GetSeatAvailability, GetSeatMapSvg, PlaceCounts, SeatAvailability, SeatStatuses,
    UnblockSeats,
};
pub(crate) use availability::{availability, block_seats, seat_map, unblock_seats};
pub(crate) use buyer::save_options;
pub use buyer::{
    BotVerdict, BuyerId, BuyerOptions, SalesChannel, SaveBuyerOptions, SavedBuyerOptions,
};
use buyer::{
    BuyerRecord, QueueEntry, QueueStage, buyer_id, buyer_subject, check_seat_count,
    parse_buyer_subject,
};
pub use checkout::PlaceTicketOrder;
pub(crate) use checkout::place_order;
pub use error::TicketingError;
pub use event::TicketingEvent;
use hold::SeatHoldRecord;
pub use hold::{GetSeatHold, ReleaseSeats, SeatHold, SeatHoldId, SeatHoldStatus};
pub(crate) use hold::{release_seats, seat_hold};
pub use map::{
    BestSeats, BlockPreference, BlockScore, BlockTags, FindBestSeats, GeneralAdmissionBlock, Party,
    RankBlocks, RankedBlock, RenderPlan, SeatMap, SeatSet, Seating, Wishes, best_seats,
    rank_blocks, render_plan,
};
use map::{MAX_PARTY_SIZE, SeatStatus};
use order::TicketOrderRecord;
pub use order::{CancelTicketOrder, GetTicketOrder, TicketOrder, TicketOrderId, TicketOrderStatus};
pub(crate) use order::{cancel_order, order};
pub use order_line::{SetTicketOrderLine, TicketOrderLine, TicketOrderLineKind};
pub use order_list::ListTicketOrders;
pub(crate) use order_list::orders;
use payment::payment_id;
pub use payment::{
    GetTicketPayment, ListOpenTicketPayments, ResolveTicketPayment, TicketPayment, TicketPaymentId,
    TicketPaymentReason, TicketPaymentResult, TicketPaymentStatus,
};
pub(crate) use payment::{open_payments, payment, resolve_payment};
pub use performance::{ClosePerformance, GetPerformance, Performance, PerformanceId};
use performance::{PerformanceRecord, performance_id, performance_scope};
pub(crate) use performance::{
    add_performance, close_performance, configure_performance, performance,
};
use plan::{DEFAULT_CATEGORY, MAX_BLOCKS, MAX_SEATS, SEAT_PITCH, invalid_plan};
pub use plan::{
    GridBlock, GridPlan, ParsePlan, ParseWorkbook, PlanColumns, PlanSeat, PlanText, SeatMark,
    SeatName, SeatNames, SeatPlan, WorkbookBytes, grid_plan, parse_plan, parse_workbook,
};
use price::{PriceRecord, price_list};
pub use price::{SetTicketPrice, TicketPrice};
pub use queue::{EndAdmission, GetQueuePlace, JoinQueue, QueuePlace, QueueStatus, RecordVerdict};
pub(crate) use queue::{end_admission, join_queue, queue_place, record_verdict};
pub use refund::CancelTicket;
pub(crate) use refund::cancel_ticket;
pub(crate) use sale::record_payment;
pub use sale::{PaymentReference, RecordTicketPayment};
pub use selection::{HoldSeats, RecommendBlocks};
pub(crate) use selection::{hold_seats, recommend_blocks};
pub use settings::{AddPerformance, ConfigurePerformance, PerformanceSettings};
use ticket::TicketRecord;
pub use ticket::{CheckIn, GetTicket, Ticket, TicketDetails, TicketId};
pub(crate) use ticket::{check_in, ticket};
use venue::VenueRecord;
pub use venue::{AddVenue, GetVenue, GetVenuePlan, Venue, VenueBlock, VenueId};
pub(crate) use venue::{add_venue, venue, venue_plan};

use crate::kernel::{EventName, Module, RecordKind, read_refusal};

/// The typed methods of this module's operations, from [`Operations::ticketing`](crate::Operations::ticketing).
#[derive(Debug, Clone, Copy)]
pub struct Ticketing<B>(pub(crate) B);

pub(crate) const MODULE: Module = Module {
    kinds: &[
        RecordKind::of::<VenueRecord>(),
        RecordKind::of::<PerformanceRecord>(),
        RecordKind::of::<section::SeatSection>(),
        RecordKind::of::<waiting_room::WaitingRoom>(),
        RecordKind::of::<BuyerRecord>(),
        RecordKind::of::<SeatHoldRecord>(),
        RecordKind::of::<TicketOrderRecord>(),
        RecordKind::of::<TicketPayment>(),
    ],
    record_ids: &[performance_id],
    events: TicketingEvent::ALL,
    read_refusal: read_refusal::<TicketingError>,
    ..Module::EMPTY
};
