# Each target sets up .venv first if it has to.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: install study test

install: .venv/installed

study: install
	$(BIN)/python -m benchmarks run --suite all $(ARGS)

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/pytest -q -n auto

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev]"
	touch $@
