# Each part of the project adds its own targets to these lists, in its file under make/.
SETUP :=
GENERATE :=
LINT :=
TEST :=
SOAK :=
# Parts of test-rust, for the quick loop.
RUST_TESTS :=

.DEFAULT_GOAL := help
# Cargo and npm schedule their own jobs.
unexport MAKEFLAGS MFLAGS
.DELETE_ON_ERROR:

# What every binding is built from.
CORE := Cargo.toml Cargo.lock core/Cargo.toml $(shell find core/src -name '*.rs')
VENV := $(CURDIR)/.venv/bin
NPM := node_modules/.tools

# The Cargo profile of the bindings. Tests and lint take the debug build of the core that the Rust
# tests use. local.mk can set it for good.
-include local.mk
PROFILE ?= $(if $(filter test test-% lint lint-%,$(MAKECMDGOALS)),dev,release)

# $(call packaged,PROFILE) gives Cargo's flags for what goes into a package. Panic messages name
# their source files, so a release leaves out the home folder that dependencies lie in.
HIDE_HOME := --config 'target."cfg(all())".rustflags=["--remap-path-prefix=$(HOME)=~"]'
packaged = --profile $1 $(if $(filter release,$1),$(HIDE_HOME))
# The same, for the Python and Node bindings.
BINDING_FLAGS = $(call packaged,$(PROFILE)) $(if $(filter dev,$(PROFILE)),--features shared-core)

include $(sort $(wildcard make/*.mk))

.PHONY: help setup generate lint test soak $(SETUP) $(GENERATE) $(LINT) $(TEST) $(RUST_TESTS) $(SOAK)

help:
	@echo 'make demo                move money between four banks under faults, and audit them'
	@echo 'make serve               the same banks, with their page'
	@echo 'make marketplace         a Django shop whose order and payment are one transaction'
	@echo 'make p2p-widget          a P2P market with the countdown widget'
	@echo 'make ticket-service      a stadium on sale'
	@echo 'make stablecoin-adapter  deposits, withdrawals and settlement on a local chain'
	@echo 'make setup               build the packages'
	@echo 'make dist                pack them into dist/, ready to publish'
	@echo 'make test                run all the tests'
	@echo '  one part, in Rust:     $(RUST_TESTS)'
	@echo $(sort $(TEST)) | fold -s -w 75 | sed '1s/^/  one part:              /; 2,$$s/^/                         /'
	@echo 'make lint                check formatting, types and generated code'
	@echo 'make generate            regenerate the bindings from the operation table'
	@echo 'make docs                build the manual as a site, in target/site'
	@echo 'make soak                the long runs'
	@echo 'make bench               the benchmarks'

setup: $(SETUP)
generate: $(GENERATE)
soak: $(SOAK)

# The core compiles on one thread and most tests wait on servers, so one job would leave cores idle.
JOBS ?= 4
IN_PARALLEL = $(MAKE) --no-print-directory --jobs $(JOBS) --output-sync --keep-going PROFILE=$(PROFILE)

lint:
	$(IN_PARALLEL) $(LINT)

# Make comes back to a target that had to wait for a build only after it has started the others. So
# the builds come first, and then the longest suites can start first. A build that fails is tried
# again by the suites that need it, and the rest still run.
LONGEST := databases-on-the-rest databases-on-mysql test-rust test-ticket-service test-javascript \
	test-python test-bank-simulator test-within test-evm test-compat test-widget

# The builds have no limit of jobs, since most of them only wait for their turn at Cargo's folder.
test:
	-$(IN_PARALLEL) --jobs test-builds
	$(IN_PARALLEL) $(LONGEST) $(filter-out $(LONGEST),$(TEST))

.PHONY: test-builds rust-test-builds
test-builds: rust-test-builds $(SETUP) target/evm/tokens.json target/evm/host.mjs .venv/mysqlclient

rust-test-builds: target/manifest.json target/transcripts $(RUST_HOST)
	cargo test -q --workspace --no-run
	$(UNIT_TESTS) -q --no-run
	$(BUILD_PROGRAM) ticket-service
