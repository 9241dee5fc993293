PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench notes notebook example

demo: .venv/installed
	@$(BIN)/marginsym derive "1/2 + x^2/8" --law "x ~ Uniform(-1, 1)" --format latex

test: .venv/installed
	$(BIN)/python -m pytest -q -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# All sections, or those in SECTIONS="marking line".
bench: .venv/installed
	@$(BIN)/python -m benchmarks $(SECTIONS)

notes: .venv/installed
	$(BIN)/python -m derivations.notes.build

# Runs every cell, and leaves the stored notebook as it is.
notebook: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[notebook]"
	$(BIN)/jupyter-execute --timeout=120 derivations/tour.ipynb

example: .venv/installed
	$(BIN)/python -m derivations.notes.example

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[test,lint]"
	@touch $@
