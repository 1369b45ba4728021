import nbformat
import pytest
from nbclient import NotebookClient

from cac.cli.main import main
from cac.resources import bundled
from cac.widgets import notebooks
from cac.widgets.folders import LAB_SETTINGS, folder_settings
from cac.widgets.notebooks import copy_notebooks
from tests.workflow.folders import cac

NOTEBOOKS = sorted(bundled("notebooks").glob("*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture(scope="module")
def demo_home(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_runs_on_the_demo_in_a_fresh_kernel(path, tmp_path, demo_home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(demo_home))
    notebook = nbformat.read(path, 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert any(WIDGET in output.get("data", {}) for cell in cells for output in cell.outputs)


def test_copies_open_their_folder_wherever_they_are(tmp_path):
    folder = tmp_path / 'my "photos" \\ é'
    for destination in folder / "notebooks", tmp_path / "elsewhere":
        copy_notebooks(folder, destination)
        source = nbformat.read(destination / "3-segmentation.ipynb", 4).cells[1].source
        names = {}
        exec(next(line for line in source.splitlines() if line.startswith("FOLDER")), names)
        assert (destination / names["FOLDER"]).resolve() == folder


def test_a_new_release_replaces_only_untouched_copies(tmp_path, monkeypatch):
    release, copies = tmp_path / "release", tmp_path / "notebooks"
    release.mkdir()
    monkeypatch.setattr(notebooks, "bundled", lambda _: release)

    def ship(text):
        for name in "abc":
            (release / f"{name}.ipynb").write_text(text)
        return [path.stem for path in copy_notebooks(tmp_path, copies)]

    assert ship("old") == []
    (copies / "b.ipynb").write_text("mine")
    (copies / "c.ipynb").unlink()
    assert ship("new") == ["b"]
    assert [(copies / f"{name}.ipynb").read_text() for name in "abc"] == ["new", "mine", "new"]
    (copies / ".copies.json").write_text("damaged")
    assert ship("newer") == ["a", "b", "c"]


def test_lab_options_apply_only_to_their_own_folder(folder, tmp_path, monkeypatch):
    monkeypatch.setenv(LAB_SETTINGS, f'{{"images": "{folder.as_posix()}", "vertices": 12}}')
    assert folder_settings(folder, {}) == {"vertices": 12, "output": str(folder / "results")}
    assert "vertices" not in folder_settings(tmp_path, {})


def test_lab_refuses_a_missing_folder_before_it_starts(tmp_path, capsys):
    assert main(["lab", str(tmp_path / "gone")]) == 1
    assert "gone: no such folder" in capsys.readouterr().err
    assert not (tmp_path / "gone").exists()


def test_lab_finds_the_photos_of_a_run(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lambda words: None)
    for name in LAB_SETTINGS, "JUPYTER_PREFER_ENV_PATH":
        monkeypatch.setenv(name, "{}")
    cac("run", folder, "-o", tmp_path / "out", "--pairs", "none")
    assert main(["lab", "-o", str(tmp_path / "out")]) == 0
    assert f"notebooks for {folder} " in capsys.readouterr().out
    assert main(["lab", "-o", str((tmp_path / "out").rename(tmp_path / "moved"))]) == 1
    assert "cac lab PHOTOS -o" in capsys.readouterr().err
