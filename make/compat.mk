GENERATE += generate-errors
LINT += lint-compat
TEST += test-compat test-architecture
SOAK += soak-compat soak-old-manual

generate-errors: target/manifest.json
	$(PYTHON) make/errors_page.py $< > docs/errors.md

lint-compat: target/manifest.json .venv/tools
	$(PYTHON) make/errors_page.py $< | diff docs/errors.md - || { echo 'Run: make generate' >&2; exit 1; }
	$(VENV)/mypy --strict make/errors_page.py tests/compat/promise.py

test-compat: target/manifest.json setup-python
	$(VENV)/pytest -q -rs tests/compat

test-architecture: .venv/tools
	$(VENV)/pytest -q -rs tests/architecture

.PHONY: freeze-format freeze-manifest

# Writes a format's book, export, answers and schemas, over any that are there. Those of a released
# format never change.
RELEASED_FORMATS := 1 2
freeze-format: target/manifest.json setup-python
	test -d tests/compat/format-$(filter-out $(RELEASED_FORMATS),$(FORMAT)) || \
		{ echo 'usage: make freeze-format FORMAT=the number of the unreleased format' >&2; exit 2; }
	PYTHONPATH=tests/compat $(VENV)/python tests/compat/maker $< tests/compat/format-$(FORMAT)

# Makes today's API the baseline, unless it breaks the one before.
freeze-manifest: target/manifest.json setup-python
	$(VENV)/pytest -q tests/compat/test_promise.py
	cp $< tests/compat/manifest.json

# The last release that wrote format 1, built from this repository's history. The benchmarks need it
# optimised.
FORMAT_1 := 0f8b654
target/format-1/package: FORMAT_1_PROFILE := dev
target/format-1-release/package: FORMAT_1_PROFILE := release
target/format-1/package target/format-1-release/package: | .venv/tools
	rm -rf $(@D)/source $(@D)/wheel $@.new
	mkdir -p $(@D)/source
	git archive $(FORMAT_1) | tar -x -C $(@D)/source
	cd $(@D)/source && $(VENV)/maturin build -q --profile $(FORMAT_1_PROFILE) --compatibility off \
		-i $(VENV)/python --target-dir ../target --out ../wheel
	$(VENV)/pip install -q --no-deps --target $@.new $(@D)/wheel/*.whl
	mv $@.new $@

soak-compat: soak-old-manual target/format-1/package database-hosts target/transcripts
	$(VENV)/pytest -q -rs tests/e2e/databases/soak_format_1.py

# The programs in that release's README and docs.
soak-old-manual: setup-python setup-node setup-wasm target/evm/tokens.json
	$(VENV)/python tests/e2e/databases/servers.py -- $(VENV)/pytest -q tests/compat/soak_old_manual.py
	$(VENV)/pytest -q tests/e2e/evm/soak_old_runners.py
