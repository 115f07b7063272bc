PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench

demo: .venv/has-all
	$(BIN)/mskai demo -o demo --overwrite

test: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

bench: .venv/has-bench
	$(BIN)/python -m Testing.benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@
