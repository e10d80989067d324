# Every target sets up what it needs from uv.lock. Only Python 3.11+ and make are assumed.
# uv finds a Python that pyproject.toml allows, unless `make test PYTHON=python3.13` names one.
# ARGS goes to the command that a target runs.

UV_VERSION := 0.14.0
UV := .uv/$(UV_VERSION)/bin/uv
SYNC := $(UV) sync --frozen --inexact $(if $(PYTHON),--python $(PYTHON))
BIN := .venv/bin
SITE := _site
PORT := 8000

.PHONY: help setup lab test lint site serve figures notebooks bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-10s %s\n", $$1, $$2}' Makefile

$(UV):
	$(or $(PYTHON),python3) -m venv --clear .uv/$(UV_VERSION)
	.uv/$(UV_VERSION)/bin/python -m pip install --quiet uv==$(UV_VERSION)

setup: $(UV) ## Install the library and the development tools into .venv
	$(SYNC)

# Lab autosaves, so readers get a copy: their work then breaks neither `git pull` nor `make test`.
lab: $(UV) ## Open your own copy of the course in JupyterLab
	$(SYNC) --no-dev
	$(BIN)/clusterlab $(ARGS)

# A file stays in one process, since a notebook has one kernel. The slow browser tests start first,
# and one spare process uses the time in which they wait.
test: setup ## Test the library, the notebooks, the site and the installation
	$(BIN)/python -m pytest --numprocesses=$$(($$(getconf _NPROCESSORS_ONLN) + 1)) \
		--dist=loadfile --no-loadscope-reorder $(ARGS)

lint: setup ## Check the lock file, style, types and imports
	$(UV) lock --check
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

site: setup ## Build the site into _site/, or into SITE=folder
	$(if $(filter _site,$(SITE)),rm -rf _site)
	$(BIN)/python -m tools.site "$(SITE)"

serve: site ## Build the site and serve it on this computer, at PORT=8000
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory "$(SITE)" $(PORT)

figures: setup ## Rebuild figures/
	$(BIN)/python -m tools.figures

notebooks: setup ## Execute the notebooks and store their outputs
	$(BIN)/python -m tools.notebooks $(ARGS)

# These two variables pin OpenBLAS to a slow kernel, which would flatter us against the peers.
bench: $(UV) ## Run the benchmarks beside the peers
	$(SYNC) --group bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ARGS)
