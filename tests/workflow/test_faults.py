import subprocess
import sys
import time

import pytest

from tests.workflow.folders import CAC, cac, contents, draw, draw_folder, execute, results


def capped(limit, amount, *words):
    """A command that must fail under a resource limit, which it sets on itself."""
    code = (
        f"import resource, runpy; resource.setrlimit(resource.RLIMIT_{limit}, ({amount},) * 2); "
        "runpy.run_module('cac')"
    )
    return execute(sys.executable, "-c", code, *words, status=1)


def test_a_corrupt_photo_is_named_the_rest_are_finished_and_mending_it_resumes(finished, tmp_path):
    photos, reference = finished
    whole = (photos / "d.png").read_bytes()
    (photos / "d.png").write_bytes(whole[: len(whole) // 2])
    out = tmp_path / "fresh"
    for _ in range(2):
        assert "d.png: the image is damaged" in cac("run", photos, "-o", out, status=1)
    assert {path.name for path in out.glob("morphs/*")} == {"a--b.mp4", "b--c.mp4"}
    assert (out / "reel.mp4").exists() and "damaged" in (out / "report.html").read_text()
    (photos / "d.png").write_bytes(whole)
    cac("run", photos, "-o", out)
    assert contents(out) == contents(reference)


@pytest.mark.parametrize(
    ("names", "words", "message"),
    [
        (None, [], "photos: no such folder"),
        ([], [], "photos: holds no images"),
        (["a.png"], [], "holds only one image, a.png"),
        (["a.png", "b.png"], ["--frames", "1"], "'frames' cannot be '1'"),
        (["a.png", "b.png"], ["--config", "gone.yaml"], "gone.yaml: no such file"),
        (["a.png", "b.png"], ["-o", "photos"], "holds inputs"),
    ],
)
def test_bad_input_gets_one_short_line_and_writes_nothing(tmp_path, names, words, message):
    if names is not None:
        draw_folder(tmp_path / "photos", names)
    text = cac("run", "photos", *words, status=1, cwd=tmp_path)
    assert message in text and len(text.splitlines()) == 1
    assert not (tmp_path / "results").exists()


def test_jobs_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    photos = draw_folder(tmp_path / "photos")
    for number in range(300):
        (photos / f"{number}.png").touch()

    def refused(*words):
        return capped("DATA", 500 << 20, "run", photos, "-o", tmp_path / "out", *words)

    assert "100000" in refused("--frames", 10**9)
    assert "limit" in refused("--size", "30000x30000")
    assert "limit of 20,000" in refused("--pairs", "all")
    for number in range(300, 10_001):
        (photos / f"{number}.png").touch()
    assert "limit of 10,000" in refused()


def test_files_that_a_run_did_not_make_are_never_lost(finished, tmp_path):
    photos, out = finished
    inputs = contents(photos)
    (out / "segments/a/overlay.jpg").write_text("retouched")
    assert "set-aside" in cac("run", photos, "-o", out)
    assert [path.read_text() for path in out.glob("set-aside/*/segments/a/*")] == ["retouched"]

    (other := tmp_path / "other").mkdir()
    (other / "reel.mp4").write_text("my own reel")
    assert "reel.mp4: is in the way" in cac("run", photos, "-o", other, status=1)
    assert (other / "reel.mp4").read_text() == "my own reel"
    assert contents(photos) == inputs


def test_a_refused_setting_or_a_spoilt_photo_loses_no_result(finished):
    photos, out = finished
    before = contents(out)
    assert "'object_area'" in cac("run", photos, "-o", out, "--object-area", 0.95, status=1)
    assert contents(out) == before
    (photos / "d.png").write_text("spoilt")
    cac("run", photos, "-o", out, status=1)
    assert contents(out)["morphs/c--d.mp4"] == before["morphs/c--d.mp4"]
    assert "c--d" not in (out / "manifest.csv").read_text()


def test_another_folders_results_are_not_removed(finished, tmp_path):
    _, out = finished
    before, other = contents(out), draw_folder(tmp_path / "other", [])
    for number in (8, 9):
        draw(other / f"{number}.png", number)
    assert "holds the results of" in cac("run", other, "-o", out, status=1)
    assert contents(out) == before


def start(photos, out):
    words = [*CAC, "run", str(photos), "-o", str(out)]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def test_a_killed_run_leaves_only_whole_files_and_resumes(finished, tmp_path):
    photos, reference = finished
    whole, out = contents(reference), tmp_path / "killed"
    for sign in (".cac/scratch/*/*", "segments/b/*", "pairs/*/cages.json", ".cac/scratch/*/morphs"):
        run = start(photos, out)
        while run.poll() is None:
            try:
                if any(out.glob(sign)):
                    break
            except FileNotFoundError:  # a staging folder went away under the search
                pass
            time.sleep(0.001)
        run.kill()
        run.wait()
        assert contents(out).items() <= whole.items()
        assert sign != "segments/b/*" or "report.html" not in results(out)
    cac("run", photos, "-o", out)
    assert contents(out) == whole
    assert not list(out.rglob("*.partial")) and not (out / "set-aside").exists()


def test_a_run_clears_the_records_and_logs_that_a_kill_left_half_written(finished):
    photos, out = finished
    dying = (
        "import os, pathlib, sys; from cac.files import write_file;"
        "pathlib.Path.replace = lambda *_: os._exit(1); write_file(sys.argv[1], 'half')"
    )
    for folder in (".cac", ".cac/receipts", "logs", "logs/segment"):
        subprocess.run([sys.executable, "-c", dying, out / folder / "file"], check=False)
    assert len(list(out.rglob("*.partial"))) == 4
    cac("run", photos, "-o", out)
    assert not list(out.rglob("*.partial"))


def test_two_runs_at_once_take_turns(finished, tmp_path):
    photos, reference = finished
    runs = [start(photos, tmp_path / "shared") for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert contents(tmp_path / "shared") == contents(reference)


def test_running_out_of_room_passes_nothing_partial_and_resumes(finished, tmp_path):
    photos, reference = finished
    whole, out = contents(reference), tmp_path / "full"

    largest = max(path.stat().st_size for path in results(reference / "pairs").values())
    assert "Free some space" in capped("FSIZE", largest - 1, "run", photos, "-o", out)
    assert contents(out).items() < whole.items()
    cac("run", photos, "-o", out)
    assert contents(out) == whole


def test_a_link_in_place_of_the_scratch_folder_is_replaced_and_its_target_kept(finished, tmp_path):
    photos, out = finished
    scratch, elsewhere = out / ".cac/scratch", tmp_path / "elsewhere"
    scratch.rename(elsewhere)
    scratch.symlink_to(elsewhere)
    (elsewhere / "own.txt").write_text("mine")
    cac("run", photos, "-o", out)
    assert not scratch.is_symlink() and (elsewhere / "own.txt").read_text() == "mine"
