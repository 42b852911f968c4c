RUST_TESTS += test-matching
SOAK += soak-matching

test-matching:
	$(call test-machine,matching)

soak-matching:
	HOLDBOOK_SEED_FACTOR=50 cargo test --release -p holdbook-tests --test matching
