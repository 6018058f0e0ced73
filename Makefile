PYTHON ?= python3
BIN := .venv/bin
PIP_FLAGS := --quiet --disable-pip-version-check
INSTALL := $(BIN)/python -m pip install $(PIP_FLAGS) --no-compile
PYTEST_FLAGS := --numprocesses auto --dist worksteal

# The tests start many processes. The first to import a module compiles it for the rest.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-numba lint results

demo: .venv/installed
	$(BIN)/arena run configs/connect4-heuristics.yaml

# Every core has a test to run, so NumPy's own threads would only be in the way.
test test-quick test-numba: export OPENBLAS_NUM_THREADS = 1

test: .venv/installed-dev
	$(BIN)/pytest $(PYTEST_FLAGS)

test-quick: .venv/installed-dev
	$(BIN)/pytest $(PYTEST_FLAGS) -m 'not slow'

# The compiled core and the pinned games, under the oldest Numba that we support and the newest.
CORE_TESTS := tests/native tests/games tests/test_plugins.py tests/config/openings \
	tests/agents/minimax tests/agents/heuristics tests/agents/own_heuristic \
	tests/agents/sampling tests/agents/solver tests/test_release.py

test-numba:
	for numba in numba==0.61.0 numba; do \
		$(PYTHON) -m venv --clear .venv/numba && \
		.venv/numba/bin/pip install $(PIP_FLAGS) $$numba --editable '.[book,tune,openspiel,chess]' hypothesis pytest-xdist && \
		.venv/numba/bin/python -c 'import numba; print("Numba", numba.__version__)' && \
		.venv/numba/bin/pytest $(PYTEST_FLAGS) $(CORE_TESTS) || exit 1; \
	done

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

results: .venv/installed-dev
	$(BIN)/python benchmarks/publish.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "arena needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install $(PIP_FLAGS) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed
