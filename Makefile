# Needs only Python, to install uv. Everything is installed into .tools/ and .venv/.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS := Scripts
EXE := .exe
else
PYTHON ?= python3
SCRIPTS := bin
endif
# Every pin has wheels for these. uv fetches one if the machine has none.
PYTHONS ?= >=3.11,<3.14
BIN := .venv/$(SCRIPTS)
UV := .tools/$(SCRIPTS)/uv$(EXE)
READY := .venv/ready
PLATFORMS := x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc \
	x86_64-manylinux_2_28 aarch64-manylinux_2_28
LOWEST_TESTS := tests/io tests/commands tests/backbone tests/finder tests/artwork/test_svg_input.py \
	tests/outputs/test_animations.py tests/shapes/test_compare.py \
	tests/workflow/test_snakemake.py tests/widgets/test_toolkit.py

.PHONY: demo test lowest wheels lint bench docs pin

demo: $(READY)
	$(BIN)/cac demo demo/photos
	$(BIN)/cac run demo/photos -o demo/results

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile --durations 5

# The tests that lean most on libraries, with each at the oldest version that pyproject.toml allows.
lowest: $(UV)
	$(UV) venv --quiet --clear --python 3.11 .tools/lowest
	$(UV) pip install --quiet --python .tools/lowest --resolution lowest-direct --editable .
	$(UV) pip install --quiet --python .tools/lowest hypothesis pytest
	.tools/lowest/$(SCRIPTS)/pytest $(LOWEST_TESTS)

# The pins need no compiler on any of these. Snakemake's connection-pool has no wheel, but is Python.
wheels: $(UV)
	for python in 3.11 3.12 3.13; do for platform in $(PLATFORMS); do \
		MACOSX_DEPLOYMENT_TARGET=14.0 $(UV) pip compile --quiet pyproject.toml --extra dev \
			--constraint constraints.txt --python-version $$python --python-platform $$platform \
			--only-binary :all: --no-binary connection-pool >/dev/null || exit 1; \
	done; done

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

docs: $(READY)
	$(BIN)/python -m manual $(ONLY)

pin: $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev --extra slurm pyproject.toml --output-file constraints.txt

$(UV):
	$(PYTHON) -m venv .tools
	.tools/$(SCRIPTS)/python -m pip install --quiet uv

$(READY): pyproject.toml constraints.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python "$(PYTHONS)" .venv
	$(UV) pip install --quiet --python .venv --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q cac
	echo ready > $@
