LINT += lint-benches

# A regular expression for the names of the benchmarks to run, such as ROWS='Python, SQLite'.
ROWS ?= ^(?!Growth)
BENCH := PYTHONPATH=tests/e2e/databases $(VENV)/python benches/run.py

.PHONY: bench bench-growth bench-program

.venv/plotting: .venv/tools benches/requirements.txt
	$(VENV)/pip install -q -r benches/requirements.txt
	touch $@

bench-program: setup-python
	test $(PROFILE) = release || { echo 'the benchmarks need PROFILE=release' >&2; exit 2; }
	cargo build -q $(call packaged,release) -p holdbook-benches

bench: bench-program target/format-1-release/package setup-node bindings-wasm/dist/index.js .venv/plotting
	$(BENCH) "$(ROWS)" $(ARGS) --plot target/benchmarks.png

bench-growth: bench-program
	$(BENCH) Growth

lint-benches: setup-python
	MYPYPATH=tests/e2e/databases $(VENV)/mypy --strict --ignore-missing-imports benches/*.py
