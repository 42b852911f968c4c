SETUP += setup-node
GENERATE += generate-javascript
LINT += lint-javascript

NPM := node_modules/.package-lock.json
NPM_BIN := $(CURDIR)/node_modules/.bin
SHARED_TS := $(shell find bindings-js/src -name '*.ts') bindings-js/tsconfig.json
BUNDLE := $(NPM_BIN)/esbuild --bundle --target=es2022 --log-level=warning

$(NPM): package-lock.json
	npm ci --no-audit --no-fund

generate-javascript: target/manifest.json $(NPM)
	node bindings-js/generate/main.js $<

lint-javascript: target/manifest.json $(NPM)
	node bindings-js/generate/main.js $< --check
	$(NPM_BIN)/biome ci --error-on-warnings

# Node

NODE_BUILT := target/holdbook-node.$(PROFILE)
NODE_FLAGS := $(if $(filter dev,$(PROFILE)),--features holdbook/panic-for-tests)
NODE_LIBRARY := target/$(PROFILE:dev=debug)/libholdbook_node.$(if $(filter Darwin,$(shell uname)),dylib,so)

setup-node: bindings-node/dist/holdbook.node bindings-node/dist/index.js

$(NODE_BUILT): $(CORE) $(wildcard bindings-node/src/*.rs) bindings-node/Cargo.toml
	cargo build -q -p holdbook-node --profile $(PROFILE) $(NODE_FLAGS)
	rm -f target/holdbook-node.*
	touch $@

# A process that has the addon loaded would crash if the file were overwritten in place.
bindings-node/dist/holdbook.node: $(NODE_BUILT)
	mkdir -p $(@D)
	cp $(NODE_LIBRARY) $@.new
	mv $@.new $@

bindings-node/dist/index.js: $(SHARED_TS) $(wildcard bindings-node/ts/*.ts) $(NPM)
	$(NPM_BIN)/tsc -p bindings-node
	$(BUNDLE) bindings-node/ts/index.ts --platform=node --external:./holdbook.node --outfile=$@
