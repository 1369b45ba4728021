import json
import shutil
import zipfile

import pytest

from tests.workflow.folders import ROOT, cac, contents, redone, results, set_aside, snakemake, times


def in_checkout(photos, out, *words, **options):
    config = [f"images={photos}", f"output={out}", "frames=5"]
    return snakemake(*words, "--cores", 2, "--config", *config, cwd=ROOT, **options)


def test_snakemake_in_the_checkout_makes_what_cac_run_makes(finished, tmp_path):
    photos, reference = finished
    out = tmp_path / "direct"
    assert f"Results are in {out}" in in_checkout(photos, out)
    assert contents(out) == contents(reference)
    assert "Nothing to be done" in in_checkout(photos, out)
    (photos / "d.png").write_text("not a photo")
    assert "d.png: not a readable image" in in_checkout(photos, out, status=1)
    assert "c--d" not in (out / "manifest.csv").read_text()


def test_a_mistyped_key_gets_the_nearest(tmp_path):
    text = snakemake("-n", "--config", "fsp=3", f"output={tmp_path}", cwd=ROOT, status=1)
    assert "There is no setting 'fsp'. Did you mean 'fps'?" in text


def test_lint_is_clean(finished):
    assert "good condition" in in_checkout(*finished, "--lint")


def test_snakemakes_own_arguments_pass_through(finished):
    photos, out = finished
    before = times(out)
    assert "Nothing to be done" in cac("run", photos, "-o", out, "--", "--dry-run")
    assert "render" in cac("run", photos, "-o", out, "--fps", 3, "--", "--dry-run")
    assert times(out) == before
    cac("run", photos, "-o", out, "--", "--forcerun", "render")
    assert {name for name in redone(out, before) if "/" in name} == {
        name
        for pair in ("a--b", "b--c", "c--d")
        for name in (f"pairs/{pair}", f"morphs/{pair}.mp4")
    }


def importing(folder, own_rules=""):
    (folder / "Snakefile").write_text(f"""
from cac.resources import bundled

module morphs:
    snakefile: str(bundled("Snakefile"))
    config: {json.dumps({"images": "photos", "output": "imported"})}

use rule * from morphs as cac_*
{own_rules}""")
    options = "--cores", 2, "--force-use-threads"
    return lambda *words, **more: snakemake(*words, *options, cwd=folder, **more)


def test_another_workflow_imports_it_as_a_module_and_builds_on_its_files(finished, tmp_path):
    _, reference = finished
    own = "rule mine:\n    input: 'imported/morphs/a--b.mp4'\n    output: 'my.mp4'\n"
    run, out = importing(tmp_path, own + "    shell: 'cp {input} {output}'"), tmp_path / "imported"
    run("mine")
    assert (tmp_path / "my.mp4").read_bytes() == (reference / "morphs/a--b.mp4").read_bytes()
    assert {path.name for path in out.glob("segments/*")} == {"a", "b"}
    run("cac_all")
    assert contents(out) == contents(reference)

    before = times(out)
    run("cac_all", "--forcerun", "cac_render")
    assert "morphs/b--c.mp4" in redone(out, before)
    assert times(out)["pairs/b--c/warp.npz"] == before["pairs/b--c/warp.npz"]
    assert "imported/segments/c/mask.png" in run("cac_all", "--summary")
    assert "pair: c--d" in run("cac_all", "--dag")
    run("cac_all", "--report", "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        shown = {name.rsplit("/")[-1] for name in archive.namelist()}
    assert {"overlay.jpg", "strip.jpg", "a--b.mp4"} <= shown

    (out / "morphs/a--b.mp4").write_text("recut")
    assert "changed by hand" in run("cac_all", "--delete-all-output")
    assert not results(out) and list(set_aside(out)) == ["morphs/a--b.mp4"]
    shutil.rmtree(out)
    out.mkdir()
    (out / "report.html").write_text("mine")
    assert "Move it first" in run("cac_all", "--delete-all-output", status=1)
    assert (out / "report.html").read_text() == "mine"


def test_a_bad_photo_fails_alone_in_an_importing_workflow(finished, tmp_path):
    (finished[0] / "a.png").write_text("not a photo")
    importing(tmp_path)("cac_all", status=1)
    assert {"morphs/c--d.mp4", "reel.mp4", "report.html"} <= results(tmp_path / "imported").keys()


def test_results_made_through_another_interface_are_neither_redone_nor_trusted(finished):
    photos, out = finished
    made, before = contents(out), times(out)
    in_checkout(photos, out)
    assert times(out) == before
    for _ in range(2):  # Snakemake has no record of these files at first, and then a wrong one
        cac("run", photos, "-o", out, "--fps", 7)
        in_checkout(photos, out)
        assert contents(out) == made


@pytest.mark.parametrize("settings", [[], ["--spacing", "measured"]])
def test_any_file_is_a_target(finished, tmp_path, settings):
    photos, _ = finished
    step = "fresh/morphs/a--b/a--b_00_t0.000.png"
    cac("run", photos, "-o", "fresh", "--steps", 3, *settings, "--", step, cwd=tmp_path)
    assert (tmp_path / step).exists() and not (tmp_path / "fresh/segments/c").exists()


def test_a_name_never_reaches_a_shell(finished, tmp_path):
    photos, _ = finished
    (photos / "a.png").rename(photos / "it's $(touch ran).png")
    importing(tmp_path)
    text = snakemake("cac_all", "--cores", 2, cwd=tmp_path, status=1)
    assert "Rename the image" in text and not list(tmp_path.rglob("ran"))
