LINT += lint-stablecoin-adapter
TEST += test-stablecoin-adapter

ADAPTER := examples/stablecoin-adapter

.PHONY: stablecoin-adapter setup-stablecoin-adapter

$(ADAPTER)/dist/contracts.json: $(wildcard $(ADAPTER)/contracts/*) $(EVM_NPM)
	mkdir -p $(@D)
	node $(ADAPTER)/contracts/compile.js > $@

# viem comes from tests/e2e/evm and is bundled in. The other packages are the workspace's.
setup-stablecoin-adapter: setup-node $(ADAPTER)/dist/contracts.json
	cd $(ADAPTER) && $(BUNDLE) src/main.ts demo/main.ts tests/*.test.ts --platform=node --format=esm \
		--main-fields=module,main \
		$(addprefix --external:,holdbook better-sqlite3 @platformatic/kafka ws zod) --outdir=dist

stablecoin-adapter: setup-stablecoin-adapter
	@node $(ADAPTER)/dist/demo/main.js

lint-stablecoin-adapter: setup-node $(EVM_NPM)
	$(NPM_BIN)/tsc -p $(ADAPTER)

test-stablecoin-adapter: setup-stablecoin-adapter .venv/tools
	node --test --test-concurrency=2 --test-reporter=spec \
		$(patsubst $(ADAPTER)/%.ts,$(ADAPTER)/dist/%.js,$(wildcard $(ADAPTER)/tests/*.test.ts))
