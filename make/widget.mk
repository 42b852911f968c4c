SETUP += setup-widget
LINT += lint-widget
TEST += test-widget

WIDGET := bindings-wasm/widget
P2P := examples/p2p-widget

.PHONY: p2p-widget setup-p2p-widget

setup-widget: bindings-wasm/dist/widget.js

# The package is whole only with all of its entry points.
setup-wasm: setup-widget

$(JS_BUILD)/widget/glue.js: $(WASM_MODULE) $(WIDGET)/Cargo.toml $(wildcard $(WIDGET)/src/*.rs) \
		| $(NPM) wasm-toolchain
	bindings-wasm/build/module.sh holdbook-widget $(WASM_PROFILE) $(@D)

bindings-wasm/dist/widget.js: $(JS_BUILD)/widget/glue.js $(wildcard $(WIDGET)/ts/*.ts) $(WASM_TS)
	$(NPM_BIN)/tsc -p $(WIDGET)
	$(BUNDLE) $(WIDGET)/ts/index.ts --format=esm --minify --charset=utf8 --alias:widget-glue=./$< --outfile=$@
	cp $(<D)/glue_bg.wasm $(@D)/widget.wasm

setup-p2p-widget: setup-node setup-widget
	$(BUNDLE) $(P2P)/server/main.ts $(P2P)/server/service.ts --platform=node --format=esm \
		--packages=external --outdir=$(P2P)/dist/server
	$(BUNDLE) $(addprefix $(P2P)/pages/,links.ts seller.ts buyer.ts operator.ts) --format=esm --outdir=$(P2P)/dist/pages

p2p-widget: setup-p2p-widget
	cd $(P2P) && node dist/server/main.js $(ARGS)

lint-widget: setup-node setup-widget
	$(NPM_BIN)/tsc -p $(P2P)

test-widget: setup-p2p-widget setup-python
	node --test --test-reporter=spec $(WIDGET)/tests/*.test.js $(P2P)/tests/*.test.js
