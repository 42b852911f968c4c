LINT += lint-docs
SOAK += docs

SITE := target/site
SITE_NPM := docs/site/node_modules/.package-lock.json

.PHONY: docs docs-pages docs-typescript docs-rust

.venv/sphinx: .venv/tools docs/site/requirements.txt
	$(VENV)/pip install -q -r docs/site/requirements.txt
	touch $@

$(SITE_NPM): docs/site/package-lock.json
	cd docs/site && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

docs: docs-pages docs-typescript docs-rust
	@echo 'Open $(CURDIR)/$(SITE)/index.html'

# From nothing each time, since Sphinx reports a broken link only in a page that it reads anew.
docs-pages: setup-python .venv/sphinx $(SITE_NPM)
	rm -rf $(SITE) target/doctrees
	$(VENV)/sphinx-build --quiet --fail-on-warning -c docs/site -d target/doctrees . $(SITE)
	cp $(SITE)/README.html $(SITE)/index.html

docs-typescript: $(NPM) $(SITE_NPM) | docs-pages
	docs/site/node_modules/.bin/typedoc --options docs/site/typedoc.json --out $(SITE)/typescript

docs-rust: | docs-pages
	RUSTDOCFLAGS='-D warnings' cargo doc -q --no-deps -p holdbook -p holdbook-store \
		--features holdbook/xlsx,holdbook/manifest,holdbook-store/chain
	rm -rf $(SITE)/rust
	cp -R target/doc $(SITE)/rust

.venv/rumdl: .venv/tools make/docs.mk
	$(VENV)/pip install -q rumdl==0.3.5
	touch $@

# The two rules are that a link's anchor exists, and that its file does.
lint-docs: .venv/rumdl
	$(VENV)/rumdl check --no-config --no-cache --enable MD051,MD057 $$(git ls-files '*.md')
