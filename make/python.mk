SETUP += setup-python
GENERATE += generate-python
LINT += lint-python
TEST += test-python

PYTHON ?= python3
PYTHON_PACKAGE := bindings-python/python/holdbook

.venv/tools: requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "The tools need Python 3.11: set PYTHON to one.")'
	$(PYTHON) -m venv .venv
	$(VENV)/pip install -q -r requirements-dev.txt
	touch $@

.venv/built-$(PROFILE): .venv/tools $(CORE) pyproject.toml $(wildcard bindings-python/*.toml bindings-python/src/*)
	rm -f .venv/built-*
	VIRTUAL_ENV=$(CURDIR)/.venv $(VENV)/maturin develop $(BINDING_FLAGS)
	touch $@

setup-python: .venv/built-$(PROFILE)

generate-python: .venv/tools target/manifest.json
	$(VENV)/python bindings-python/generate.py target/manifest.json

lint-python: setup-python target/manifest.json
	$(VENV)/ruff format --check -q .
	$(VENV)/ruff check -q .
	$(VENV)/mypy --strict $(PYTHON_PACKAGE) bindings-python/generate.py
	$(VENV)/python -m mypy.stubtest holdbook._native
	$(VENV)/python bindings-python/generate.py target/manifest.json --check

test-python: setup-python target/transcripts
	$(VENV)/python tests/e2e/databases/servers.py -- $(VENV)/pytest -q -rs bindings-python/tests
