//! Nodes' answers from outside the project: `make check-rpc RPC=folder`.

use holdbook::chain::*;
use serde_json::Value;

fn sample(name: &str) -> String {
    let folder = std::env::var("HOLDBOOK_RPC").unwrap();
    std::fs::read_to_string(std::path::Path::new(&folder).join(name)).unwrap()
}

/// The request and the reply of one of the execution API's test cases.
fn exchange(name: &str) -> [Value; 2] {
    let text = sample(&format!("evm/{name}.io"));
    [">> ", "<< "].map(|mark| {
        serde_json::from_str(text.lines().find_map(|line| line.strip_prefix(mark)).unwrap())
            .unwrap()
    })
}

#[test]
#[ignore = "needs the folder of sample answers"]
fn evm_answers() {
    for name in ["send-dynamic-fee-transaction", "send-legacy-transaction"] {
        let [request, reply] = exchange(name);
        let raw = request["params"][0].as_str().unwrap();
        assert_eq!(evm_transaction_hash(HashEvmTransaction::new(raw)).unwrap(), reply["result"]);
    }
    let transfers = |receipt: Value| token_transfers(ReadTokenTransfers::new(receipt));
    for name in ["get-dynamic-fee", "get-legacy-receipt"] {
        assert_eq!(transfers(exchange(name)[1].clone()).unwrap(), []);
    }
    for name in ["get-notfound-tx", "filter-error-future-block-range"] {
        assert_eq!(transfers(exchange(name)[1].clone()).unwrap_err().code(), "invalid_input");
    }
    let found = transfers(sample("evm/mainnet-token-receipt.json").into()).unwrap();
    let [only] = &found[..] else { panic!("{found:?}") };
    assert_eq!(only.token, "0xf4eced2f682ce333f96f2d8966c613ded8fc95dd");
    assert_eq!(only.source, "0x1b63142628311395ceafeea5667e7c9026c862ca");
    assert_eq!(only.destination, "0xac4df82fe37ea2187bc8c011a23d743b4f39019a");
    assert_eq!(only.amount.to_string(), "100000");
}

#[test]
#[ignore = "needs the folder of sample answers"]
fn xrpl_answers() {
    let delivered = |name: &str| {
        xrpl_delivered(ReadXrplDelivered::new(Value::from(sample(&format!("xrpl/{name}.json")))))
    };
    let partial = delivered("partialPaymentIOU").unwrap();
    assert_eq!((&*partial.value.to_string(), &*partial.currency), ("9.980039920159681", "USD"));
    // The first has no `delivered_amount`, and the answer to a submission is no outcome.
    for name in ["payment", "submit", "submitTemError", "serverInfo"] {
        assert_eq!(delivered(name).unwrap_err().code(), "invalid_input", "{name}");
    }
}
