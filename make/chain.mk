RUST_TESTS += test-chain test-treasury
SOAK += soak-chain

.PHONY: check-rpc

test-chain:
	$(call test-machine,chain signed_bytes)

test-treasury:
	$(call test-machine,treasury)

# One search at a time, since each takes gigabytes.
soak-chain:
	HOLDBOOK_UPSETS=3 cargo test --release -p holdbook-tests --test chain -- \
		--nocapture --test-threads 1 pays_once
	HOLDBOOK_SEED_FACTOR=100 cargo test --release -p holdbook-tests --test treasury

# RPC is a folder of nodes' answers, in evm/ and xrpl/.
check-rpc:
	test -d "$(RPC)" || { echo 'usage: make check-rpc RPC=folder' >&2; exit 2; }
	HOLDBOOK_RPC="$(abspath $(RPC))" cargo test --test chain -- --ignored samples
