RUST_TESTS += test-ticketing

.PHONY: check-plans

test-ticketing:
	$(call test-machine,ticketing)

# PLANS is a folder with pretix-demo.json and odd-even.csv.
check-plans:
	test -d "$(PLANS)" || { echo 'usage: make check-plans PLANS=folder' >&2; exit 2; }
	HOLDBOOK_PLANS="$(abspath $(PLANS))" cargo test --test ticketing -- --ignored samples
