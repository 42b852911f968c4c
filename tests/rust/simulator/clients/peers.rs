//! Payments to other banks, and the courier who carries their messages badly.

use holdbook::ledger::*;
use holdbook::{Amount, Duration, Reply};

use super::{BANKS, CUSTOMERS, Client};
use crate::post::{Desk, Recent};

#[derive(Default)]
pub struct Courier {
    payments: Recent<TransactionId>,
}

fn carry(desk: &mut Desk, message: &Message) {
    if desk.blunders() {
        // To the wrong bank, or with other terms than were offered.
        let mut wrong = message.clone();
        if desk.rng.bool() {
            (wrong.r#type, wrong.recipient) = (MessageType::Accept, BANKS[desk.bank].into());
            wrong.source = "forged".into();
        }
        desk.write(Receive::new(wrong));
    }
    let bank = BANKS.iter().position(|name| **name == *message.recipient).unwrap();
    desk.report(bank, Receive::new(message.clone()));
}

impl Client for Courier {
    fn set_up(&mut self, desk: &mut Desk) {
        // Two payments that each fit in this account may not both fit.
        desk.write(OpenAccount::new("well", "KRW").allow_negative(true));
        desk.write(OpenAccount::new("brim", "KRW"));
        desk.keyed(Transfer::new("well", "brim", i128::MAX - 300));
        let (own, banks) = (BANKS[desk.bank], desk.banks);
        for peer in BANKS.into_iter().take(banks).filter(|peer| *peer != own) {
            desk.write(OpenSettlementAccount::new(peer, peer, "KRW"));
            if desk.bank < 2 {
                desk.write(OpenSettlementAccount::new(format!("{peer} USD"), peer, "USD"));
            }
        }
    }

    fn act(&mut self, desk: &mut Desk) {
        if desk.one_in(8) {
            return desk.read(ListMessages::new().limit(4));
        }
        let peer = BANKS[(desk.bank + desk.rng.usize(1..desk.banks)) % desk.banks];
        let (source, destination) = (desk.pick(&CUSTOMERS), desk.pick(&CUSTOMERS));
        let amount = Amount::from(desk.rng.i64(1..300));
        let request = match desk.rng.u8(..20) {
            0 => SendToPeer::new("d0", peer, "d1", "0.01".parse::<Amount>().unwrap()),
            1 => SendToPeer::new("d1", peer, desk.pick(&["d0", "c0"]), 1),
            4 => SendToPeer::new(source, peer, "brim", amount),
            2 | 3 => SendToPeer::new(source, peer, format!("v{}", desk.rng.u8(..8)), amount),
            _ => SendToPeer::new(source, peer, destination, amount),
        };
        let ttl = if desk.one_in(3) { desk.ttl() } else { Duration::from_millis(600_000) };
        desk.keyed(request.ttl(ttl));
    }

    fn poll(&mut self, desk: &mut Desk) {
        match self.payments.pick(desk) {
            Some(id) if !desk.one_in(200) => desk.read(GetTransaction::new(id)),
            _ => desk.read(ListPendingTransactions::new().limit(3)),
        }
    }

    fn survey(&mut self, desk: &mut Desk) {
        desk.read(ListMessages::new().limit(1000));
        desk.read(ListPendingTransactions::new().limit(1000));
        if !desk.closing {
            desk.read(GetPosition::new());
        }
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        match reply {
            Reply::SendToPeer(payment) => {
                self.payments.note(payment.id);
                if desk.one_in(4) {
                    desk.read(ListMessages::new().limit(8));
                }
            }
            Reply::ListMessages(page) => page.items.iter().for_each(|it| carry(desk, it)),
            Reply::Receive(received) => received.reply.iter().for_each(|it| carry(desk, it)),
            Reply::ListPendingTransactions(page) => {
                for it in page.items.iter().filter(|it| it.status == TransactionStatus::Parked) {
                    // Two operators see it at once.
                    desk.keyed(ResolveParked::new(it.id).destination("cash"));
                    desk.keyed(ResolveParked::new(it.id).destination("c0"));
                }
            }
            _ => {}
        }
    }
}
