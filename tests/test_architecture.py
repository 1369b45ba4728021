import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "cac"
# Each may import only from those before it.
ORDER = [
    *["limits", "errors", "arrays", "resources", "progress", "settings", "threads", "garbage"],
    *["files", "kernels", "lazy", "networks"],
    *["geometry", "imaging", "backbone", "segmentation", "correspondence", "morphing"],
    *["stimuli", "shapes", "priors"],
    *["io", "outputs", "project", "widgets", "cli", "__main__"],
]
# Conveniences such as `Morph.save`, which hand over to a later package in one line.
HANDOVERS = {
    "morphing/morph.py": "cac.outputs.saving.",
    "priors/models.py": "cac.io.shape_models.",
}
MODULES = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_imports_go_one_way():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in MODULES
        for name in imports(path)
        if name.startswith("cac.")
        and name != "cac.__version__"
        and not name.startswith(HANDOVERS.get(path.relative_to(PACKAGE).as_posix(), " "))
        and ORDER.index(name.split(".")[1]) > ORDER.index(layer(path))
    ]
    assert backwards == []


@pytest.mark.parametrize(
    ("library", "allowed"),
    [
        ("snakemake", {"cli"}),
        ("onnxruntime", {"networks"}),
        ("cv2", set()),
        ("av", {"io"}),
        ("ipywidgets", {"widgets"}),
    ],
)
def test_libraries_stay_in_their_layer(library, allowed):
    users = {layer(p) for p in MODULES for name in imports(p) if name.split(".")[0] == library}
    assert users <= allowed


def test_no_two_classes_share_a_name():
    modules = (ast.parse(path.read_text(encoding="utf-8")) for path in MODULES)
    names = Counter(n.name for tree in modules for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_algorithms_know_nothing_of_files():
    algorithms = ORDER[ORDER.index("geometry") : ORDER.index("io")]
    touching = {"os", "shutil", "json", "csv", "tempfile", "imageio"}
    found = [
        p
        for p in MODULES
        for n in imports(p)
        if layer(p) in algorithms and n.split(".")[0] in touching
    ]
    assert found == []


def test_help_loads_no_numerical_library():
    code = (
        "import sys; from cac.cli.main import COMMANDS, _parser\n"
        "for name in COMMANDS: _parser(name).format_help()\n"
        "print({'numpy', 'numba', 'snakemake'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "set()\n", result.stderr
