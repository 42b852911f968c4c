//! Tickets, their ids, and admitting each once.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    BuyerId, PerformanceId, PlanSeat, SeatMark, TicketOrderId, TicketOrderRecord,
    TicketOrderStatus, TicketPaymentId, TicketingError, TicketingEvent,
};
use crate::kernel::{KeyedCall, Outcome, RecordId, Tx, replayable};
use crate::wire::{check_text, derive_id, invalid, reply, request, text};
use crate::{Label, Money, Time};

text! {
    /// Names a ticket: 48 hexadecimal digits, to print as a barcode. Letter case and space around
    /// it do not matter.
    TicketId, |text| check_text(text, 1, 255)
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TicketRecord {
    pub block: Label,
    pub row: Label,
    pub number: Label,
    pub index: usize,
    category: Label,
    price_type: Label,
    pub price: Money,
    pub refund: Option<TicketPaymentId>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub general_admission: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_in: Option<CheckInRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CheckInRecord {
    at: Time,
    gate: Option<Label>,
}

impl TicketRecord {
    pub(super) fn new(seat: &PlanSeat, index: usize, price_type: Label, price: Money) -> Self {
        let general_admission = seat.marks.contains(&SeatMark::GeneralAdmission);
        let PlanSeat { block, row, number, category, .. } = seat.clone();
        let (refund, check_in) = (None, None);
        Self {
            block,
            row,
            number,
            index,
            category,
            price_type,
            price,
            refund,
            general_admission,
            check_in,
        }
    }

    pub(super) fn check_unused(&self) -> Result<(), TicketingError> {
        self.check_in.clone().map_or(Ok(()), |CheckInRecord { at, gate }| {
            Err(TicketingError::TicketAlreadyCheckedIn { checked_in_at: at, gate })
        })
    }
}

reply! {
    /// One seat or place of an order. It is valid while the order is `paid` and it has no `refund`.
    #[derive(Deserialize)]
    pub struct Ticket {
        /// What `check_in` takes. Whoever has it can get in, so show it only to the buyer.
        pub id: TicketId,
        /// The seat's block.
        pub block: Label,
        /// The seat's row. `GA` for general admission.
        pub row: Label,
        /// The seat's number. For general admission it only tells the places apart.
        pub number: Label,
        /// The seat's index in `venue_plan`. Places of general admission follow the last seat.
        pub index: usize,
        /// Whether it is for a place in a block without seats.
        pub general_admission: bool,
        /// The seat's category.
        pub category: Label,
        /// Who it is for.
        pub price_type: Label,
        /// What it cost when it was ordered, without fees and discounts.
        pub price: Money,
        /// What cancelling it gives back: its price and its shares of the refundable fees, less its
        /// shares of the discounts.
        pub refund_amount: Money,
        /// The refund, if staff have cancelled it.
        pub refund: Option<TicketPaymentId>,
        /// When it was checked in.
        pub checked_in_at: Option<Time>,
        /// The gate at which it was checked in.
        pub gate: Option<Label>,
    }
}

impl TicketOrderRecord {
    /// The order's id, and 64 bits of a hash. So a ticket needs no record of its own to be found,
    /// and neither the order's id nor another of its tickets gives this one away.
    fn ticket_id(&self, position: usize) -> TicketId {
        let secret = format!("ticket {position} {} {}", self.at.sortable(), self.key);
        let (high, low) = derive_id::<Uuid>(self.hold, &secret).as_u64_pair();
        format!("{}{:016x}", Uuid::from(self.id).simple(), high ^ low).into()
    }

    pub(super) fn ticket(&self, position: usize) -> Outcome<Ticket> {
        let ticket = self.tickets[position].clone();
        Ok(Ticket {
            id: self.ticket_id(position),
            block: ticket.block,
            row: ticket.row,
            number: ticket.number,
            index: ticket.index,
            general_admission: ticket.general_admission,
            category: ticket.category,
            price_type: ticket.price_type,
            price: ticket.price,
            refund_amount: self.refund_amount(position)?,
            refund: ticket.refund,
            checked_in_at: ticket.check_in.as_ref().map(|check_in| check_in.at),
            gate: ticket.check_in.and_then(|check_in| check_in.gate),
        })
    }

    /// The order that has a ticket, and the ticket's position in it.
    fn load_by_ticket(tx: &mut Tx, id: &str) -> Outcome<(Self, usize)> {
        let id = id.trim().to_ascii_lowercase();
        let order_id = id.get(..32).and_then(|digits| digits.parse::<Uuid>().ok());
        let order = order_id.map(|id| tx.find::<Self>(&RecordId::keyed(id))).transpose()?.flatten();
        let found = order.and_then(|order| {
            let position = (0..order.tickets.len()).find(|at| *order.ticket_id(*at) == id)?;
            Some((order, position))
        });
        found.ok_or_else(|| TicketingError::TicketNotFound {}.into())
    }
}

reply! {
    /// A ticket as it stands now, with what it is for.
    pub struct TicketDetails {
        /// The ticket's id.
        pub id: TicketId,
        /// The ticket.
        pub ticket: Ticket,
        /// Whether its order is paid and it has not been cancelled.
        pub valid: bool,
        /// Its order.
        pub order: TicketOrderId,
        /// The performance.
        pub performance: PerformanceId,
        /// Who bought it.
        pub buyer: BuyerId,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl TicketDetails {
    fn read(tx: &mut Tx, id: &str, replayed: bool) -> Outcome<Self> {
        let (order, position) = TicketOrderRecord::load_by_ticket(tx, id)?;
        let ticket = order.ticket(position)?;
        let valid = order.status == TicketOrderStatus::Paid && ticket.refund.is_none();
        let TicketOrderRecord { id: order, performance, buyer, .. } = order;
        Ok(Self { id: ticket.id.clone(), ticket, valid, order, performance, buyer, replayed })
    }
}

replayable!(TicketDetails.id, |tx, id| Self::read(tx, id, true));

request! {
    /// One ticket, by its id. It admits nobody.
    pub struct GetTicket {
        /// The ticket.
        id: TicketId,
    }
}

pub(crate) fn ticket(tx: &mut Tx, input: &GetTicket) -> Outcome<TicketDetails> {
    TicketDetails::read(tx, &input.id, false)
}

request! {
    /// Admits the bearer of a valid ticket, once. Give each scan a key of its own, never the
    /// ticket's id: a retry of one scan succeeds again, and any other scan is refused. It also works
    /// after the sale has closed.
    pub struct CheckIn {
        /// The ticket's id, as it was scanned.
        ticket: TicketId,
        /// The performance that the gate admits to.
        performance: PerformanceId,
    } optional {
        /// Where it was scanned. A later scan is told this.
        gate: Label,
    }
}

pub(crate) fn check_in(tx: &mut Tx, input: &CheckIn, keyed: &KeyedCall) -> Outcome<TicketDetails> {
    if keyed.key.trim().eq_ignore_ascii_case(input.ticket.trim()) {
        let problem = "must not be the ticket's id, or every scan would succeed as a retry";
        return Err(invalid("key", problem).into());
    }
    let (mut order, position) = TicketOrderRecord::load_by_ticket(tx, &input.ticket)?;
    if order.performance != input.performance {
        return Err(TicketingError::WrongPerformance { performance: order.performance }.into());
    }
    if order.status != TicketOrderStatus::Paid {
        return Err(TicketingError::TicketOrderNotPaid { id: order.id }.into());
    }
    let ticket = &mut order.tickets[position];
    if ticket.refund.is_some() {
        return Err(TicketingError::TicketCancelled { order: order.id }.into());
    }
    ticket.check_unused()?;

    ticket.check_in = Some(CheckInRecord { at: tx.now(), gate: input.gate.clone() });
    tx.emit(TicketingEvent::TicketCheckedIn, order.id);
    tx.put(order);
    TicketDetails::read(tx, &input.ticket, false)
}
