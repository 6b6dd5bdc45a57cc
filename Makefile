PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint package-test clean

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

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the wheel, the sdist or the git URL outside the checkout, and uses it.
FROM ?= wheel
package-test: $(VENV)/.installed-dev
	$(BIN)/python .ci/check_package.py $(FROM) $(PYTHON)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

clean:
	rm -rf $(VENV) demo dist
