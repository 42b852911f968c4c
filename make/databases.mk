TEST += test-store test-databases
SOAK += soak-databases

.PHONY: database-hosts

database-hosts: setup-python setup-node
	cargo build -q -p holdbook-store --example host

test-store: .venv/tools
	$(VENV)/python tests/databases/servers.py -- cargo test -p holdbook-store

test-databases: database-hosts target/transcripts
	$(VENV)/pytest -q -rs tests/databases

soak-databases: database-hosts target/transcripts
	$(VENV)/pytest -q -rs tests/databases --all-pairs --kills 1000 --seed $$$$
