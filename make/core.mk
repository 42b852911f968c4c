LINT += lint-rust
TEST += test-rust
RUST_TESTS += test-ledger
SOAK += soak-rust

# Naming a package would change its dependencies' features, and the core would be compiled again.
# So debug builds name only their target, here and in the other parts. A program names an example
# too, since only examples and tests get the features that dev-dependencies turn on.
BUILD_PROGRAM := cargo build -q --example manifest --bin

target/manifest.json: $(CORE)
	mkdir -p target
	cargo run -q --example manifest > $@.new
	mv $@.new $@

target/transcripts: $(CORE) $(shell find tests/support tests/scenarios -type f)
	rm -rf $@.new
	$(BUILD_PROGRAM) transcripts
	target/debug/transcripts $@.new
	rm -rf $@
	mv $@.new $@

lint-rust:
	cargo fmt --all --check
	cargo clippy -q --workspace --all-targets -- -D warnings

UNIT_TESTS := cargo test -p holdbook --lib --config profile.dev.package.holdbook.opt-level=0

test-rust: .venv/tools
	$(VENV)/python tests/e2e/databases/servers.py -- cargo test --workspace --no-fail-fast
	$(UNIT_TESTS)

# $(call test-machine,SUITES) runs a machine's own suites, and the scenarios of all machines.
test-machine = cargo test $(addprefix --test ,scenarios $1)

test-ledger:
	$(call test-machine,ledger)

soak-rust:
	HOLDBOOK_SEED_FACTOR=200 cargo test --release -p holdbook-tests --test ledger
