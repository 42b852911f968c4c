GENERATE += generate-errors
LINT += lint-compat
TEST += test-compat test-architecture
SOAK += soak-compat

generate-errors: target/manifest.json
	$(PYTHON) make/errors_page.py $< > docs/errors.md

lint-compat: target/manifest.json .venv/tools
	$(PYTHON) make/errors_page.py $< | diff docs/errors.md - || { echo 'Run: make generate' >&2; exit 1; }
	$(VENV)/mypy --strict make/errors_page.py tests/compat/promise.py

test-compat: target/manifest.json setup-python
	$(VENV)/pytest -q -rs tests/compat

test-architecture: .venv/tools
	$(VENV)/pytest -q -rs tests/architecture

# Writes the book of a new format. The book of a released one never changes.
.PHONY: freeze-format
freeze-format: target/manifest.json setup-python
	test -d "$(FOLDER)" -a ! -e "$(FOLDER)/book.sqlite" || { echo 'usage: make freeze-format FOLDER=one without a book' >&2; exit 2; }
	PYTHONPATH=$(FOLDER) $(VENV)/python tests/compat/maker $< $(FOLDER)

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

soak-compat: target/format-1/package database-hosts target/transcripts
	$(VENV)/pytest -q -rs tests/e2e/databases/soak_format_1.py
