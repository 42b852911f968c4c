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

# Bundles the script with the glue that is the first prerequisite, and puts the module beside it.
define wasm-entry
$(BUNDLE) bindings-wasm/ts/index.ts --format=esm --minify --keep-names --alias:wasm-glue=./$< \
	--define:MODULE='"./$(basename $(@F)).wasm"' --outfile=$@
cp $(<D)/glue_bg.wasm $(basename $@).wasm
endef

setup-wasm: bindings-wasm/dist/index.js bindings-wasm/dist/full.js

$(JS_BUILD)/index/glue.js: $(WASM_RUST) | $(NPM)
	bindings-wasm/build/module.sh holdbook-wasm $(WASM_PROFILE) $(@D)

# Cargo gives both modules one name, so this one waits until the first has been taken away.
$(JS_BUILD)/full/glue.js: $(WASM_RUST) | $(JS_BUILD)/index/glue.js
	bindings-wasm/build/module.sh holdbook-wasm $(WASM_PROFILE) $(@D) --features chain

bindings-wasm/dist/index.js: $(JS_BUILD)/index/glue.js $(WASM_TS)
	$(NPM_BIN)/tsc -p bindings-wasm
	$(wasm-entry)

bindings-wasm/dist/full.js: $(JS_BUILD)/full/glue.js $(WASM_TS)
	$(wasm-entry)

test-javascript: setup-node setup-wasm setup-python target/transcripts target/manifest.json
	$(VENV)/python tests/e2e/databases/servers.py -- \
		node --test --test-concurrency=2 --test-reporter=spec bindings-*/tests/*.test.*js

soak-javascript: setup-node setup-wasm
	HOLDBOOK_TEST_CALLS=1000000 node --test --test-reporter=spec bindings-js/tests/memory.test.js

# `make test` has the modules unoptimised. This takes them as they are published.
soak-wasm: setup-wasm test-javascript test-widget
	node --test --test-reporter=spec bindings-wasm/tests/size.js
