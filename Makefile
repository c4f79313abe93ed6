PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint docs bench retrain

demo: $(VENV)/.installed
	$(BIN)/seadrift demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes the command and Python references from the code.
docs: $(VENV)/.installed
	$(BIN)/python docs/write_reference.py

# ONLY="forecast trajan" picks features or peers, and SMALL=1 runs only the smallest sizes.
bench: $(VENV)/.installed-dev
	@$(BIN)/python -m benchmarks.speed $(ONLY) $(if $(SMALL),--small)

# Remakes the shipped parameters. docs/method.md names the tracks.
retrain: $(VENV)/.installed
	@test -n "$(TRACKS)" || { echo 'Name the training tracks: make retrain TRACKS="a.parquet b.csv"'; exit 1; }
	$(BIN)/seadrift train $(TRACKS) --set from_scratch=true --set learn_types=false \
		-o src/seadrift/forecasting/auto/shipped.seadrift

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@
