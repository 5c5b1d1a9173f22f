PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: run test lint reproduce reference bench lock

run: .venv/.kcx
	$(BIN)/kcx run configs/quickstart.yaml

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

PAPERS := hgakfcm kv_rbf safcrm kica_kfcm multisphere

# RUN takes further options for `kcx run`, such as RUN="--seeds 0..2 --offline".
reproduce: .venv/.kcx
	$(BIN)/kcx run $(PAPERS:%=configs/%.yaml) $(RUN)
	status=0; for paper in $(PAPERS); do \
		$(BIN)/kcx check results/$$paper --against results/reference/$$paper || status=1; \
	done; exit $$status

# After a change that is meant to move the results.
reference: .venv/.kcx
	$(BIN)/kcx run $(PAPERS:%=configs/%.yaml) --quiet > /dev/null
	rm -rf results/reference
	for paper in $(PAPERS); do \
		mkdir -p results/reference/$$paper && \
		(cd results/$$paper && tar -cf - --exclude '*components-*' --exclude '*curves-*' \
			trials.csv claims.json tables/*.md figures/*.svg) | \
		tar -xf - -C results/reference/$$paper || exit 1; \
	done

# SUITES picks some, such as SUITES="fuzzy spheres".
bench: .venv/.dev
	$(BIN)/python -m benchmarks $(SUITES)

lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.kcx: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/.kcx
