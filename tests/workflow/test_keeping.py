"""No run deletes a result, and an output folder can be published as it is."""

import errno
import json
import os
import shutil

import pytest

from cac.errors import CacError
from cac.project.run.ledger import Receipt
from cac.project.run.lock import lock_output
from tests.workflow.folders import ROOT, cac, contents, draw, draw_folder, set_aside, times


def lost(before, out):
    """The earlier results that are neither in place nor set aside."""
    return before.items() - contents(out).items() - set_aside(out).items()


def test_a_stimulus_set_outlives_a_plain_run_until_it_is_cleaned(finished):
    photos, out = finished
    cac("run", photos, "-o", out, "--steps", 3, "--formats", "png", "--compare")
    cac("clean", out)
    before = contents(out)
    text = cac("run", photos, "-o", out)
    assert not lost(before, out) and "compare/distances.csv" in set_aside(out)
    assert not (out / "compare").exists() and not (out / "morphs/a--b").exists()
    assert f"Moved {len(set_aside(out))} earlier results (" in text and "cac clean" in text
    kept = contents(out)
    assert "Deleted" in cac("clean", out)
    assert contents(out) == kept and not (out / "set-aside").exists()
    assert "not the output folder of a run" in cac("clean", photos, status=1)


def test_the_results_of_a_photo_that_is_away_are_set_aside(finished):
    photos, out = finished
    before = contents(out)
    (photos / "d.png").unlink()
    (out / "pairs/c--d/my notes.txt").write_text("mine")
    cac("run", photos, "-o", out)
    assert not lost(before, out)
    assert [n for n in contents(out) if "c--d" in n or "/d/" in n] == ["pairs/c--d/my notes.txt"]
    assert all("c--d" not in (out / name).read_text() for name in ("manifest.csv", "report.html"))


def test_a_folder_that_shares_one_photo_replaces_nothing_for_good(finished, tmp_path):
    photos, out = finished
    before, other = contents(out), draw_folder(tmp_path / "other", [])
    shutil.copy(photos / "a.png", other)
    for number, name in enumerate("bcd", 7):
        draw(other / f"{name}.png", number)
    cac("run", other, "-o", out)
    assert not lost(before, out) and "morphs/b--c.mp4" in set_aside(out)


def test_the_results_of_the_first_release_are_taken_over(finished):
    photos, out = finished
    assert Receipt.load(ROOT / "tests/samples/receipt-1.json").files
    shutil.rmtree(out / ".cac/.snakemake")
    for path in out.glob(".cac/receipts/*"):
        fields = json.loads(path.read_text())
        del fields["code"], fields["backbone"]
        path.write_text(json.dumps(fields | {"basis": "other", "error": None, "skipped": False}))
    before = contents(out)
    cac("run", photos, "-o", out, "--fps", 7)
    assert not lost(before, out) and "morphs/a--b.mp4" in set_aside(out)


def test_no_file_holds_an_absolute_path(finished, tmp_path):
    photos, out = finished
    (tmp_path / "mine.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    (photos / "d.png").write_text("spoilt")
    cac("run", photos, "-o", out, "--pairs", tmp_path / "mine.csv", "--", "all", status=1)
    for path in filter(os.path.isfile, out.rglob("*")):
        content = path.read_bytes()
        assert bytes(tmp_path.parent) not in content and bytes(ROOT) not in content, path


def test_damaged_state_blocks_nothing(finished):
    photos, out = finished
    before = contents(out)
    for path in filter(os.path.isfile, (out / ".cac").rglob("*")):
        path.write_bytes(path.read_bytes()[:20])
    cac("run", photos, "-o", out)
    assert contents(out) == before


def test_results_are_never_read_back_as_photos(tmp_path):
    draw_folder(tmp_path / "morphs")
    assert "holds inputs" in cac("run", "morphs", "-o", ".", cwd=tmp_path, status=1)


def test_misplaced_seeds_and_idle_options_are_named(finished):
    photos, out = finished
    (out / "seeds.csv").write_text("image,x0,y0,x1,y1\n")
    text = cac("run", photos, "-o", out, "--mirror", "yes")
    assert "seeds.csv is not read" in text and "--mirror has no effect" in text


@pytest.mark.usefixtures("pretrained")
def test_results_made_with_the_model_stand_while_it_is_out_of_reach(finished, tmp_path):
    photos, out = finished
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    before = times(out)
    draw(photos / "e.png", 5)
    assert "without the model" in cac("run", photos, "-o", out, env=offline)
    assert all(times(out)[name] == before[name] for name in before if "/" in name)
    assert json.loads((out / "run.json").read_text())["backbone"]["none"] == ["e", "d--e"]
    assert "without the pretrained model" in (out / "report.html").read_text()
    mask = (out / "segments/a/mask.png").read_bytes()
    draw(photos / "a.png", 6)
    assert "so they stay" in cac("run", photos, "-o", out, env=offline, status=1)
    assert (out / "segments/a/mask.png").read_bytes() == mask


def test_a_file_system_with_no_locks_is_refused_with_its_remedy(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", unsupported)
    with pytest.raises(CacError, match="has no locks"):
        lock_output(tmp_path)
