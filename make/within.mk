TEST += test-within
SOAK += soak-within

.PHONY: within-tools

# It has no wheels for Linux, so only these tests ask for it and for the headers that it needs.
# Without those they use PyMySQL alone, except in CI.
.venv/mysqlclient: .venv/tools
	if PYTHONPATH=tests/e2e/databases $(VENV)/python -c "import sys; sys.tracebacklimit = 0; \
		from servers import find_program as find; \
		find('pkg-config', 'pkg-config'); find('mariadb_config', 'libmariadb-dev')"; \
	then $(VENV)/pip install -q 'mysqlclient~=2.2' && touch $@; else test -z "$$CI"; fi

within-tools: setup-python setup-node .venv/mysqlclient

test-within: within-tools
	$(VENV)/pytest -q -rs tests/e2e/within

soak-within: within-tools
	$(VENV)/pytest -q -rs tests/e2e/within --rounds 30
