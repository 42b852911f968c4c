//! The Rust store's runner, on a book in SQLite, with stand-ins for the nodes.

use std::future::{pending, ready};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use holdbook::Operations;
use holdbook::chain::*;
use holdbook_store::{Endpoint, Runner, SignerRefusal, Store};
use serde_json::{Value, json};
use support::wallet_model::node::parties;
use support::wallet_model::signer::sign;
use tempfile::TempDir;

const XRPL: ChainFamily = ChainFamily::Xrpl;

async fn open() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite:///{}/book.db", folder.path().display());
    let book = Store::open(url.as_str(), "main").await.unwrap();
    (folder, book)
}

async fn pay(book: &Store) -> IntentId {
    let ([wallet, payee], chain) = (parties(XRPL), book.chain());
    let network = AddChainNetwork::new("net", XRPL).max_fee(1000).poll_ms(1).max_poll_ms(1);
    chain.add_network(network).await.unwrap();
    chain.add_wallet(AddChainWallet::new("net", wallet)).await.unwrap();
    chain.transfer("pay", SendOnChain::new("net", wallet, payee, 10)).await.unwrap().id
}

fn endpoint(answer: impl Fn(&str, &Value) -> Value + Send + Sync + 'static) -> Endpoint {
    Endpoint::new(move |method, params| ready(Ok(json!({ "result": answer(&method, &params.0) }))))
}

/// A rippled whose ledger stands still, and which validates whatever is submitted.
fn rippled() -> Endpoint {
    let submitted = AtomicBool::new(false);
    endpoint(move |method, params| match method {
        "server_info" => json!({ "info": { "network_id": 0 } }),
        "account_info" => {
            json!({ "validated": true, "ledger_index": 100, "account_data": { "Sequence": 5 } })
        }
        "fee" => json!({ "drops": { "open_ledger_fee": "10" } }),
        "submit" => {
            submitted.store(true, Ordering::SeqCst);
            json!({ "engine_result": "tesSUCCESS" })
        }
        "tx" if submitted.load(Ordering::SeqCst) => json!({
            "validated": true, "hash": params[0]["transaction"], "ledger_index": 100, "Fee": "10",
            "Destination": parties(XRPL)[1],
            "meta": { "TransactionResult": "tesSUCCESS", "delivered_amount": "10" },
        }),
        _ => panic!("the stand-in has no {method}"),
    })
}

fn runner(book: &Store) -> (Runner, Arc<Mutex<Vec<String>>>) {
    let errors = Arc::new(Mutex::new(Vec::new()));
    let heard = errors.clone();
    let runner = Runner::new(book.clone(), "net").poll(Duration::from_millis(5));
    (runner.on_error(move |error| heard.lock().unwrap().push(error.to_string())), errors)
}

async fn until(mut reached: impl AsyncFnMut() -> bool) {
    while !reached().await {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[tokio::test]
async fn it_pays_through_the_second_endpoint_and_never_tells_the_first_ones_key() {
    let (_folder, book) = open().await;
    let id = pay(&book).await;
    let dead = Endpoint::new(|_, _| ready(Err::<Value, _>("nobody knows plainkey".into())));
    let (runner, errors) = runner(&book);
    let runner = runner.rpc(dead.url("https://node.example/plainkey")).rpc(rippled()).identity(0);
    let runner = runner.signer(parties(XRPL)[0], |unsigned| ready(Ok(sign(XRPL, &unsigned.0).raw)));
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let running = tokio::spawn(runner.run_until(stopped));
    let status = async || book.chain().intent(id).await.unwrap().status;
    until(async || status().await == IntentStatus::Confirmed || running.is_finished()).await;
    drop(stop);
    running.await.unwrap().unwrap();
    assert_eq!(errors.lock().unwrap()[0], "rpc[0] failed: nobody knows …");
}

#[tokio::test]
async fn a_signer_that_fails_is_asked_again_and_one_that_refuses_withdraws() {
    let (_folder, book) = open().await;
    let (id, failed) = (pay(&book).await, AtomicBool::new(false));
    let (runner, errors) = runner(&book);
    let runner = runner.rpc(rippled()).signer(parties(XRPL)[0], move |_| {
        ready(Err::<String, _>(match failed.swap(true, Ordering::SeqCst) {
            false => "the KMS is away".into(),
            true => SignerRefusal("not approved".into()).into(),
        }))
    });
    let intent = async || book.chain().intent(id).await.unwrap();
    until(async || runner.work().await.unwrap() > 0 && intent().await.due_at.is_none()).await;
    let intent = intent().await;
    assert_eq!(
        (intent.status, intent.detail.unwrap()),
        (IntentStatus::Withdrawn, "not approved".into())
    );
    assert_eq!(*errors.lock().unwrap(), ["the KMS is away"]);
}

#[tokio::test]
async fn it_starts_a_treasury_without_a_signer() {
    let (_folder, book) = open().await;
    let [hot, settlement, factory, splitter] =
        ["1", "2", "3", "4"].map(|digit| format!("0x{}", digit.repeat(40)));
    let [zero, code] = ["00", "c0"].map(|byte| format!("0x{}", byte.repeat(32)));
    let first =
        create2_address(Create2Address::new(&factory, &zero).init_code_hash(&code)).unwrap();
    let node = || {
        let (first, zero) = (format!("0x{:0>64}", &first[2..]), zero.clone());
        endpoint(move |method, _| match method {
            "eth_chainId" => "0x1".into(),
            "eth_call" => first.as_str().into(),
            _ => json!({ "number": "0x0", "hash": zero, "parentHash": zero, "timestamp": "0x0" }),
        })
    };
    let chain = book.chain();
    let network = AddChainNetwork::new("net", ChainFamily::Evm).chain_id(1).max_fee(1000);
    chain.add_network(network).await.unwrap();
    let idle = runner(&book).0.rpc(node()).run_until(pending::<()>()).await;
    assert_eq!(idle.unwrap_err().code(), "treasury_not_found");

    let treasury = AddTreasury::new("net", hot, settlement, factory, code, splitter, "ETH", 18);
    chain.add_treasury(treasury).await.unwrap();
    let status = async || book.chain().treasury("net").await.unwrap().status;
    let active = until(async || status().await == TreasuryStatus::Active);
    runner(&book).0.rpc(node()).run_until(active).await.unwrap();
}

#[tokio::test]
async fn it_ends_on_an_error_that_waiting_cannot_mend() {
    let (_folder, book) = open().await;
    pay(&book).await;
    let stranger = runner(&book).0.rpc(rippled()).signer(parties(XRPL)[1], |_| ready(Ok("")));
    assert_eq!(stranger.run_until(pending::<()>()).await.unwrap_err().code(), "wallet_not_found");
    let unconnected = runner(&book).0.work().await.unwrap_err();
    assert_eq!(unconnected.to_string(), "rpc: must have 1 to 16 endpoints");
}
