PYTHON ?= python3
BIN := .venv/bin
export LANGGRAPH_CLI_NO_ANALYTICS := 1
export LANGGRAPH_NO_VERSION_CHECK := true

.PHONY: demo demo-sql test lint serve lock reference

demo: .venv/local.installed
	$(BIN)/redraft code - --tests examples/demo/tests.txt --model local --max-iterations 6 < examples/demo/task.txt

demo-sql: .venv/local.installed
	$(BIN)/python examples/sql_demo.py

test: .venv/all.installed
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/all.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

serve: .venv/all.installed
	$(BIN)/langgraph dev --no-browser --n-jobs-per-worker 10

reference: .venv/all.installed
	$(BIN)/python docs/make_reference.py

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

EXTRAS_local := local
EXTRAS_all := anthropic,aws,duckdb,local,mysql,ollama,postgres,server,dev

# With bytecode, because the sandbox cannot write it and would compile each library on every run.
.venv/%.installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --constraint requirements.lock -e '.[$(EXTRAS_$*)]'
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Redraft needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

include cluster.mk
