TEST += test-ticket-service
SOAK += soak-ticket-service

TICKET_SERVICE := examples/ticket-service

.PHONY: ticket-service

ticket-service: setup-widget
	cd $(TICKET_SERVICE) && cargo run -q --profile $(PROFILE) -- \
		serve --widget $(CURDIR)/bindings-wasm/dist $(ARGS)

test-ticket-service: setup-python setup-widget
	$(BUILD_PROGRAM) ticket-service
	cd $(TICKET_SERVICE) && $(VENV)/pytest -q -rs

soak-ticket-service: .venv/tools
	cargo build -q -p ticket-service --release
	cd $(TICKET_SERVICE) && TICKET_SERVICE=$(CURDIR)/target/release/ticket-service \
		RUSH_OPTIONS="--buyers 50000 --timeout-seconds 3600" $(VENV)/pytest -q -rs -s tests/test_rush.py
