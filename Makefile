PYTHON ?= python3
BIN := .venv/bin
FOLDERS := infra datasets parsers stats sweeps
# Installing compiles nothing, to save a minute; so Python must keep what it compiles on first use.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick warm lint types install

demo: install
	$(BIN)/parsesweep run demo --out runs/demo

# Three workers on two cores, as the tests that start Ray spend much of their time waiting.
test: install
	$(MAKE) --jobs 2 warm lint types
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

# While you work: all but the tests that start Ray or take seconds.
quick: install
	$(MAKE) --jobs 2 warm lint types
	$(BIN)/pytest -n 2 --dist loadfile -m "not ray and not slow"

warm: install
	$(BIN)/python -m tests.warm_up

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy finds the package by a folder's name, so it gets a link with that name.
types: install
	mkdir -p .venv/types && ln -sfn ../.. .venv/types/parsesweep
	cd .venv/types && ../bin/mypy --config-file ../../pyproject.toml $(FOLDERS:%=-p parsesweep.%)

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[test]'
	touch $@
