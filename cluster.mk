# Aegra needs Python 3.12 and has pins of its own, so it gets its own environment.
# PYENV_VERSION lets pyenv's shim find a 3.12 that is installed but not selected.
AEGRA_PYTHON ?= $(shell for python in python3.12 python3.13 python3; do \
	PYENV_VERSION=3.12 $$python -c 'import sys; assert sys.version_info >= (3, 12); print(sys.executable)' 2>/dev/null \
	&& break; done)

.PHONY: cluster-test cluster-lock

cluster-test: .venv/all.installed .venv-aegra/installed
	AEGRA=.venv-aegra/bin/aegra $(BIN)/pytest tests/cluster --capture=no

cluster-lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml deploy/requirements.in --extra postgres --extra anthropic --extra ollama \
		--universal --python-version 3.12 --no-header --no-annotate --output-file deploy/requirements.txt

.venv-aegra/installed: deploy/requirements.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python '$(or $(AEGRA_PYTHON),3.12)' .venv-aegra
	$(BIN)/uv pip install --quiet --python .venv-aegra --compile-bytecode --requirement $< --editable .
	@touch $@
