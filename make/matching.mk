SOAK += soak-matching

soak-matching:
	HOLDBOOK_SEED_FACTOR=50 cargo test --release -p holdbook-tests --test matching
