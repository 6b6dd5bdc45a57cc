PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo docs test lint lint-js package-test wheels-test oldest-test clean

demo: $(VENV)/.installed
	mkdir -p demo
	$(BIN)/plaquecp extract sample_images/ -o demo/features.csv
	$(BIN)/plaquecp evaluate demo/features.csv --report demo/study.html
	$(BIN)/plaquecp train demo/features.csv -o demo/model.plaquecp
	$(BIN)/plaquecp predict demo/model.plaquecp sample_images/ > demo/predictions.csv
	@head -n 4 demo/predictions.csv
	@echo "The results, all from simulated scans, are in demo/. The predictions are of the"
	@echo "training cases themselves; demo/study.html has the held-out figures."

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2

lint: lint-js $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js:
	npx --yes @biomejs/biome@2.6.12 lint --error-on-warnings .

docs: $(VENV)/.installed-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . site

# Installs the wheel, the sdist or the git URL outside the checkout, and uses it.
FROM ?= wheel
package-test: $(VENV)/.installed-dev
	$(BIN)/python .ci/check_package.py $(FROM) $(PYTHON)

# Checks that Windows, both Macs and Linux need no compiler for any dependency.
wheels-test: $(VENV)/.installed-dev
	$(BIN)/python .ci/check_wheels.py

# Runs the tests with each dependency at its lower bound. The tools of the tests may be newer.
TESTS ?= tests
OLDEST = $(VENV)/oldest
UV = $(BIN)/uv --quiet --system-certs
oldest-test: $(VENV)/.installed-dev
	$(UV) venv --clear --python $(BIN)/python $(OLDEST)
	$(UV) pip compile pyproject.toml --extra dask --resolution lowest-direct --only-binary :all: \
		--python $(OLDEST) > $(OLDEST)/bounds.txt
	$(UV) pip install --python $(OLDEST) --overrides $(OLDEST)/bounds.txt --editable ".[dev]"
	$(OLDEST)/bin/pytest -q $(TESTS)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	@# The tests compare with lifelines and dcurves, which would otherwise bring in an older pandas.
	$(BIN)/pip install --quiet --no-deps dcurves lifelines autograd autograd-gamma formulaic interface-meta wrapt
	touch $@

clean:
	rm -rf $(VENV) demo dist site
