TEST += test-databases
RUST_TESTS += test-store
SOAK += soak-databases soak-failover

.PHONY: database-hosts databases-on-mysql databases-on-the-rest

RUST_HOST := target/debug/examples/host

$(RUST_HOST): $(CORE) store/Cargo.toml $(shell find store/src store/examples -type f)
	cargo build -q --example host
	touch $@

database-hosts: setup-python setup-node $(RUST_HOST)

# A part of test-rust.
test-store: .venv/tools
	$(VENV)/python tests/e2e/databases/servers.py -- cargo test --test store

# In two halves, which can run side by side, since they mostly wait for their servers.
test-databases: databases-on-mysql databases-on-the-rest

databases-on-mysql databases-on-the-rest: database-hosts target/transcripts
	$(VENV)/pytest -q -rs tests/e2e/databases -k '$(if $(findstring mysql,$@),,not )mysql'

soak-databases: database-hosts target/transcripts
	$(VENV)/pytest -q -rs tests/e2e/databases --all-pairs --kills 1000 --rounds 30 \
		--open-holds 130000 --seed $$$$

soak-failover: database-hosts
	$(VENV)/pytest -q -rsP tests/e2e/databases/soak_failover.py
