LINT += lint-evm
TEST += test-evm
SOAK += soak-alloy

# The nodes and the compiler are large, so they stay out of the workspace that every build installs.
EVM_NPM := tests/e2e/evm/node_modules/.package-lock.json

$(EVM_NPM): tests/e2e/evm/package-lock.json
	cd tests/e2e/evm && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

target/evm/tokens.json: tests/e2e/evm/tokens.sol tests/e2e/evm/compile.js $(EVM_NPM)
	mkdir -p $(@D)
	node tests/e2e/evm/compile.js > $@

# As one file it starts sooner, and the tests kill it often.
target/evm/host.mjs: tests/e2e/evm/host.ts tests/e2e/evm/account.ts $(EVM_NPM) $(NPM)
	$(BUNDLE) $< --platform=node --format=esm --external:holdbook --outfile=$@

lint-evm: setup-node $(EVM_NPM)
	$(NPM_BIN)/tsc -p tests/e2e/evm

test-evm: setup-python setup-node target/evm/tokens.json target/evm/host.mjs
	$(VENV)/pytest -q tests/e2e/evm

# The manual's Rust program. alloy is large, so its crate is outside the workspace.
target/evm/alloy.rs: docs/runner.md
	mkdir -p $(@D)
	sed -n '/^```rust$$/,/^```$$/{/^```/!p;}' $< > $@

soak-alloy: setup-python target/evm/tokens.json target/evm/alloy.rs
	cp Cargo.lock tests/e2e/evm/alloy/Cargo.lock
	cargo build -q --manifest-path tests/e2e/evm/alloy/Cargo.toml --target-dir target/alloy
	$(VENV)/pytest -q tests/e2e/evm/soak_alloy.py
