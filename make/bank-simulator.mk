LINT += lint-bank-simulator
TEST += test-bank-simulator
SOAK += soak-bank-simulator

BANK_SIMULATOR := examples/bank-simulator

.PHONY: demo serve

demo: setup-python
	@cd $(BANK_SIMULATOR) && $(VENV)/python -m bank_simulator.demo $(ARGS)

serve: setup-python
	cd $(BANK_SIMULATOR) && $(VENV)/gunicorn $(ARGS)

lint-bank-simulator: setup-python
	cd $(BANK_SIMULATOR) && $(VENV)/mypy --strict bank_simulator gunicorn.conf.py

test-bank-simulator: setup-python
	cd $(BANK_SIMULATOR) && $(VENV)/pytest -q -rs

soak-bank-simulator: setup-python
	cd $(BANK_SIMULATOR) && $(VENV)/pytest -q -rs --servers
