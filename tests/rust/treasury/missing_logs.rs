//! A node that leaves logs out of its answer costs no deposit.

use serde_json::{Value, json};
use support::token_model::evm::{Act, COIN, GAP, OUTSIDER, USD, address_of};

use crate::host::{Host, Tamper, assert_has, items};

/// What a chain's headers have for a bloom: the true one, none, zeros or ones.
fn blooms() -> [Option<Value>; 4] {
    let filled = |byte: &str| Some(format!("0x{}", byte.repeat(256)).into());
    [None, Some(Value::Null), filled("00"), filled("ff")]
}

/// Nodes with such headers. `spoil` gets each list of logs that is not empty, and its number.
fn nodes(bloom: Option<Value>, spoil: impl Fn(usize, &mut Vec<Value>) + 'static) -> Tamper {
    let mut lists = 0..;
    Box::new(move |method, _, mut reply| {
        if let Some((shown, bloom)) = reply.pointer_mut("/result/logsBloom").zip(bloom.clone()) {
            *shown = bloom;
        }
        let logs = reply.get_mut("result").and_then(Value::as_array_mut);
        if let Some(logs) = logs.filter(|logs| method == "eth_getLogs" && !logs.is_empty()) {
            spoil(lists.next().unwrap(), logs);
        }
        reply
    })
}

/// Two transfers to `kim` in one transaction, and one to `lee` in another. Gives the first's hash.
fn pay(host: &mut Host) -> String {
    let hash =
        host.evm.submit(Act::Pay([100, 20].map(|cents| (USD, address_of("kim"), cents)).into()));
    host.deposit("lee", 3);
    hash
}

#[track_caller]
fn assert_credited(host: &mut Host) {
    assert_eq!(host.usd(["customer/kim", "customer/lee"]), [120, 3]);
    host.assert_sound();
}

#[test]
fn empty_answers_lose_nothing_however_many_they_are() {
    for settings in [json!({}), json!({ "confirmations": 1 })] {
        for (bloom, empties) in blooms().into_iter().flat_map(|it| [(it.clone(), 1), (it, 99)]) {
            let mut host = Host::with(settings.clone());
            host.tamper = nodes(bloom, move |number, logs| logs.retain(|_| number >= empties));
            pay(&mut host);
            host.mine(1);
            assert!(host.story("deposit.").starts_with("detected detected detected"));
            host.mine(GAP);
            assert_credited(&mut host);
        }
    }
}

#[test]
fn a_partial_answer_loses_nothing_and_credits_nothing_twice() {
    for (spoiled, left_out) in [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)] {
        let mut host = Host::new();
        host.tamper = nodes(None, move |number, logs| {
            if number == spoiled {
                logs.remove(left_out);
            }
        });
        pay(&mut host);
        host.mine(GAP + 2);
        assert_credited(&mut host);
    }
}

#[test]
fn two_partial_answers_that_differ_lose_nothing() {
    let omissions: [[&[usize]; 2]; 4] = [[&[0], &[1]], [&[1], &[0]], [&[2], &[0]], [&[2, 0], &[1]]];
    for left_out in omissions {
        let mut host = Host::new();
        host.tamper = nodes(None, move |number, logs| {
            left_out
                .get(number)
                .into_iter()
                .flat_map(|it| *it)
                .for_each(|at| drop(logs.remove(*at)));
        });
        pay(&mut host);
        host.mine(GAP + 2);
        assert_credited(&mut host);
    }
}

#[test]
fn a_transfer_that_every_answer_left_out_is_credited_by_a_notice_or_a_rescan() {
    for (left_out, found_by) in
        (0..2).flat_map(|at| ["early notice", "notice", "rescan"].map(|by| (at, by)))
    {
        println!("transfer {left_out}, {found_by}");
        let mut host = Host::new();
        host.tamper = nodes(None, move |_, logs| drop(logs.remove(left_out)));
        let hash = pay(&mut host);
        let notice = json!({ "hash": hash, "address": address_of("kim") });
        if found_by == "early notice" {
            host.evm.mine();
            host.on("notice_deposit", notice.clone());
            host.work();
        }
        host.mine(GAP + 2);
        host.tamper = Box::new(|_, _, reply| reply);
        if found_by == "rescan" {
            host.run("pause_treasury", json!({ "reason": "to scan again" }));
            host.run("resume_treasury", json!({ "fromBlock": 2 }));
        } else {
            host.on("notice_deposit", notice);
        }
        host.mine(2);
        assert_credited(&mut host);
    }
}

/// Has a notice for `kim` read before the scan reaches the block, with `spoil` applied to its logs.
fn notice_early(host: &mut Host, hash: &str, spoil: fn(&mut Vec<Value>)) {
    host.evm.mine();
    let spoiling: Tamper = Box::new(move |method, _, mut reply| {
        if method != "eth_getTransactionReceipt" {
            return json!({ "error": "timed out" });
        }
        spoil(reply["result"]["logs"].as_array_mut().unwrap());
        reply
    });
    let usual = std::mem::replace(&mut host.tamper, spoiling);
    host.on("notice_deposit", json!({ "hash": hash, "address": address_of("kim") }));
    host.work();
    assert!(host.story("deposit.").starts_with("detected"));
    host.tamper = usual;
}

#[test]
fn the_scan_corrects_a_wrong_receipt_in_the_same_block() {
    let lies: [fn(&mut Vec<Value>); 2] = [
        |logs| logs[0]["data"] = format!("0x{:064x}", 1000).into(),
        |logs| logs[1]["data"] = format!("0x{:064x}", 1000).into(),
    ];
    for lie in lies {
        let mut host = Host::new();
        let hash = pay(&mut host);
        notice_early(&mut host, &hash, lie);
        host.mine(GAP + 4);
        assert_credited(&mut host);
    }
}

#[test]
fn a_rescan_finds_what_was_replaced_when_the_receipt_and_the_scan_each_left_one_out() {
    let mut host = Host::new();
    host.tamper = nodes(None, |_, logs| drop(logs.remove(0)));
    let hash = pay(&mut host);
    notice_early(&mut host, &hash, |logs| drop(logs.remove(1)));
    host.mine(GAP + 4);
    assert_eq!(host.usd(["customer/kim"]), [20]);
    host.tamper = Box::new(|_, _, reply| reply);
    host.run("pause_treasury", json!({ "reason": "to scan again" }));
    host.run("resume_treasury", json!({ "fromBlock": 2 }));
    host.mine(2);
    assert_credited(&mut host);
}

#[test]
fn an_empty_answer_does_not_confirm_a_partial_one() {
    let mut host = Host::new();
    host.tamper =
        nodes(None, |number, logs| logs.truncate([1, 0, 0].get(number).copied().unwrap_or(3)));
    pay(&mut host);
    host.mine(GAP + 3);
    assert_credited(&mut host);
}

#[test]
fn blocks_without_a_transfer_never_hold_the_scan_up() {
    for bloom in blooms() {
        let mut host = Host::new();
        host.tamper = nodes(bloom, |_, _| {});
        for transactions in [0, 1, 60, 0, 2] {
            for _ in 0..transactions {
                host.evm.submit(Act::Pay(vec![(COIN, OUTSIDER.into(), 1)]));
            }
            host.evm.mine();
        }
        host.work();
        let expected = json!({ "scannedBlock": 6, "finalBlock": 3, "problem": null });
        assert_has(&host.on("treasury", json!({})), expected);
    }
}

/// Nodes with such headers that give no logs, and this reply for every receipt.
fn without_index(bloom: Option<Value>, receipt: Value) -> Tamper {
    let mut nodes = nodes(bloom, |_, logs| logs.clear());
    Box::new(move |method, params, reply| match method {
        "eth_getTransactionReceipt" => receipt.clone(),
        _ => nodes(method, params, reply),
    })
}

fn warning(host: &mut Host) -> String {
    host.on("treasury", json!({}))["warning"].as_str().unwrap_or_default().into()
}

#[test]
fn a_deposit_is_credited_however_long_its_logs_and_receipts_are_missing() {
    let receipts = [json!({ "result": null }), json!({ "error": "indexing is in progress" })];
    for (receipt, only_logs_heal) in receipts.iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut host = Host::with(json!({ "confirmations": 12 }));
        host.tamper = without_index(None, receipt.clone());
        pay(&mut host);
        host.mine(40);
        assert_has(
            &host.on("treasury", json!({})),
            json!({ "scannedBlock": 41, "finalBlock": 30 }),
        );
        assert!(warning(&mut host).ends_with("block 2"));
        assert!(host.story("treasury.").ends_with("started warning"));

        let receipt = receipt.clone();
        host.tamper = Box::new(move |method, _, reply| match method {
            "eth_getTransactionReceipt" if only_logs_heal => receipt.clone(),
            _ => reply,
        });
        host.work();
        assert_credited(&mut host);
        assert_eq!(warning(&mut host), "");
    }
}

#[test]
fn a_receipt_that_never_comes_stops_nothing_and_can_be_waived() {
    let mut host = Host::new();
    let system = host.evm.submit(Act::Pay(vec![(COIN, OUTSIDER.into(), 1)]));
    let mut nodes = nodes(blooms()[3].clone(), |_, logs| logs.clear());
    host.tamper = Box::new(move |method, params, reply| {
        if params[0] == system { json!({ "result": null }) } else { nodes(method, params, reply) }
    });
    host.deposit("kim", 120);
    host.mine(1);
    host.deposit("lee", 3);
    host.mine(GAP + 10);
    assert_credited(&mut host);
    assert!(warning(&mut host).ends_with("of block 2"));

    host.run("resume_treasury", json!({ "waiveThrough": 2 }));
    host.mine(2);
    assert_eq!(warning(&mut host), "");
    host.now += 1000;
    assert_eq!(items(&host.on("due_reads", json!({}))["reads"]).len(), 1);
}

#[test]
fn many_unverified_blocks_neither_slow_the_scan_nor_get_lost() {
    let mut host = Host::with(json!({ "confirmations": 1 }));
    host.tamper = without_index(blooms()[1].clone(), json!({ "result": null }));
    for gap in 0..100 {
        host.deposit("kim", 1);
        (0..2 + gap % 3).for_each(|_| host.evm.mine());
        host.work();
    }
    assert_eq!(host.on("treasury", json!({}))["finalBlock"], host.evm.tip().height());
    assert!(warning(&mut host).contains("from 2 to"));
    host.tamper = Box::new(|_, _, reply| reply);
    host.work();
    assert_eq!((host.usd(["customer/kim"]), warning(&mut host)), ([100], String::new()));
    host.assert_sound();
}

#[test]
fn a_report_waits_for_an_unverified_block_but_not_for_ever() {
    for (blocks, ok) in [(1, true), (GAP + 12, false)] {
        let mut host = Host::new();
        host.tamper = without_index(None, json!({ "result": null }));
        pay(&mut host);
        host.mine(1);
        let report = host.reconcile(json!({}));
        assert_eq!(report["status"], "running");
        host.mine(blocks);
        host.tamper = Box::new(|_, _, reply| reply);
        host.mine(2);
        assert_has(&host.again("treasury_report", &report), json!({ "status": "done", "ok": ok }));
    }
}

#[test]
fn an_unverified_block_that_a_reorg_replaces_is_forgotten() {
    let mut host = Host::new();
    host.tamper = without_index(None, json!({ "result": null }));
    pay(&mut host);
    host.mine(1);
    host.evm.unmine(1);
    host.evm.pool.clear();
    host.mine(GAP + 3);
    assert_eq!((host.story("deposit."), warning(&mut host)), (String::new(), String::new()));
}

#[test]
fn a_rescan_from_the_next_block_leaves_a_block_unverified() {
    let mut host = Host::new();
    host.tamper = without_index(None, json!({ "result": null }));
    pay(&mut host);
    host.mine(GAP + 3);
    host.run("pause_treasury", json!({ "reason": "to scan again" }));
    host.run("resume_treasury", json!({ "fromBlock": 3 }));
    host.mine(2);
    host.tamper = Box::new(|_, _, reply| reply);
    host.work();
    assert_credited(&mut host);
}

#[test]
fn a_receipt_that_is_too_large_to_read_does_not_stop_the_scan() {
    let mut host = Host::new();
    let mut ones = nodes(blooms()[3].clone(), |_, _| {});
    host.tamper = Box::new(move |method, params, reply| match method {
        "eth_getTransactionReceipt" => json!({ "error": "response is too big" }),
        _ => ones(method, params, reply),
    });
    host.evm.submit(Act::Pay(vec![(COIN, OUTSIDER.into(), 1)]));
    host.mine(1);
    pay(&mut host);
    host.mine(8);
    assert_eq!(host.usd(["customer/kim", "customer/lee"]), [120, 3]);
    // A report waits a while for the block that cannot be verified.
    host.mine(8);
    assert_credited(&mut host);
}
