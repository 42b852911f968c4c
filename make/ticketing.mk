LINT += lint-benches

# How many buyers wait in the benchmark's long queue.
QUEUE ?= 1000000

.PHONY: bench bench-seats check-plans

bench: bench-seats

bench-seats: .venv/tools
	cargo build -q --release -p holdbook-benches --bin seats
	$(VENV)/python tests/databases/servers.py -- \
		$(VENV)/python benches/seats.py target/release/seats $(QUEUE)

lint-benches: .venv/tools
	$(VENV)/mypy --strict benches/seats.py

# PLANS is a folder with pretix-demo.json and odd-even.csv.
check-plans:
	test -d "$(PLANS)" || { echo 'usage: make check-plans PLANS=folder' >&2; exit 2; }
	HOLDBOOK_PLANS="$(abspath $(PLANS))" cargo test -p holdbook-tests --test ticketing -- --ignored samples
