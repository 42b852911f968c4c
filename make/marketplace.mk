LINT += lint-marketplace
TEST += test-marketplace

MARKETPLACE := examples/marketplace

.PHONY: marketplace

marketplace: setup-python
	@cd $(MARKETPLACE) && $(VENV)/python manage.py start $(ARGS)

lint-marketplace: setup-python
	cd $(MARKETPLACE) && MARKETPLACE_FOLDER=$(CURDIR)/target/marketplace \
		$(VENV)/mypy --strict shop manage.py

test-marketplace: setup-python
	cd $(MARKETPLACE) && $(VENV)/pytest -q -rs tests $(ARGS)
