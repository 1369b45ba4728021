from pathlib import Path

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
RELEASED = sorted(Path(__file__).with_name("released").glob("*.ipynb"))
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


def as_run(path):
    """Save a notebook as JupyterLab does after Shift+Enter through it."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.12.1"}
    notebook.cells.append(nbformat.v4.new_code_cell())
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.update(execution_count=1, outputs=[nbformat.v4.new_output("stream", text="ran")])
    nbformat.write(notebook, path)


def test_a_new_release_replaces_only_copies_whose_cells_are_unchanged(tmp_path, monkeypatch):
    release, copies = tmp_path / "release", tmp_path / "notebooks"
    release.mkdir()
    monkeypatch.setattr(notebooks, "bundled", lambda _: release)

    def write(path, text):
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text)]), path)

    def ship(text):
        for name in "abcd":
            write(release / f"{name}.ipynb", text)
        return "".join(path.stem for path in copy_notebooks(tmp_path, copies))

    assert ship("old") == ""
    as_run(copies / "a.ipynb")
    assert ship("old") == "" and "ran" in (copies / "a.ipynb").read_text()
    write(copies / "b.ipynb", "mine")
    (copies / "c.ipynb").unlink()
    (copies / "d.ipynb").write_text("not a notebook")
    assert ship("new") == "bd"
    sources = [nbformat.read(copies / f"{name}.ipynb", 4).cells[0].source for name in "abc"]
    assert sources == ["new", "mine", "new"]
    (copies / ".copies.json").write_text("damaged")
    assert ship("newer") == "abcd"


def test_released_copies_that_were_only_run_are_brought_up_to_date(tmp_path):
    (copies := tmp_path / "notebooks").mkdir()
    for path in RELEASED:
        place = "elsewhere" if path.stem == "7-shapes" else ".."
        text = path.read_text("utf-8").replace("FOLDER = None", f'FOLDER = \\"{place}\\"')
        (copies / path.name).write_text(text, "utf-8")
        as_run(copies / path.name)
    assert copy_notebooks(tmp_path, copies) == [copies / "7-shapes.ipynb"]
    assert "photos.save(" in (copies / "1-tour.ipynb").read_text("utf-8")


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_released_notebooks_still_run(path, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, shown = {}, []
    for cell in (cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"):
        *lines, last = cell.source.replace("FOLDER = None", f"FOLDER = {str(folder)!r}").split("\n")
        exec("\n".join(lines), names)
        shown.append(eval(last, names))
    assert shown[0].state["revision"] == 1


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
