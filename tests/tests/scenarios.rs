//! Every file in `scenarios/`.

#[test]
fn every_scenario_gives_what_it_expects() {
    let names = holdbook_tests::names().unwrap();
    assert!(!names.is_empty());
    let failures: Vec<_> =
        names.iter().filter_map(|name| holdbook_tests::run(name).err()).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}
