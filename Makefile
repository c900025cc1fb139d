PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
AIRSIM := .venv-airsim
TOOLKITS := .venv-toolkits
PIP := pip install --quiet --disable-pip-version-check
INSTALL := $(BIN)/python -m $(PIP) --editable
BENCHMARKS ?= airsim_client annotate_speed capture_speed suite_speed export_speed report_speed tracker_speed detector_check survey

# Values reach the commands through the environment, so spaces and quotes in them stay text.
option = $(if $(value $(2)),$(1) "$$$(2)")
NAMES := LEVEL SIM SEED FRAMES OUT SEQ FORMAT SPLIT SUITE CLUSTER
$(foreach name,$(NAMES),$(eval override export $(name) := $$(value $(name))))

# make would ignore SUIT=smoke, and capture 50 GB. A Makefile that calls this one hands down names of its own.
given = $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
unknown = $(if $(filter 0,$(MAKELEVEL)),$(firstword $(filter-out PYTHON VENV AIRSIM TOOLKITS BENCHMARKS,$(given))))
$(if $(unknown),$(error No target takes $(unknown)=. See make help; $(BIN)/uuct has more options))

# Asked for here, since a target's own lines run only after the minute of installing.
require = $(if $(filter $(1),$(MAKECMDGOALS)),$(if $(value $(2)),,$(error Give $(2)=, as in: make $(1) $(3))))
$(call require,capture,LEVEL,LEVEL=split-merge)
$(call require,annotate,SEQ,SEQ=out/split-merge-0)
$(foreach name,SEQ OUT,$(call require,export,$(name),SEQ=out/split-merge-0 OUT=dataset))

.PHONY: help capture dataset annotate export test test-all lint bench

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-9s %s\n", $$1, $$2}'

capture: $(VENV)/.core ## Capture LEVEL=name-or-file; also takes SIM=, SEED=, FRAMES=, OUT=
	@$(BIN)/uuct capture "$$LEVEL" $(call option,--sim,SIM) \
		$(call option,--seed,SEED) $(call option,--frames,FRAMES) $(call option,--out,OUT)

dataset: $(VENV)/.core $(if $(value CLUSTER),$(VENV)/.cluster) ## Make uuct70, or SUITE=; also takes OUT=, SIM=, SEED=, FRAMES=, CLUSTER=
	@$(BIN)/uuct generate "$${SUITE:-uuct70}" $(call option,--out,OUT) $(call option,--sim,SIM) \
		$(call option,--seed,SEED) $(call option,--frames,FRAMES) $(call option,--cluster,CLUSTER)

annotate: $(VENV)/.core ## Regenerate the ground truth of SEQ=folder
	@$(BIN)/uuct annotate "$$SEQ"

export: $(VENV)/.core ## Export SEQ=folder into the dataset OUT=folder; also takes FORMAT=, SPLIT=
	@$(BIN)/uuct export "$$SEQ" --out "$$OUT" $(call option,--format,FORMAT) $(call option,--split,SPLIT)

test: $(VENV)/.dev ## Run the quick tests
	$(BIN)/pytest -q -m "not slow"

test-all: $(VENV)/.dev $(VENV)/.trackers $(AIRSIM)/.ready $(TOOLKITS)/.ready ## Run every test, with other toolkits and Chromium
	$(BIN)/pytest -q

lint: $(VENV)/.dev ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.bench $(VENV)/.trackers $(AIRSIM)/.ready ## Run the benchmarks, each against its target (needs EGL)
	@missed=0; for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python benchmarks/$$name.py || missed=1; done; exit $$missed

# An environment keeps the Python that made it, so one that is too old is refused first.
$(VENV)/.core: setup.cfg
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one, as in PYTHON=python3.11")'
	@echo "Installing into $(VENV) (once; about a minute)" >&2
	@$(PYTHON) -m venv $(VENV)
	@$(INSTALL) .
	@touch $@

$(VENV)/.dev $(VENV)/.bench $(VENV)/.cluster: $(VENV)/.%: $(VENV)/.core
	@$(INSTALL) ".[$*]"
	@touch $@

$(VENV)/.trackers: $(VENV)/.core
	@$(INSTALL) ".[trackers]" torch==2.13.0
	@touch $@

$(TOOLKITS)/.ready: tests/toolkits/requirements.txt
	@$(PYTHON) -m venv $(TOOLKITS)
	@$(TOOLKITS)/bin/python -m $(PIP) --requirement $<
	@touch $@

# The official client lives apart, since its RPC library needs an old msgpack. Its setup.py imports what it needs.
$(AIRSIM)/.ready:
	@$(PYTHON) -m venv $(AIRSIM)
	@$(AIRSIM)/bin/python -m $(PIP) numpy msgpack-rpc-python setuptools wheel backports.ssl_match_hostname
	@$(AIRSIM)/bin/python -m $(PIP) --no-build-isolation --no-deps airsim==1.8.1
	@touch $@
