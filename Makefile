# The first Python on the PATH that is new enough.
PYTHON ?= $(shell for python in python3 python3.15 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
FRENCH := annotate/locale/fr/LC_MESSAGES/django
INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check
# The release of PyTorch that conversion is tested on.
TORCH := torch==2.16.0
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

# Tests start hundreds of processes, each of which would compile Orpail again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint neural bench messages

# Options go in ARGS, as in: make run ARGS="--port 8080"
run: .venv/installed
	$(BIN)/orpail serve $(ARGS)

# A third process uses the time that browser and server tests spend waiting.
test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/installed-dev node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/djlint --lint templates
	node_modules/.bin/eslint static/js
	$(BIN)/lint-imports
	ORPAIL_HOME=.mypy_cache/home $(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.label_studio $(ARGS)

# Gather new texts into the French catalogue, and compile it. It needs GNU gettext.
messages: .venv/installed
	$(BIN)/orpail makemessages --locale fr --no-location --no-obsolete --no-wrap --ignore tests --ignore benchmarks --ignore harness
	msgfmt --check-format -o $(FRENCH).mo $(FRENCH).po

# What converting a translation model needs. PyPI's PyTorch is a CPU build, except on Linux.
neural: .venv/installed
	@echo "Installing PyTorch and transformers, which only convert translation models: about 1 GB on disk."
	@test "$$(uname)" != Linux \
		|| $(INSTALL) --no-compile --no-deps --retries 0 --timeout 5 --index-url $(TORCH_CPU_INDEX) $(TORCH) 2>/dev/null \
		|| echo "$(TORCH_CPU_INDEX) did not supply the CPU build. Taking PyPI's, with CUDA: about 6 GB on disk."
	$(INSTALL) --no-compile $(TORCH) --editable '.[neural]'

node_modules: package-lock.json
	npm ci --silent
	@touch $@

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Orpail needs Python 3.15 or later. Name one with: make PYTHON=..." >&2; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing Orpail's libraries in .venv. The first time, this takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) --requirement requirements-dev.txt --editable '.[redis]'
	@touch $@
