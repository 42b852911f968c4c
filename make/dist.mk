LINT += lint-dist
TEST += test-install
SOAK += soak-install soak-features

.PHONY: dist dist-wheel dist-sdist dist-node dist-wasm dist-crates

dist: dist-wheel dist-sdist dist-node dist-wasm dist-crates

DIST := dist

# Each recipe first removes what an earlier version left, so that all of dist/ can be published.

dist-wheel: setup-python
	rm -f $(DIST)/*.whl
	VIRTUAL_ENV=$(CURDIR)/.venv $(VENV)/maturin build -q $(BINDING_FLAGS) --out $(DIST)

dist-sdist: .venv/tools
	rm -f $(DIST)/*.tar.gz
	$(VENV)/maturin sdist --out $(DIST)

# $(call npm-pack,FOLDER,README). npm takes no file from outside a package's folder, nor a link.
define npm-pack
rm -rf target/$@
mkdir -p target/$@ $(DIST)
cp -R $1/package.json $1/dist LICENSE-* target/$@
cp $2 target/$@/README.md
npm pack --loglevel=warn --pack-destination $(DIST) ./target/$@
endef

dist-node: setup-node
	rm -f $(DIST)/holdbook-[0-9]*.tgz
	$(call npm-pack,bindings-node,README.md)

dist-wasm: setup-wasm
	rm -f $(DIST)/holdbook-wasm-*.tgz
	$(call npm-pack,bindings-wasm,bindings-wasm/README.md)

# The tests compile these, so Cargo need not.
dist-crates:
	rm -f $(DIST)/*.crate target/package/*.crate
	cargo package -q --no-verify --allow-dirty -p holdbook -p holdbook-store
	mkdir -p $(DIST)
	cp target/package/*.crate $(DIST)

INSTALL_TESTS = $(VENV)/pytest -q -rs tests/e2e/install --profile $(PROFILE)

# Its packages are no releases, so they stay out of dist/.
test-install: DIST := target/dist
test-install: dist
	HOLDBOOK_DIST=$(DIST) $(INSTALL_TESTS) -m 'not from_source'

# Every install from source compiles all that it needs, as a user's does.
soak-install: dist
	$(INSTALL_TESTS)

ACTIONLINT := $(or $(shell command -v actionlint),.tools/actionlint/bin/actionlint)

.tools/actionlint/bin/actionlint:
	command -v micromamba || { echo 'Install actionlint, or micromamba to fetch it.' >&2; exit 1; }
	micromamba create -q -y -p $(CURDIR)/.tools/actionlint -c conda-forge actionlint=1.7.12

lint-dist: $(ACTIONLINT)
	$(ACTIONLINT) .github/workflows/*.yml

# $(call each-feature,CRATE,FEATURES)
each-feature = for feature in $2; do \
	cargo clippy -q -p $1 --no-default-features --features "$$feature" -- -D warnings || exit; done

# With no database, the store refuses to compile and says why.
soak-features:
	$(call each-feature,holdbook,'' ledger matching ticketing xlsx chain)
	$(call each-feature,holdbook-store,sqlite postgres mysql)
