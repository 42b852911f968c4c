//! What a treasury learns and checks when it starts.

use serde_json::{Value, json};
use support::token_model::evm::{GENESIS, HOT, OUTSIDER, USD, address_of, keccak};

use crate::host::{Host, assert_has, treasury};

fn started(blocks: usize, settings: Value, finalized: Option<Value>) -> (Host, Value) {
    let mut host = Host::bare(settings);
    (0..blocks).for_each(|_| host.evm.mine());
    host.tamper = Box::new(move |_, params, mut reply| {
        // The hundredth block back is a minute older than its neighbours suggest.
        if params[0] == "0x14" {
            reply["result"]["timestamp"] = (GENESIS + 12 * 20 - 60).into();
        }
        finalized.clone().filter(|_| params[0] == "finalized").unwrap_or(reply)
    });
    host.on("add_treasury", treasury());
    host.work();
    let treasury = host.on("treasury", json!({}));
    (host, treasury)
}

#[test]
fn block_time_and_depth_are_measured() {
    let measured = |blocks| started(blocks, json!({}), None).1;
    assert_has(
        &measured(120),
        json!({ "status": "active", "blockTimeMs": 12_600, "depth": 4, "finalBlock": 117 }),
    );
    assert_has(&measured(99), json!({ "blockTimeMs": 12_000, "warning": null }));
    assert_has(&measured(0), json!({ "status": "active", "blockTimeMs": null, "depth": 1 }));
}

#[test]
fn without_the_tag_it_waits_for_the_tag_or_for_a_depth() {
    let coded = json!({ "error": { "code": -39001, "message": "Unknown block" } });
    for lacking in
        [coded.clone(), json!({ "error": "finalized block not found" }), json!({ "result": null })]
    {
        let (mut host, treasury) = started(9, json!({}), Some(lacking));
        assert_has(&treasury, json!({ "status": "starting", "depth": null, "warning": null }));
        assert!(treasury["problem"].as_str().unwrap().contains("confirmations"));
        host.work();
        host.tamper = Box::new(|_, _, reply| reply);
        host.work();
        assert_has(&host.on("treasury", json!({})), json!({ "depth": 4, "problem": null }));
        assert_eq!(host.story("treasury."), "added warning started");
        let network = host.ok("chain.network", json!({ "id": "net" }));
        assert_has(&network["settings"], json!({ "confirmations": null }));
    }
    let (_, treasury) = started(9, json!({ "confirmations": 6 }), Some(coded));
    assert_has(&treasury, json!({ "depth": 6, "finalBlock": 4, "warning": null }));
}

#[test]
fn a_node_on_a_fork_does_not_give_the_first_final_block() {
    let mut host = Host::bare(json!({}));
    (0..9).for_each(|_| host.evm.mine());
    let mut first = true;
    host.tamper = Box::new(move |_, params, mut reply| {
        if params[0] == "0x6" && std::mem::take(&mut first) {
            reply["result"]["hash"] = keccak("a fork").into();
        }
        reply
    });
    host.on("add_treasury", treasury());
    host.work();
    host.mine(5);
    assert_has(&host.on("treasury", json!({})), json!({ "status": "active", "finalBlock": 11 }));
}

#[test]
fn a_timeout_never_lowers_the_depth() {
    let timeout = json!({ "error": { "message": "timed out: eth_getBlockByNumber finalized" } });
    let (mut host, treasury) = started(9, json!({}), Some(timeout));
    assert_has(&treasury, json!({ "status": "starting", "depth": null, "warning": null }));
    host.tamper = Box::new(|_, _, reply| reply);
    host.work();
    assert_has(&host.on("treasury", json!({})), json!({ "status": "active", "depth": 4 }));
}

#[test]
fn a_wrong_chain_or_factory_never_starts() {
    for (method, result, problem) in [
        ("eth_chainId", "0x5".into(), "on chain 5"),
        ("eth_call", format!("0x{:0>64}", &OUTSIDER[2..]), "other addresses"),
        ("eth_call", "0x".into(), "no address"),
    ] {
        let mut host = Host::bare(json!({}));
        host.tamper = Box::new(
            move |asked, _, reply| {
                if asked == method { json!({ "result": result }) } else { reply }
            },
        );
        host.on("add_treasury", treasury());
        host.work();
        let treasury = host.on("treasury", json!({}));
        assert!(
            treasury["status"] == "starting"
                && treasury["problem"].as_str().unwrap().contains(problem)
        );
        host.mine(3);
        assert_eq!(host.story("treasury."), "added warning");
    }
}

#[test]
fn a_mistake_can_be_corrected_until_the_first_start() {
    let mut host = Host::bare(json!({}));
    let mut wrong = treasury();
    wrong["initCodeHash"] = keccak("wrong").into();
    host.on("add_treasury", wrong.clone());
    host.on("add_token", json!({ "symbol": "USD", "address": USD, "decimals": 2 }));
    host.work();
    assert_has(
        &host.on("add_treasury", treasury()),
        json!({ "status": "starting", "replayed": false }),
    );
    host.work();
    assert_has(
        &host.on("add_treasury", treasury()),
        json!({ "status": "active", "replayed": true }),
    );
    let account = host.ok("chain.create_deposit_account", json!({ "id": "kim" }));
    assert_eq!(account["address"].as_str().unwrap().to_lowercase(), address_of("kim"));
    assert_eq!(account["balances"][1]["token"], "USD");

    wrong["network"] = "net".into();
    let refusal = &host.call("chain.add_treasury", wrong)["error"];
    assert_has(refusal, json!({ "code": "already_exists", "fields": ["initCodeHash"] }));
    host.assert_audit();
}

#[test]
fn a_pause_before_the_first_start_does_not_make_a_mistake_last() {
    let mut host = Host::bare(json!({}));
    let mut wrong = treasury();
    wrong["initCodeHash"] = keccak("wrong").into();
    host.on("add_treasury", wrong);
    host.run("pause_treasury", json!({ "reason": "it does not start" }));
    host.run("resume_treasury", json!({}));
    host.on("add_treasury", treasury());
    host.work();
    assert_eq!(host.on("treasury", json!({}))["status"], "active");
    assert_eq!(host.on("wallet", json!({ "address": HOT }))["paused"], false);
}

#[test]
fn without_the_tag_it_starts_once_a_depth_is_set() {
    let (mut host, _) = started(9, json!({}), Some(json!({ "result": null })));
    host.run("configure_network", json!({ "id": "net", "confirmations": 6 }));
    host.work();
    assert_has(&host.on("treasury", json!({})), json!({ "status": "active", "depth": 6 }));
}

#[test]
fn a_depth_of_zero_goes_back_to_the_tag() {
    let (mut host, _) = started(9, json!({ "confirmations": 6 }), None);
    host.run("configure_network", json!({ "id": "net", "confirmations": 0 }));
    host.work();
    assert_has(&host.on("treasury", json!({})), json!({ "depth": 4, "finalBlock": 6 }));
}
