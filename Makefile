PYTHON ?= python3
MSKAI_DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: demo test bench models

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

models: .venv/has-all
	$(BIN)/mskai avulsion train $(MSKAI_DATA)/ultrasound/bone/train -o Resources/Models/bone --overwrite --held-out 0 \
		--steps 4000 --source "Leg bones of cadavers, from UltraBones100k (luohwu on GitHub)" --licence "CC BY 4.0"
	$(BIN)/mskai strain train $(MSKAI_DATA)/ultrasound/muscle/train-healthy -o Resources/Models/muscle --overwrite \
		--held-out 0 --preset healthy --licence CC0 \
		--source "Vastus lateralis, from ultrasound-automated-algorithm by Tim van der Zee"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@
