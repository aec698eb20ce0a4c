PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
export DATA
TEXT_ONLY := torch or an extra could not be installed here. Texts and vectors will be served, but not recordings \
	or the neural models. To try again, delete .venv/.serving; docs/deployment.md names the platforms.

.PHONY: serve install test lint starter bench

serve: .venv/.serving
	$(BIN)/firstlang serve $(ARGS)

install: .venv/.everything

test: .venv/.everything
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder -ra $(ARGS)

lint: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/tree && mkdir -p build/tree/firstlang
	ln -s $(addprefix "$(CURDIR)"/,firstlang/* app models training) build/tree/firstlang
	$(BIN)/mypy
	cd build/tree && "$(CURDIR)"/$(BIN)/lint-imports --no-cache --config ../../pyproject.toml

starter: .venv/.serving
	$(BIN)/python -m scripts.build_bundles

bench: .venv/.everything
	$(BIN)/pip install --quiet -e ".[bench]"
	$(BIN)/python -m benchmarks.speed docs/speed.png

.venv/.serving: pyproject.toml
	$(PYTHON) -m venv .venv
	sh scripts/install-torch.sh $(BIN)/python && $(BIN)/pip install --quiet -e ".[audio,neural,llm]" || \
		{ echo "$(TEXT_ONLY)" >&2; $(BIN)/pip install --quiet -e ".[llm]"; }
	$(BIN)/firstlang predict examples/essay.txt >/dev/null # compiles the loops, so that no worker keeps the compiler's memory
	touch $@

.venv/.everything: .venv/.serving
	$(BIN)/pip install --quiet -e ".[audio,neural,llm,dask,dev]"
	touch $@
