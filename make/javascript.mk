SETUP += setup-node setup-wasm
GENERATE += generate-javascript
LINT += lint-javascript
TEST += test-javascript
SOAK += soak-javascript soak-wasm

NPM_BIN := $(CURDIR)/node_modules/.bin
SHARED_TS := $(shell find bindings-js/src -name '*.ts') bindings-js/tsconfig.json
BUNDLE := $(NPM_BIN)/esbuild --bundle --target=es2022 --log-level=warning
JS_BUILD := target/javascript

# Where better-sqlite3 has to be compiled, optimising it takes minutes that CI does not win back.
$(NPM): package-lock.json
	$(if $(CI),CFLAGS=-O0 )HOLDBOOK_TOOLS_ONLY=1 \
		npm install --workspaces --include-workspace-root --no-save --no-audit --no-fund
	touch $@

generate-javascript: target/manifest.json $(NPM)
	node bindings-js/generate/main.js $<

lint-javascript: target/manifest.json $(NPM)
	node bindings-js/generate/main.js $< --check
	$(NPM_BIN)/biome ci --error-on-warnings
	$(NPM_BIN)/tsc -p bindings-node --noEmit
	$(NPM_BIN)/tsc -p bindings-wasm --noEmit

# The Node package.

NODE_RUST := $(CORE) $(wildcard bindings-node/*.rs bindings-node/src/*.rs) bindings-node/Cargo.toml
NODE_LIBRARY := libholdbook_node.$(if $(filter Darwin,$(shell uname)),dylib,so)
NODE_ADDON := holdbook.$(shell node -p 'process.platform + "-" + process.arch').node

setup-node: bindings-node/dist/$(NODE_ADDON) bindings-node/dist/index.js

$(JS_BUILD)/profile.$(PROFILE):
	mkdir -p $(@D)
	rm -f $(@D)/profile.*
	touch $@

# Overwriting a loaded addon would crash its process.
bindings-node/dist/$(NODE_ADDON): $(NODE_RUST) $(JS_BUILD)/profile.$(PROFILE)
	cargo build -q -p holdbook-node $(BINDING_FLAGS)
	mkdir -p $(@D)
	cp target/$(PROFILE:dev=debug)/$(NODE_LIBRARY) $@.new
	mv $@.new $@

bindings-node/dist/index.js: $(SHARED_TS) $(wildcard bindings-node/ts/*.ts) $(NPM)
	$(NPM_BIN)/tsc -p bindings-node
	$(BUNDLE) bindings-node/ts/index.ts --platform=node --keep-names --outfile=$@

# The WebAssembly package. Each entry point is a module of its own, with a script beside it.

WASM_MODULE := $(CORE) $(wildcard bindings-wasm/build/*) $(JS_BUILD)/profile.$(PROFILE)
WASM_RUST := $(WASM_MODULE) $(wildcard bindings-wasm/src/*.rs) bindings-wasm/Cargo.toml
WASM_PROFILE := $(PROFILE:release=wasm)
WASM_TS := $(SHARED_TS) $(wildcard bindings-wasm/ts/*.ts) $(NPM)

# $(call wasm-entry,SOURCE,MACHINES LEFT OUT) bundles a script for the module that is the first
# prerequisite.
wasm-entry = $(BUNDLE) bindings-wasm/ts/$1 --format=esm --minify --keep-names \
	--alias:wasm-glue=./$(JS_BUILD)/$(basename $(<F))/glue.js \
	--define:MODULE='"./$(<F)"' --define:LEFT_OUT='"$2"' --outfile=$@

setup-wasm: $(addprefix bindings-wasm/dist/,index.js full.js ledger.js)

# Modules are built side by side, and rustup fails if two of them install the target at once.
.PHONY: wasm-toolchain
wasm-toolchain:
	@bindings-wasm/build/toolchain.sh true

$(JS_BUILD)/index/glue.js: $(WASM_RUST) | $(NPM) wasm-toolchain
	bindings-wasm/build/module.sh holdbook-wasm $(WASM_PROFILE) $(@D)

# Cargo gives the modules one name, so each waits until the one before has been taken away.
$(JS_BUILD)/full/glue.js: $(WASM_RUST) | $(JS_BUILD)/index/glue.js
	bindings-wasm/build/module.sh holdbook-wasm $(WASM_PROFILE) $(@D) --features chain

$(JS_BUILD)/ledger/glue.js: $(WASM_RUST) | $(JS_BUILD)/full/glue.js
	bindings-wasm/build/module.sh holdbook-wasm $(WASM_PROFILE) $(@D) --no-default-features

bindings-wasm/dist/%.wasm: $(JS_BUILD)/%/glue.js
	mkdir -p $(@D)
	cp $(<D)/glue_bg.wasm $@

bindings-wasm/dist/index.js: bindings-wasm/dist/index.wasm $(WASM_TS)
	$(NPM_BIN)/tsc -p bindings-wasm
	$(call wasm-entry,index.ts,chain)

bindings-wasm/dist/full.js: bindings-wasm/dist/full.wasm $(WASM_TS)
	$(call wasm-entry,index.ts,)

# A debug build runs this script on the main module, which saves compiling the core once more.
LEDGER_MODULE := $(if $(filter dev,$(PROFILE)),index,ledger)

bindings-wasm/dist/ledger.js: bindings-wasm/dist/$(LEDGER_MODULE).wasm $(WASM_TS)
	$(call wasm-entry,ledger.ts,matching ticketing chain)

test-javascript: setup-node setup-wasm setup-python target/transcripts target/manifest.json
	$(VENV)/python tests/e2e/databases/servers.py -- \
		node --test --test-concurrency=2 --test-reporter=spec bindings-*/tests/*.test.*js

soak-javascript: setup-node setup-wasm
	HOLDBOOK_TEST_CALLS=1000000 node --test --test-reporter=spec bindings-js/tests/memory.test.js

# `make test` has the modules unoptimised. This takes them as they are published.
soak-wasm: setup-wasm test-javascript test-widget
	node --test --test-reporter=spec bindings-wasm/tests/size.js
