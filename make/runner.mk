TEST += test-runner

test-runner: setup-python setup-node
	$(VENV)/pytest -q tests/e2e/runner
	node --test --test-reporter=spec tests/e2e/runner/loop.test.js
