//! Which endpoint gets a call, and whose answer is reported.

use holdbook::chain::{ChainFamily, EndpointOptions, Endpoints, RpcOutcome};
use serde_json::{Value, json};

use crate::host::{Host, down, error, http, options, result};

fn call(method: &str) -> (&str, Value) {
    (method, json!([]))
}

/// What two healthy EVM endpoints make of a call, when they give these outcomes.
fn with_two(method: &str, outcomes: [RpcOutcome; 2]) -> (Value, Vec<usize>) {
    Host::evm(2).call(call(method), |at, _| outcomes[at].clone())
}

#[test]
fn a_lone_endpoint_gets_each_call_once_and_one_question_for_its_chain_id() {
    let mut host = Host::evm(1);
    for outcome in [down(), error(-32000, "pruned"), result(Value::Null), result("0x7".into())] {
        let (_, asked) = host.call(call("eth_gasPrice"), |_, method| {
            assert_eq!(method, "eth_gasPrice");
            outcome.clone()
        });
        assert_eq!(asked, [0]);
    }
    assert_eq!(host.chain_ids_given, 1);
}

#[test]
fn a_dead_endpoint_is_tried_by_one_call_after_each_cooldown_and_preferred_once_it_is_back() {
    let (mut host, mut tried_at) = (Host::evm(2), Vec::new());
    let replies = host.crowd(call("eth_gasPrice"), 40_000, 4, |at, _, now| {
        if at == 0 && now < 150_000 {
            tried_at.push(now / 1000);
            return down();
        }
        result("0x7".into())
    });
    assert!(replies.iter().all(|reply| reply["result"] == "0x7"));
    assert_eq!(tried_at, [0, 0, 0, 0, 5, 15, 35, 75, 135]);
    assert_eq!(host.warnings, ["rpc[0] failed: connection refused"; 9]);
    assert!(host.asked.ends_with(&[0; 1000]));
}

#[test]
fn when_all_fail_the_reply_is_an_error_and_never_a_null() {
    let garbage = [
        down(),
        http(200, None, "<html>Sign in</html>"),
        http(200, None, "null"),
        http(200, None, r#"{"jsonrpc": "2.0", "id": 1}"#),
        http(502, None, r#"{"result": null}"#),
        json!({ "error": "bad key" }).into(),
    ];
    for outcome in garbage {
        let (reply, asked) = with_two("eth_getTransactionReceipt", [outcome.clone(), outcome]);
        assert!(reply["error"]["message"].is_string() && reply.get("result").is_none(), "{reply}");
        assert_eq!(asked, [0, 1]);
    }
}

#[test]
fn an_error_or_a_null_is_put_to_the_others_and_the_best_answer_is_reported_whole() {
    let (pruned, null) = (|| error(-32000, "no state for it"), || result(Value::Null));
    let found = || result(json!({ "status": "0x1" }));
    for (outcomes, reply) in [
        ([pruned(), found()], json!({ "result": { "status": "0x1" } })),
        ([null(), found()], json!({ "result": { "status": "0x1" } })),
        ([pruned(), null()], json!({ "result": null })),
        ([null(), down()], json!({ "result": null })),
        ([down(), pruned()], json!({ "error": { "code": -32000, "message": "no state for it" } })),
    ] {
        assert_eq!(with_two("eth_getTransactionReceipt", outcomes), (reply, vec![0, 1]));
    }

    let missing = |all| json!({ "error": "txnNotFound", "searched_all": all, "status": "error" });
    let (reply, _) = with_two("tx", [result(missing(false)), result(missing(true))]);
    assert_eq!(reply["result"], missing(false));
}

#[test]
fn a_null_does_not_wait_for_an_endpoint_that_is_known_to_be_dead() {
    let mut host = Host::evm(2);
    let answer = |at, _: &str| if at == 0 { result(Value::Null) } else { down() };
    assert_eq!(host.call(call("eth_getTransactionReceipt"), answer).1, [0, 1]);
    assert_eq!(host.call(call("eth_getTransactionReceipt"), answer).1, [0]);
}

#[test]
fn a_verdict_on_the_transaction_goes_to_no_other_endpoint() {
    for (method, code, message, asked) in [
        ("eth_sendRawTransaction", -32000, "already known", 1),
        ("eth_sendRawTransaction", -32000, "nonce too low: next nonce 429", 1),
        ("eth_estimateGas", 3, "execution reverted: rate limit exceeded", 1),
        ("sendTransaction", -32002, "Transaction simulation failed", 1),
        ("eth_sendRawTransaction", -32601, "this endpoint is read-only", 2),
        ("sendTransaction", -32005, "Node is behind by 42 slots", 2),
    ] {
        let (reply, tried) = with_two(method, [error(code, message), down()]);
        assert_eq!((reply["error"]["message"].as_str(), tried.len()), (Some(message), asked));
    }
}

#[test]
fn an_endpoint_whose_head_stands_still_gives_way_to_one_that_is_further() {
    let mut host = Host::evm(2);
    let mut finalized = |now, heights: [i64; 2]| {
        host.now = now;
        let head = ("eth_getBlockByNumber", json!(["finalized", false]));
        let (reply, asked) = host.call(head, |at, _| result(json!({ "number": heights[at] })));
        (reply["result"]["number"].as_i64().unwrap(), asked)
    };
    assert_eq!(finalized(0, [10, 9]), (10, vec![0]));
    assert_eq!(finalized(59_000, [10, 9]), (10, vec![0]));
    // Nobody is further, so the others are left alone for another minute.
    assert_eq!(finalized(61_000, [10, 9]), (10, vec![0, 1]));
    assert_eq!(finalized(120_000, [10, 20]), (10, vec![0]));
    assert_eq!(finalized(122_000, [10, 20]), (20, vec![0, 1]));
    assert_eq!(finalized(123_000, [10, 21]), (21, vec![1]));
    assert_eq!(finalized(130_000, [10, 22]), (22, vec![0, 1]));
    assert_eq!(finalized(150_000, [23, 23]), (23, vec![0]));
}

/// Each family's question, and the answers of two chains.
fn chains() -> [(ChainFamily, &'static str, [Value; 2]); 3] {
    let info = |info| json!({ "info": info, "status": "success" });
    [
        (ChainFamily::Evm, "eth_chainId", ["0x1".into(), "0xaa36a7".into()]),
        (ChainFamily::Solana, "getGenesisHash", ["main".into(), "test".into()]),
        (ChainFamily::Xrpl, "server_info", [info(json!({})), info(json!({ "network_id": 1 }))]),
    ]
}

#[test]
fn an_endpoint_on_another_chain_never_gets_a_call() {
    for (family, question, [ours, other]) in chains() {
        let mut host = Host::new(options(family, 3));
        host.on_chain_1 = false;
        for _ in 0..3 {
            let (reply, asked) = host.call(call("look"), |at, method| match (at, method) {
                (1, _) => result(other.clone()),
                (_, method) if method == question => result(ours.clone()),
                (0, _) => down(),
                _ => result("found".into()),
            });
            assert_eq!((reply, asked), (json!({ "result": "found" }), vec![0, 2]));
            host.now += 100_000;
        }
        assert!(host.warnings[1].starts_with("rpc[1] failed: it is on chain "), "{family}");
    }
}

#[test]
fn a_lone_endpoint_on_another_chain_than_the_networks_never_gets_a_call() {
    let [evm, _, xrpl] = chains();
    for ((family, question, [_, other]), chain_id) in [(evm, 1), (xrpl, 0)] {
        let chain_id = Some(chain_id);
        let mut host = Host::new(EndpointOptions { chain_id, ..options(family, 1) });
        host.on_chain_1 = false;
        let (reply, asked) = host.call(call("look"), |_, method| {
            result(if method == question { other.clone() } else { "found".into() })
        });
        assert!(reply["error"].is_object() && asked.is_empty(), "{family}");
        assert!(host.warnings[0].starts_with("rpc[0] failed: it is on chain "), "{family}");
    }
}

#[test]
fn a_solana_networks_chain_id_is_not_taken_for_its_genesis_hash() {
    for (nodes, identity) in [(1, None), (2, None), (1, Some("main".into()))] {
        let given = EndpointOptions {
            chain_id: Some(101),
            identity,
            ..options(ChainFamily::Solana, nodes)
        };
        let (_, asked) = Host::new(given).call(call("look"), |_, _| result("main".into()));
        assert_eq!(asked, [0]);
    }
}

#[test]
fn without_an_identity_no_fallback_stands_in_for_a_first_endpoint_that_was_never_heard() {
    for (family, question, [ours, _]) in chains().into_iter().skip(1) {
        let answer = |at, method: &str| match at {
            0 => down(),
            _ if method == question => result(ours.clone()),
            _ => result("found".into()),
        };
        let mut host = Host::new(options(family, 2));
        let (reply, asked) = host.call(call("look"), answer);
        assert!(reply["error"].is_object() && asked.is_empty());
        assert!(host.warnings[0].contains("`identity`"));

        let identity = Some(if family == ChainFamily::Xrpl { "0" } else { "main" }.into());
        let mut host = Host::new(EndpointOptions { identity, ..options(family, 2) });
        assert_eq!(host.call(call("look"), answer), (json!({ "result": "found" }), vec![1]));
    }
}

#[test]
fn bundlers_get_the_operations_and_nodes_the_rest() {
    let bundler = vec![None; 2];
    let mut host = Host::new(EndpointOptions { bundler, ..options(ChainFamily::Erc4337, 2) });
    assert_eq!(host.call(call("eth_sendUserOperation"), |_, _| down()).1, [2, 3]);
    assert_eq!(host.call(call("eth_getUserOperationReceipt"), |_, _| down()).1, [2, 3]);
    assert_eq!(host.call(call("eth_call"), |_, _| down()).1, [0, 1]);

    let mut host = Host::new(options(ChainFamily::Erc4337, 1));
    assert_eq!(host.call(call("eth_sendUserOperation"), |_, _| down()).1, [0]);
}

#[test]
fn no_part_of_a_url_is_in_a_reply_or_a_warning() {
    let url = "https://me:secretword@node.example/v3/secretpath?key=secret%2Bkey";
    let text = format!("no plan for {url}, secretpath, secret+key or secretword");
    for outcome in [
        RpcOutcome::Failure(text.clone()),
        error(-32000, &text),
        error(429, &text),
        http(403, None, &text),
        json!({ "error": { "code": 1, "data": { "why": [text] } } }).into(),
        result(json!({ "error": text, "status": "error" })),
    ] {
        let rpc = vec![Some(url.into())];
        let mut host = Host::new(EndpointOptions { rpc, ..options(ChainFamily::Evm, 1) });
        let (reply, _) = host.call(call("eth_gasPrice"), |_, _| outcome.clone());
        let seen = format!("{reply} {:?}", host.warnings);
        assert!(seen.contains("no plan for"), "{seen}");
        assert!(!seen.contains("secret") && !seen.contains("example"), "{seen}");
    }
}

#[test]
fn a_bad_option_is_named() {
    let evm = || options(ChainFamily::Evm, 1);
    for (options, field) in [
        (options(ChainFamily::Evm, 0), "rpc: "),
        (options(ChainFamily::Evm, 17), "rpc: "),
        (EndpointOptions { bundler: vec![None], ..evm() }, "bundler: "),
        (EndpointOptions { identity: Some("1".into()), ..evm() }, "identity: "),
        (EndpointOptions { rpc: vec![Some("k".repeat(5000))], ..evm() }, "rpc[0]: "),
    ] {
        assert!(Endpoints::new(options).err().unwrap().to_string().starts_with(field));
    }
}
