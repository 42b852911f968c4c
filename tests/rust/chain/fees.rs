//! A fee rises by itself only when the fee is why a transaction has not landed.

use holdbook::chain::ChainFamily::{self, Erc4337, Evm, Xrpl};
use serde_json::{Value, json};

use crate::desk::Desk;

const UNKNOWN_WORDS: &str = "an error in words that nobody has seen";

fn error(message: &str) -> Option<Value> {
    Some(json!({"error": {"message": message}}))
}

fn sends(method: &str) -> bool {
    method.starts_with("eth_send") || method == "submit"
}

fn quotes(method: &str) -> bool {
    matches!(method, "eth_maxPriorityFeePerGas" | "eth_gasPrice")
}

struct Payment {
    desk: Desk,
    id: Value,
}

impl Payment {
    /// The chain's next nonce is 0.
    fn at_nonce(family: ChainFamily, nonce: i64) -> Self {
        let mut desk = Desk::new(family, nonce);
        let id = desk.transfer();
        Self { desk, id }
    }

    /// Works for some minutes, in each of which a block without the payment comes.
    fn wait(&mut self, minutes: usize, node: impl Fn(&str, &Value) -> Option<Value>) {
        for _ in 0..minutes {
            self.desk.work_with(&node);
            self.desk.mine_nothing();
            self.desk.now += 59_000;
        }
    }

    fn raises(&mut self) -> usize {
        self.desk.intent(&self.id)["attempts"][0]["candidates"].as_array().unwrap().len() - 1
    }
}

#[test]
fn a_refusal_for_another_cause_raises_nothing_even_as_the_market_rises() {
    for (family, refusal) in [
        (Evm, "insufficient funds for gas * price + value"),
        (Evm, "Upfront cost exceeds account balance"),
        (Evm, "exceeds block gas limit"),
        (Evm, "nonce too high"),
        (Evm, "nonce too low"),
        (Erc4337, "UserOperation reverted during simulation with reason: AA21 didn't pay prefund"),
        (Erc4337, "AA31 paymaster deposit too low"),
    ] {
        let mut payment = Payment::at_nonce(family, 0);
        payment.wait(1, |method, _| error(refusal).filter(|_| sends(method)));
        payment.wait(20, |method, _| match quotes(method) {
            true => Some(json!(500)),
            false => error(refusal).filter(|_| sends(method)),
        });
        // The cause is gone, and the wait so far does not count against the fee.
        payment.wait(2, |_, _| None);
        payment.desk.settle();
        assert_eq!((payment.raises(), payment.desk.payments()), (0, 1), "{refusal}");
    }
}

#[test]
fn bytes_that_no_node_took_are_not_raised() {
    for failure in ["timed out", UNKNOWN_WORDS] {
        let mut payment = Payment::at_nonce(Evm, 0);
        payment.wait(20, |method, _| error(failure).filter(|_| sends(method)));
        assert_eq!(payment.raises(), 0, "{failure}");
    }
}

#[test]
fn waiting_for_an_earlier_nonce_raises_nothing() {
    for (family, count) in [(Evm, "eth_getTransactionCount"), (Erc4337, "eth_call")] {
        let failures: [&dyn Fn(&Value) -> bool; 4] =
            [&|_| false, &|_| true, &|block| block == "latest", &|block| block != "latest"];
        for fails in failures {
            let mut payment = Payment::at_nonce(family, 1);
            payment.wait(20, |method, params| {
                error("timed out").filter(|_| method == count && fails(&params[1]))
            });
            assert_eq!(payment.raises(), 0);
        }
        let mut payment = Payment::at_nonce(family, 1);
        payment.wait(20, |_, _| None);
        let its_turn = |method: &str, _: &Value| (method == count).then_some(json!(1));
        payment.wait(2, its_turn);
        assert_eq!(payment.raises(), 0);
        payment.wait(2, its_turn);
        assert_eq!(payment.raises(), 1);
    }
}

#[test]
fn a_fee_rises_once_its_turn_has_come_whatever_rebroadcasts_are_answered() {
    for (family, count) in [(Evm, "eth_getTransactionCount"), (Erc4337, "eth_call")] {
        // At the old price it is raised because blocks pass it over.
        for price in [100, 1000] {
            let mut payment = Payment::at_nonce(family, 1);
            payment.wait(1, |_, _| None);
            payment.wait(10, |method, _| error(UNKNOWN_WORDS).filter(|_| sends(method)));
            assert_eq!(payment.raises(), 0);
            payment.wait(4, |method, _| match method {
                _ if method == count => Some(json!(1)),
                _ if quotes(method) => Some(json!(price)),
                _ => error(UNKNOWN_WORDS).filter(|_| sends(method)),
            });
            assert_eq!(payment.raises(), 1, "at {price}");
        }
    }
}

#[test]
fn a_refusal_lapses_when_no_node_repeats_it() {
    for refusal in ["insufficient funds", "nonce too high", "nonce too low", "invalid sender"] {
        let mut payment = Payment::at_nonce(Evm, 0);
        payment.wait(1, |method, _| error(refusal).filter(|_| sends(method)));
        let mut raises_after = |minutes, answer| {
            payment.wait(minutes, |method, _| match quotes(method) {
                true => Some(json!(1000)),
                false => error(answer).filter(|_| sends(method)),
            });
            payment.raises()
        };
        for _ in 0..5 {
            assert_eq!((raises_after(1, "timed out"), raises_after(1, refusal)), (0, 0));
        }
        assert_eq!(raises_after(5, UNKNOWN_WORDS), 1, "{refusal}");
    }
}

#[test]
fn a_chain_that_makes_no_blocks_raises_nothing_until_the_market_does() {
    let mut payment = Payment::at_nonce(Evm, 0);
    for (price, raises) in [(100, 0), (500, 1)] {
        for _ in 0..10 {
            payment.desk.work_with(|method, _| quotes(method).then_some(json!(price)));
            payment.desk.now += 180_000;
        }
        assert_eq!(payment.raises(), raises);
        assert_eq!(payment.desk.intent(&payment.id)["problem"], "overdue");
    }
}

#[test]
fn a_transaction_that_blocks_pass_over_is_raised_until_it_tips_twice_the_market() {
    for family in [Evm, Erc4337] {
        let mut payment = Payment::at_nonce(family, 0);
        payment.wait(4, |_, _| None);
        assert_eq!(payment.raises(), 1);
        payment.wait(40, |_, _| None);
        assert_eq!(payment.raises(), 7);
    }
}

#[test]
fn a_fee_that_the_node_calls_too_low_is_raised() {
    for (family, refusal) in [
        (Evm, "transaction underpriced"),
        (Evm, "replacement transaction underpriced"),
        (Evm, "transaction gas price below minimum: gas tip cap 100, minimum needed 120"),
        (Erc4337, "maxPriorityFeePerGas must be at least 120 (current maxPriorityFeePerGas: 100)"),
    ] {
        let mut payment = Payment::at_nonce(family, 0);
        payment.wait(7, |method, _| error(refusal).filter(|_| sends(method)));
        assert_eq!(payment.raises(), 2, "{refusal}");
    }
}

#[test]
fn an_operator_can_cancel_whatever_the_cause() {
    let mut payment = Payment::at_nonce(Evm, 0);
    payment.wait(5, |method, _| error("insufficient funds").filter(|_| sends(method)));
    payment.desk.keyed("chain.cancel_intent", payment.id.clone()).unwrap();
    payment.desk.settle();
    assert_eq!(payment.desk.intent(&payment.id)["status"], "cancelled");
}

#[test]
fn an_xrpl_fee_rises_only_when_the_ledger_asks_for_more() {
    for (sequence, code, open_ledger_fee, raises) in [
        (0, "terINSUF_FEE_B", "500", 0),
        (0, "tecUNFUNDED_PAYMENT", "500", 0),
        (0, "tesSUCCESS", "500", 0),
        (1, "terPRE_SEQ", "500", 0),
        (1, "terQUEUED", "500", 0),
        (0, "terQUEUED", "10", 0),
        (0, "terQUEUED", "500", 1),
        (0, "telINSUF_FEE_P", "10", 2),
    ] {
        let mut payment = Payment::at_nonce(Xrpl, sequence);
        let settings = json!({"id": "net", "replaceAfterMs": 2000});
        payment.desk.keyed("chain.configure_network", settings).unwrap();
        for fee in ["10"].into_iter().chain([open_ledger_fee; 4]) {
            payment.desk.work_with(|method, _| match method {
                "submit" => Some(json!({"engine_result": code})),
                "fee" => Some(json!({"drops": {"open_ledger_fee": fee}})),
                _ => None,
            });
        }
        assert_eq!(payment.raises(), raises, "{code} at sequence {sequence}");
    }
}

#[test]
fn a_fee_at_its_cap_is_reported_and_asks_for_no_quote() {
    let mut payment = Payment::at_nonce(Evm, 0);
    payment.desk.keyed("chain.configure_network", json!({"id": "net", "maxFee": "200"})).unwrap();
    payment.wait(10, |_, _| None);
    assert_eq!(payment.desk.intent(&payment.id)["problem"], "fee_cap_reached");
    assert_eq!((payment.raises(), payment.desk.calls("eth_gasPrice", "")), (0, 1));
}

#[test]
fn the_book_leaves_the_last_candidates_to_an_operator() {
    let mut payment = Payment::at_nonce(Erc4337, 0);
    for price in (0..27).map(|round| (100.0 * 1.3_f64.powi(round)) as i64) {
        payment.desk.work_with(|method, _| quotes(method).then_some(json!(price)));
        payment.desk.now += 180_000;
    }
    assert_eq!(payment.raises(), 23);
    assert_eq!(payment.desk.intent(&payment.id)["problem"], "fee_cap_reached");
    payment.desk.keyed("chain.speed_up_intent", payment.id.clone()).unwrap();
    payment.desk.work();
    assert_eq!(payment.raises(), 24);
}
