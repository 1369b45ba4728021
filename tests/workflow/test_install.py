"""The package outside its checkout. `tests/install.sh` does the same in new environments."""

import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

from tests.workflow.folders import ROOT, contents, execute


def test_the_wheel_runs_the_workflow_and_writes_nothing_into_itself(finished, tmp_path):
    photos, reference = finished
    execute(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    site = tmp_path / "site packages"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    before = contents(site)
    assert any(name.endswith(".ipynb") for name in before)
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    code = "import sys, cac.cli.main as m; print(m.__file__); sys.exit(m.main())"
    words = "run", photos, "-o", "installed"
    # Two at once, as this copy's kernels are not compiled yet.
    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(execute, sys.executable, "-c", code, *line, cwd=tmp_path, env=environment)
            for line in (words, ("morph", photos / "a.png", photos / "b.png", "--frames", 5))
        ]
    texts = [run.result() for run in runs]
    assert all(str(site) in text and "Compiling" in text for text in texts)
    assert contents(tmp_path / "installed") == contents(reference)
    assert (tmp_path / "a--b.mp4").read_bytes() == (reference / "morphs/a--b.mp4").read_bytes()
    assert contents(site) == before


def test_kernels_work_with_no_writable_cache(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in a folder's place stops even root
    (tmp_path / "blocked").touch()
    (tmp_path / "doubling.py").write_text(
        "from cac.kernels import kernel\nprint(kernel(lambda x: 2 * x)(21))\n"
    )
    blocked = dict.fromkeys(("XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "blocked"))
    assert execute(sys.executable, tmp_path / "doubling.py", env=os.environ | blocked) == "42\n"


def test_a_changed_callee_in_another_file_is_compiled_again(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from cac.kernels import kernel\nfrom callee import value\n"
        "@kernel\ndef twice():\n    return 2 * value()\nprint(twice())\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value in (1, 20):
        (tmp_path / "callee.py").write_text(
            f"from cac.kernels import kernel\n@kernel\ndef value():\n    return {value}\n"
        )
        assert execute(sys.executable, tmp_path / "caller.py", env=environment) == f"{2 * value}\n"


def test_a_kernel_rounds_alike_whichever_was_compiled_before_it(tmp_path):
    (tmp_path / "dividing.py").write_text(
        "import sys\nimport numpy as np\nfrom cac.kernels import kernel\n"
        "@kernel(reorder=True)\ndef loose(a, b):\n    return a * b + a / b\n"
        "@kernel\ndef exact(a, b):\n    return a * b + a / b\n"
        "pairs = np.random.default_rng(0).normal(size=(50, 4)).view(complex)\n"
        "order = (loose, exact) if sys.argv[1] == 'loose' else (exact, loose)\n"
        "print(sorted((f.__name__, repr([f(*pair) for pair in pairs])) for f in order))\n"
    )
    results = {
        execute(sys.executable, tmp_path / "dividing.py", first, env=os.environ | cache)
        for first in ("loose", "exact")
        for cache in [{"NUMBA_CACHE_DIR": str(tmp_path / first)}]
    }
    assert len(results) == 1


WORKERS = """
import hashlib, multiprocessing, sys
from concurrent.futures import ThreadPoolExecutor
import cac

def halfway(_):
    ends = [cac.segment(cac.read_image(path)) for path in sys.argv[1:]]
    return hashlib.sha256(cac.Morph(*ends, size=400).frame(0.5)).hexdigest()

with ThreadPoolExecutor(4) as threads:
    digests = list(threads.map(halfway, range(4)))
digests.append(halfway(0))
with multiprocessing.get_context("fork").Pool(2) as forks:
    digests += forks.map(halfway, range(4))
print(len(digests), len(set(digests)))
"""


def test_threads_and_forked_workers_give_the_same_frame(finished):
    photos, _ = finished
    words = [sys.executable, "-c", WORKERS, photos / "a.png", photos / "b.png"]
    result = subprocess.run(words, capture_output=True, text=True, timeout=600)
    assert result.stdout == "9 1\n", result.stderr
