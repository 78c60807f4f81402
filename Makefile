PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data/speech/train.parquet

.PHONY: demo test lint model benchmark install-check llm-check

demo: $(VENV)/base-installed
	$(BIN)/nonanswer analyze examples/briefing.txt

test: $(VENV)/dev-installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: $(VENV)/dev-installed
	$(BIN)/nonanswer train recipes/default.toml --data $(DATA) $(if $(TEST),--test $(TEST)) -o $(or $(OUT),build/default_model)

benchmark: $(VENV)/base-installed
	$(BIN)/python benchmarks/speed.py $(TRANSCRIPT)

install-check: $(VENV)/base-installed
	$(BIN)/python scripts/install_check.py

llm-check: $(VENV)/dev-installed
	$(BIN)/pip install --quiet 'transformers[serving]'
	$(BIN)/python benchmarks/llm_check.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# The package accepts a range of torch versions. Development uses this one.
$(VENV)/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile torch==2.13.0 --editable '.[dev]'
	touch $@
