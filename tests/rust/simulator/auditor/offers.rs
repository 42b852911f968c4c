//! No part of an offer is given twice, and a leg that was confirmed stays so.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::{Minor, bodies};
use crate::database::Change;

#[derive(Default)]
pub struct Offers {
    pub offers: HashMap<Uuid, Offer>,
    /// What legs reserve of each offer, and what they have bought.
    taken: HashMap<Uuid, [i128; 2]>,
    pub orders: HashMap<Uuid, Order>,
    pub lp_requests: HashMap<Uuid, String>,
}

#[derive(Deserialize)]
pub struct Offer {
    id: Uuid,
    amount: Minor,
    pub reserved: Minor,
    pub sold: Minor,
    #[serde(skip)]
    pub since: i64,
}

#[derive(Deserialize)]
pub struct Order {
    pub id: Uuid,
    pub account: Option<String>,
    amount: Minor,
    pub legs: Vec<Leg>,
    pub version: i64,
    #[serde(skip)]
    pub since: i64,
}

#[derive(Deserialize)]
pub struct Leg {
    pub number: i64,
    source: Source,
    amount: Minor,
    pub status: String,
    review: Option<Value>,
    pub transaction: Option<Uuid>,
}

impl Leg {
    pub fn reserves(&self) -> bool {
        let bare = self.review.as_ref().is_some_and(|it| it["cause"] == "paid_after_release");
        !bare && !matches!(&*self.status, "released" | "confirmed")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Source {
    Peer { offer: Uuid },
    Lp(Uuid),
    Partner,
}

#[derive(Deserialize)]
struct LpRequest {
    id: Uuid,
    status: String,
}

impl Offers {
    pub fn read(&mut self, changes: &[Change], seq: i64) {
        let mut touched = BTreeSet::new();
        for offer in bodies::<Offer>(changes, "match_offer") {
            touched.insert(offer.id);
            self.offers.insert(offer.id, Offer { since: seq, ..offer });
        }
        for order in bodies::<Order>(changes, "match_order") {
            let (id, legs) = (order.id, &order.legs);
            let total: i128 = legs.iter().map(|leg| leg.amount.0).sum();
            assert!(total <= order.amount.0, "order {id} is filled twice");
            if let Some(old) = self.orders.remove(&id) {
                // A redaction leaves the version as it is.
                let same =
                    old.legs.iter().map(|leg| &leg.status).eq(legs.iter().map(|leg| &leg.status));
                assert!(
                    old.version + i64::from(!same) <= order.version,
                    "order {id} changed quietly"
                );
                let kept = |(old, new): (&Leg, &Leg)| {
                    old.status != "confirmed" || new.status == old.status
                };
                assert!(old.legs.iter().zip(legs).all(kept), "order {id} lost a confirmed leg");
                self.count(&old, -1, &mut touched);
            }
            self.count(&order, 1, &mut touched);
            self.orders.insert(id, Order { since: seq, ..order });
        }
        for id in touched {
            let (offer, taken) = (&self.offers[&id], *self.taken.entry(id).or_default());
            assert!(taken[0] + taken[1] <= offer.amount.0, "offer {id} is given twice");
            assert_eq!(taken, [offer.reserved.0, offer.sold.0], "offer {id} miscounts its legs");
        }
        let requests = bodies::<LpRequest>(changes, "lp_request").into_iter();
        self.lp_requests.extend(requests.map(|request| (request.id, request.status)));
    }

    fn count(&mut self, order: &Order, sign: i128, touched: &mut BTreeSet<Uuid>) {
        for leg in &order.legs {
            let Source::Peer { offer } = leg.source else { continue };
            let sold = leg.status == "confirmed";
            if sold || leg.reserves() {
                self.taken.entry(offer).or_default()[usize::from(sold)] += sign * leg.amount.0;
            }
            touched.insert(offer);
        }
    }

    /// The requests whose legs were confirmed.
    pub fn filled_by_lp(&self) -> BTreeSet<Uuid> {
        let legs = self.orders.values().flat_map(|order| &order.legs);
        let filled = legs.filter_map(|leg| match leg.source {
            Source::Lp(request) if leg.status == "confirmed" => Some(request),
            _ => None,
        });
        filled.collect()
    }
}
