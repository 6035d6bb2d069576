PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
SOURCES := pyproject.toml constraints.txt package-lock.json hatch_build.py

.PHONY: demo test test-services sweep lint constraints

demo: .venv/installed
	$(BIN)/buildoff demo $(ARGS)

test: .venv/installed-dev
	$(PYTEST) $(ARGS)

# What `make test` leaves out, then every test of an arena again on PostgreSQL.
test-services: .venv/installed-dev
	.ci/services $(PYTEST) -m 'services or slow' $(ARGS)
	.ci/services $(PYTEST) -m 'not services' --postgres $(ARGS)

sweep: .venv/installed-dev
	PYTHONPATH=benchmarks:tests $(BIN)/python -m sweep $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install biome ci

# Pins whatever the environment holds now.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(SOURCES) | $(BIN)/python
	@echo "Installing buildoff into .venv. The first time takes a minute or two."
	$(INSTALL) .
	touch $@

.venv/installed-dev: $(SOURCES) | $(BIN)/python
	@echo "Installing buildoff and its test tools into .venv."
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
