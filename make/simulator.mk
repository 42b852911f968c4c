LINT += lint-planted
SOAK += soak-simulator planted fuzz

.PHONY: simulate planted fuzz mutants

COMMANDS ?= 100000000
FIRST_SEED ?= 0
# Empty means one for each core.
THREADS ?=
SIMULATOR := -p holdbook-tests --test simulator -- --nocapture every_promise

soak-simulator:
	HOLDBOOK_COMMANDS=$(COMMANDS) HOLDBOOK_FIRST_SEED=$(FIRST_SEED) HOLDBOOK_THREADS=$(THREADS) \
		cargo test --release $(SIMULATOR)

simulate:
	test -n "$(SEED)" || { echo 'usage: make simulate SEED=number' >&2; exit 2; }
	HOLDBOOK_SEED=$(SEED) cargo test $(SIMULATOR)

planted:
	python3 tests/planted/plant.py

lint-planted:
	python3 tests/planted/plant.py --check

# Stable Rust can instrument for libFuzzer. Naming the target keeps the flags off build scripts.
FUZZ_SECONDS ?= 90
READERS ?= call answer amount plan workbook import load signed url
FUZZ_HOST = $(shell rustc --print host-tuple)
FUZZ_FLAGS := -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
	$(addprefix -Cllvm-args=-sanitizer-coverage-,inline-8bit-counters pc-table trace-compares)

fuzz:
	cp Cargo.lock tests/fuzz/Cargo.lock
	RUSTFLAGS='$(FUZZ_FLAGS)' cargo build --manifest-path tests/fuzz/Cargo.toml \
		--target $(FUZZ_HOST) --target-dir target/fuzz
	for reader in $(READERS); do \
		HOLDBOOK_READER=$$reader target/fuzz/$(FUZZ_HOST)/debug/holdbook-fuzz target/fuzz/corpus/$$reader \
			-max_total_time=$(FUZZ_SECONDS) -timeout=60 -rss_limit_mb=1024 -print_final_stats=1 \
			-artifact_prefix=target/fuzz/$$reader- || exit 1; \
	done

# Needs `cargo install cargo-mutants`. SHARD=7/40 takes every 40th mutant, from the eighth. Most types
# have no default and no constructor of that shape, so the mutants left out would not compile.
SHARD ?= 0/1
MUTANT_TESTS ?= scenarios chain runner signed_bytes ledger simulator

mutants:
	cargo test -p holdbook-tests $(addprefix --test=,$(MUTANT_TESTS))
	cargo mutants -p holdbook --test-package holdbook-tests --output target --timeout 300 \
		--baseline skip --shard $(SHARD) --sharding round-robin -E 'Default::default|Outcome::|Parsed::' \
		-f core/src/kernel/keys.rs $(foreach part,engine ledger intents,-f 'core/src/$(part)/**/*.rs') \
		$(addprefix --cargo-arg=--test=,$(MUTANT_TESTS))
