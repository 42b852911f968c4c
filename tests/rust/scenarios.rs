//! Every file in `scenarios/`.

#[test]
fn every_scenario_gives_what_it_expects() {
    let names = support::names().unwrap();
    assert!(!names.is_empty());
    let failures: Vec<_> = names.iter().filter_map(|name| support::run(name).err()).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

#[test]
fn the_scenarios_reach_every_operation_and_refusal_of_the_ledger() {
    let transcripts = support::names().unwrap().into_iter().map(|name| support::run(&name));
    let steps: Vec<_> = transcripts.flatten().flat_map(|transcript| transcript.steps).collect();
    let manifest = holdbook::manifest();
    let listed = |list: &str| manifest[list].as_array().unwrap().iter();

    let names = listed("operations").filter_map(|operation| operation["name"].as_str());
    let names: Vec<_> = names.filter(|name| name.starts_with("ledger.")).collect();
    let codes: Vec<_> = listed("errors").filter(|error| error["group"] == "ledger").collect();
    assert!(!names.is_empty() && !codes.is_empty());
    for name in names {
        assert!(steps.iter().any(|step| step.call == name), "no scenario calls {name}");
    }
    for code in codes.into_iter().map(|error| &error["code"]) {
        assert!(
            steps.iter().any(|step| step.result["error"]["code"] == *code),
            "none gives {code}"
        );
    }
}
