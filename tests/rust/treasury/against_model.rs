//! Random work under reorgs and unreliable nodes. What the ledger should say is worked out from the
//! model's blocks alone.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};
use support::token_model::evm::{
    Act, Block, COIN, Evm, GAS, GENESIS, HOT, OUTSIDER, SETTLEMENT, USD, address_of, number,
};

use crate::host::{Host, items, units};

const CUSTOMERS: [&str; 2] = ["kim", "lee"];
const SHOP: &str = "0x5409540954095409540954095409540954095409";

/// Whose amount it is. No two requests have the same, so that a transfer tells which it is.
type Payers = BTreeMap<i128, &'static str>;

/// What the blocks up to one height say that each account is owed, and what strangers gave the
/// hot wallet.
fn owed(evm: &Evm, tip: &Block, height: usize, payers: &Payers) -> BTreeMap<&'static str, i128> {
    let mut owed =
        BTreeMap::from(["kim", "lee", "shop", "fees", "gas", "gifts"].map(|name| (name, 0)));
    let mut add = |name, amount| *owed.get_mut(name).unwrap() += amount;
    let mut sent = BTreeSet::new();
    for (_, act, logs) in tip.line[..=height].iter().flat_map(|id| &evm.blocks[*id].done) {
        add("gas", if matches!(act, Act::Call(_)) { GAS } else { 0 });
        let whole: i128 = logs.iter().flatten().map(|log| number(&log[3])).sum();
        for (index, [_, from, to, word]) in logs.iter().flatten().enumerate() {
            let amount = number(word);
            if let Some(customer) = CUSTOMERS.into_iter().find(|name| address_of(name) == *to) {
                add(customer, amount);
            }
            if index == 0 && [HOT, SETTLEMENT].contains(&from.as_str()) {
                assert!(sent.insert(whole), "{whole} was sent twice");
            }
            match (from.as_str(), to.as_str()) {
                (HOT, _) => {
                    add(payers[&amount], -amount);
                    add("shop", if to == SETTLEMENT { amount } else { 0 });
                }
                (SETTLEMENT, HOT) if index == 0 => {}
                (SETTLEMENT, _) => {
                    add("shop", -amount);
                    add("fees", if to == HOT { amount } else { 0 });
                }
                (OUTSIDER, HOT) => add("gifts", amount),
                _ => {}
            }
        }
    }
    owed
}

struct Run {
    host: Host,
    rng: Rng,
    payers: Payers,
    jobs: Vec<Value>,
    reports: Vec<Value>,
    paid: Vec<(String, &'static str)>,
}

impl Run {
    fn request(&mut self, operation: &str, payer: &'static str, mut input: Value) {
        let cents = 100 + 7 * self.payers.len() as i128;
        self.payers.insert(cents, payer);
        (input["token"], input["amount"]) = ("USD".into(), format!("{cents}E-2").into());
        let result = self.host.attempt(operation, input);
        let allowed = ["insufficient_funds", "insufficient_coins", "account_frozen"];
        assert!(
            result["error"]["code"].as_str().is_none_or(|code| allowed.contains(&code)),
            "{result}"
        );
        self.jobs.extend(result.get("ok").map(|job| job["id"].clone()));
    }

    fn act(&mut self) {
        let (host, rng) = (&mut self.host, &mut self.rng);
        let customer = CUSTOMERS[rng.usize(..2)];
        match rng.u8(..24) {
            0..3 => self.paid.push((host.deposit(customer, rng.i128(1..3000)), customer)),
            3 => {
                if let Some((hash, customer)) = rng.choice(&self.paid) {
                    host.on(
                        "notice_deposit",
                        json!({ "hash": hash, "address": address_of(customer) }),
                    );
                }
            }
            4 | 5 => {
                let destination = if rng.bool() { OUTSIDER.into() } else { address_of("lee") };
                self.request(
                    "withdraw",
                    customer,
                    json!({ "account": customer, "destination": destination }),
                );
            }
            6 | 7 => self.request(
                "pay_merchant",
                customer,
                json!({ "account": customer, "merchant": "shop" }),
            ),
            8 | 9 => {
                let mut input =
                    json!({ "merchant": "shop", "destination": SHOP, "feeBps": rng.i64(0..3000) });
                if rng.bool() {
                    input["feeDestination"] = OUTSIDER.into();
                    input["gasLimit"] = 90_000.into();
                }
                self.request("settle_merchant", "shop", input);
            }
            10 => self.request("collect_settlement", "shop", json!({})),
            11 => {
                let gift = Act::Pay(vec![(USD, HOT.into(), rng.i128(1..50))]);
                host.evm.submit(if rng.bool() { gift } else { Act::SkipSplitNonce });
            }
            12 => {
                host.evm.submit(Act::Halt(true));
                host.evm.pool.rotate_right(1);
                host.evm.mine();
                host.evm.submit(Act::Halt(false));
            }
            13 | 14 => {
                if let Some(id) = rng.choice(self.jobs.iter().rev().take(5)) {
                    host.attempt(
                        if rng.bool() { "cancel_job" } else { "retry_job" },
                        json!({ "id": id }),
                    );
                }
            }
            15 => {
                let operation = if rng.u8(..3) == 0 {
                    "ledger.freeze_account"
                } else {
                    "ledger.unfreeze_account"
                };
                host.run(operation, json!({ "id": "USD@net/customer/lee" }));
            }
            16 => {
                let seconds =
                    GENESIS + 12 * host.evm.tip().height().saturating_sub(rng.usize(..8)).max(1);
                let at = holdbook::Time::from_millis(seconds as i64 * 1000).to_string();
                self.reports.push(
                    host.run("reconcile_treasury", json!({ "at": at, "tokens": ["ETH", "USD"] })),
                );
            }
            17 | 18 => {
                let depth = rng.usize(..=host.evm.tip().height() - host.evm.finalized);
                host.evm.unmine(depth);
                host.evm.pool.retain(|_| rng.u8(..4) > 0);
                rng.shuffle(&mut host.evm.pool);
                (0..depth + rng.usize(..2)).for_each(|_| host.evm.mine());
            }
            // A cancellation wins only if the pool has dropped what it replaces.
            19 => {
                host.work();
                let open = host.on("open_jobs", json!({}));
                if let Some(job) = items(&open).iter().rfind(|job| job["hash"].is_string()) {
                    host.evm.pool.retain(|pooled| job["hash"] != pooled.0);
                    host.attempt("cancel_job", json!({ "id": job["id"] }));
                }
            }
            _ => host.evm.mine(),
        }
    }

    /// Ends the faults, and does what an operator would until nothing is left.
    fn calm(&mut self) {
        let host = &mut self.host;
        host.faults = None;
        host.evm.submit(Act::Halt(false));
        host.run("ledger.unfreeze_account", json!({ "id": "USD@net/customer/lee" }));
        for _ in 0..3 {
            host.mine(6);
            for deposit in items(&host.on("open_deposits", json!({ "status": "parked" }))) {
                host.run(
                    "resolve_deposit",
                    json!({ "id": deposit["id"], "reason": "thawed", "account": "lee" }),
                );
            }
            for job in items(&host.on("open_jobs", json!({})))
                .iter()
                .filter(|job| job["status"] == "failed")
            {
                host.run("retry_job", json!({ "id": job["id"] }));
            }
            for account in CUSTOMERS {
                host.attempt("collect_deposits", json!({ "account": account, "token": "USD" }));
            }
        }
        host.finish();
    }
}

/// Runs one seed, and adds what it reached.
fn run(seed: u64, reached: &mut BTreeSet<String>) {
    let mut host = Host::funded();
    host.on("deploy_address", json!({ "account": "lee" }));
    host.faults = Some(Rng::with_seed(!seed));
    if seed % 2 == 1 {
        host.tamper = Box::new(|_, _, mut reply| {
            reply.pointer_mut("/result/logsBloom").map(Value::take);
            reply
        });
    }
    let (rng, payers) = (Rng::with_seed(seed), Payers::new());
    let mut run =
        Run { host, rng, payers, jobs: Vec::new(), reports: Vec::new(), paid: Vec::new() };
    for _ in 0..150 {
        run.act();
        run.host.now += 1000;
        (0..run.rng.usize(..6)).for_each(|_| _ = run.host.read() | run.host.step());
        let evm = &run.host.evm;
        let deposits = evm.tip().line[..=evm.finalized].iter().flat_map(|id| &evm.blocks[*id].done);
        let deposits = deposits
            .flat_map(|done| done.2.iter().flatten())
            .filter(|log| log[2] == address_of("kim"));
        let most: i128 = deposits.map(|log| number(&log[3])).sum();
        assert!(run.host.usd(["customer/kim"])[0] <= most, "credited before finality");
    }
    run.calm();

    let Run { mut host, payers, reports, .. } = run;
    let tip = host.evm.tip().clone();
    let model = owed(&host.evm, &tip, tip.height(), &payers);
    let has = |address: &str| tip.state.balance(USD, address);
    assert_eq!(
        host.usd(["customer/kim", "customer/lee", "fees", "parked"]),
        [model["kim"], model["lee"], model["fees"], 0]
    );
    assert_eq!(host.usd(["merchant/shop"]), [model["shop"]]);
    assert_eq!(
        host.usd(["deposit_addresses", "hot_wallet", "settlement"]).map(|balance| -balance),
        [
            has(&address_of("kim")) + has(&address_of("lee")),
            has(HOT) - model["gifts"],
            has(SETTLEMENT)
        ]
    );
    let coins = ["gas", "hot_wallet"].map(|name| -units(&host.ledger("ETH", name)["balance"]));
    assert_eq!(coins, [model["gas"], tip.state.balance(COIN, HOT)]);
    assert!(items(&host.ok("ledger.open_holds", json!({}))).is_empty());
    host.assert_audit();

    for report in reports {
        let report = host.again("treasury_report", &report);
        assert_ne!(report["status"], "running");
        let Some(height) =
            tip.line.iter().position(|id| report["blockHash"] == host.evm.blocks[*id].hash)
        else {
            continue;
        };
        let unexplained =
            Vec::from_iter(items(&report["lines"]).iter().map(|line| units(&line["unexplained"])));
        assert_eq!(
            unexplained,
            [0, 0, 0, 0, owed(&host.evm, &tip, height, &payers)["gifts"], 0],
            "{report}"
        );
        reached.extend(
            items(&report["lines"])
                .iter()
                .any(|line| units(&line["inFlight"]) != 0)
                .then(|| "in flight".into()),
        );
    }
    reached.extend(host.events("").into_iter().map(|event| event.0));
}

#[test]
fn the_postings_follow_the_final_chain() {
    let seeds =
        8 * std::env::var("HOLDBOOK_SEED_FACTOR").map_or(1, |it| it.parse::<u64>().unwrap());
    let mut reached = BTreeSet::new();
    for seed in 0..seeds {
        println!("seed {seed}");
        run(seed, &mut reached);
    }
    let events =
        "deposit.orphaned deposit.parked intent.reverted intent.cancelled treasury_job.retried";
    for wanted in events.split(' ').chain(["in flight"]) {
        assert!(reached.contains(wanted), "{wanted} was never reached");
    }
    assert!(!reached.contains("treasury.paused"), "a reorg short of finality paused the network");
}
