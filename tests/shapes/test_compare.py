import csv
import shutil

import numpy as np
import pytest
from PIL import Image

from cac.cli.main import main
from cac.io.distance_cache import load_distances, save_distances
from cac.io.tps import write_tps
from cac.outputs import comparison as outputs
from cac.outputs.comparison import measure_with_cache, write_comparison
from cac.outputs.figures.common import figure_pixels
from cac.outputs.figures.distances import dendrogram, heat_map, shape_map
from cac.settings.shapes import CompareSettings
from cac.shapes import distances as measuring
from cac.shapes.comparison import Comparison
from cac.shapes.distances import shape_distances
from tests.shapes.drawn import blob, families, flower, mask_of

NAMES = ["=1+1", r"$\bad{$", "葉 one", "LM=3", "a,b", "x" * 120]
MASKS = [mask_of(shape) for shape in families(2)[0]]


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def cached(shapes, cache, progress=None, **settings):
    comparison = Comparison(["shape"] * len(shapes), shapes, **settings)
    measure_with_cache(comparison, cache, progress)
    return comparison.distances


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    write_comparison(NAMES, MASKS, folder, CompareSettings(shape_modes=3))
    (folder / "mode-9.gif").write_bytes(b"the user's own")
    return folder, write_comparison(NAMES, MASKS, folder, CompareSettings(shape_modes=2))


@pytest.fixture
def folder(tmp_path):
    """Silhouettes, every other one black on white."""
    (tmp_path / "leaves").mkdir()
    for index, mask in enumerate(MASKS[:4]):
        Image.fromarray(mask ^ bool(index % 2)).save(tmp_path / f"leaves/leaf{index}.png")
    return tmp_path / "leaves"


def test_tables_hold_the_results_and_names_stay_text(written):
    folder, comparison = written
    header, *rows = table(folder / "distances.csv")
    assert header[1:] == [row[0] for row in rows] == ["'=1+1", *NAMES[1:]]
    assert np.array(rows)[:, 1:].astype(float) == pytest.approx(shape_distances(MASKS), abs=1e-7)
    assert table(folder / "neighbours.csv")[1][:3] == ["'=1+1", "1", NAMES[1]]
    clusters = [row[1] for row in table(folder / "clusters.csv")[1:]]
    assert clusters[::2] == clusters[1::2]
    assert sorted(clusters[::2]) == ["1", "2", "3"]
    scores = np.array(table(folder / "scores.csv")[1:])[:, 3:].astype(float)
    assert scores == pytest.approx(comparison.modes.scores, abs=1e-7)
    points = np.array(table(folder / "points.csv")[1:])[:, 2:4].astype(float).reshape(6, 200, 2)
    mean = np.array(table(folder / "mean.csv")[1:])[:, 1:].astype(float)
    assert points.mean(axis=0) == pytest.approx(mean, abs=2e-7)
    assert float(table(folder / "modes.csv")[-1][-1]) == 1


def test_each_shown_mode_has_a_moving_picture(written):
    folder, _ = written
    assert sorted(path.stem for path in folder.glob("*.gif")) == ["mode-1", "mode-2", "mode-9"]
    with Image.open(folder / "mode-1.gif") as animation:
        first = np.asarray(animation.convert("L")) < 128
        animation.seek(animation.n_frames // 4)
        assert 0.02 < (first != (np.asarray(animation.convert("L")) < 128)).mean() < first.mean()
    for name in ("heatmap", "dendrogram", "map", "mean", "modes", "scores"):
        assert np.asarray(Image.open(folder / f"{name}.png")).std() > 5


def test_tps_has_y_up_and_distinct_plain_identifiers(tmp_path):
    write_tps(tmp_path / "a.tps", ["LM=3 a", "LM=3\na"], np.array([[[1, 2.5]], [[3, -4]]]))
    assert (tmp_path / "a.tps").read_text().split() == [
        *("LM=1", "1.0000", "-2.5000", "ID=lm_3_a", "SCALE=1"),
        *("LM=1", "3.0000", "4.0000", "ID=lm_3_a_", "SCALE=1"),
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [2, 4])
def test_copies_of_one_shape_can_be_compared(tmp_path, count):
    comparison = write_comparison(NAMES[:count], [MASKS[0]] * count, tmp_path)
    assert not comparison.clusters.any()
    assert table(tmp_path / "modes.csv")[1:] == []


def test_figures_of_a_large_collection_stay_small():
    shapes = families(50)[0]
    comparison = Comparison(list(map(str, range(150))), shapes, metric="procrustes")
    for draw in (heat_map, dendrogram, shape_map):
        figure = draw(comparison)
        assert sum(len(axes.texts) for axes in figure.axes) <= 101
        assert max(figure_pixels(figure).shape) < 4500


def test_only_new_pairs_are_measured_and_the_result_is_the_same(tmp_path, measured):
    cached(MASKS[:5], tmp_path / "cache")
    measured.clear()
    changed = [MASKS[5], *MASKS[:0:-1][1:]]  # one added, one removed and the rest reordered
    found = cached(changed, tmp_path / "cache", rerank=True)
    assert sum(measured) == 4
    assert np.array_equal(found, shape_distances(changed, rerank=True))


@pytest.mark.parametrize("settings", [{"metric": "turning"}, {"mirror": False}])
def test_another_measure_does_not_reuse_the_cache(tmp_path, settings):
    shapes = [blob(1), blob(1) * (1, -1), blob(2)]
    cached(shapes, tmp_path / "cache")
    found = cached(shapes, tmp_path / "cache", **settings)
    assert np.array_equal(found, shape_distances(shapes, **settings))


def test_an_interrupted_comparison_resumes(tmp_path, monkeypatch, measured):
    def interrupt(done, total):
        if done == 10:
            raise KeyboardInterrupt

    monkeypatch.setattr(measuring, "_PAIRS_A_ROUND", 5)
    monkeypatch.setattr(outputs, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        cached(MASKS, tmp_path / "cache", interrupt)
    found = cached(MASKS, tmp_path / "cache")
    assert sum(measured) == 15
    assert np.array_equal(found, shape_distances(MASKS))


def test_a_cache_with_any_byte_wrong_or_missing_is_not_believed(tmp_path):
    path, keys = tmp_path / "cache", [b"a" * 32, b"b" * 32]
    save_distances(path, "test", keys, np.array([[0, 0.5], [0.5, 0]]))
    assert load_distances(path, "test", keys)[0, 1] == 0.5
    whole = path.read_bytes()
    for at in range(len(whole)):
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(content)
            assert np.isnan(load_distances(path, "test", keys)).all()


def test_the_command_reads_both_polarities_and_names_an_empty_mask(folder, capsys, measured):
    output = folder / "results"
    command = ["compare", str(folder), "-o", str(output), "--shape-modes", "0"]
    assert main(command) == 0
    found = np.array(table(output / "distances.csv")[1:])[:, 1:].astype(float)
    assert found == pytest.approx(shape_distances(MASKS[:4]), abs=1e-7)

    Image.fromarray(MASKS[4]).save(folder / "added.png")
    Image.new("L", (30, 30)).save(folder / "blank.png")
    measured.clear()
    assert main(command) == 1
    assert "blank.png" in capsys.readouterr().err
    assert sum(measured) == 4
    assert table(output / "distances.csv")[0][1:3] == ["added", "leaf0"]


def test_the_command_lists_the_nearest_to_a_query(folder, capsys):
    Image.fromarray(mask_of(flower(4))).save(folder.parent / "query.png")
    for query, nearest in (("../query.png", {"leaf2", "leaf3"}), ("leaf0.png", {"leaf1"})):
        count = str(len(nearest))
        assert (
            main(["compare", str(folder), "--query", str(folder / query), "--nearest", count]) == 0
        )
        assert set(capsys.readouterr().out.split()[1::2]) == nearest


def test_the_nearest_to_a_query_may_lie_on_its_own_scan(tmp_path, capsys):
    y, x = np.indices((200, 400))
    large, small = np.hypot(x - 100, y - 100) < 70, np.hypot(x - 290, y - 100) < 40
    bar = (abs(x - 200) + abs(y - 100) * 3) < 150
    for name, mask in ("scan", large | small), ("other", bar):
        Image.fromarray(np.where(mask[..., None], (40, 120, 40), 255).astype(np.uint8)).save(
            tmp_path / f"{name}.png"
        )
    assert main(["compare", str(tmp_path), "--query", str(tmp_path / "scan.png")]) == 0
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["scan-2", "other"]


def test_the_command_refuses_to_write_among_its_inputs(folder, capsys):
    shutil.copy(folder / "leaf0.png", folder / "map.png")
    for output in (folder, folder / "masks", folder / "map.png"):
        assert main(["compare", str(folder), "-o", str(output)]) == 1
        assert "Choose another" in capsys.readouterr().err
    assert (folder / "map.png").read_bytes() == (folder / "leaf0.png").read_bytes()
