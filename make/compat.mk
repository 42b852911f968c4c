GENERATE += generate-errors
LINT += lint-compat
TEST += test-compat test-architecture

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
