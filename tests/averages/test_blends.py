import weakref
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import cac
from benchmarks.drawn_portraits import sitter
from cac.morphing import morph_space
from cac.morphing.mesh.solver import doubled_areas
from cac.morphing.recipes import Recipe, families
from cac.project.blends import folder_recipes
from cac.project.listing import NameIndex, list_images
from cac.settings.stimuli import BlendSettings
from cac.stimuli.blends import Blends, average_of
from tests.outputs.samples import drawn_object
from tests.stimuli.test_controls import LUMA, pupils


@pytest.fixture(scope="module")
def faces():
    return [sitter(number) for number in range(3)]


@pytest.fixture(scope="module")
def blends(faces):
    return Blends(faces)


def test_a_corner_is_its_photo(faces, blends):
    for face, weights in zip(faces, np.eye(3), strict=True):
        assert abs(blends.picture(weights) - face.image.astype(int)).max() <= 1


@pytest.mark.parametrize("weights", [(1, 1, 1), (1, 0.5, -0.5), (-1, 1, 1)])
def test_landmarks_and_features_go_to_the_weighted_mean(faces, blends, weights):
    blend = blends.blend(weights, appearance=[1, 1, 1])
    wanted = np.average([face.landmarks for face in faces], axis=0, weights=weights)
    assert blend.landmarks == pytest.approx(wanted, abs=1.5)  # turns are averaged as angles
    assert pupils(blend.image, wanted[:2]) == pytest.approx(wanted[:2], abs=1)


def test_shape_and_appearance_are_apart(faces, blends):
    blend = blends.blend([1, 0, 0], appearance=[0, 1, 0])
    assert (blend.mask != faces[0].mask).sum() < 0.04 * blend.mask.sum()
    skins = [np.median(item.image[item.mask], axis=0) for item in (blend, faces[1])]
    assert skins[0] == pytest.approx(skins[1], abs=6)


def test_negative_weights_add_a_difference_of_colours():
    def flat(level):
        shape = drawn_object(5, (40, 40))
        return cac.segment(np.dstack([np.full_like(shape.image[..., :3], level), shape.matte]))

    blend = cac.average([flat(100), flat(100), flat(60)], [1, 0.5, -0.5])
    assert blend.image[56, 64].tolist() == [120, 120, 120, 255]


def test_exaggerating_folds_nothing():
    space = Blends([drawn_object(3, (50, 50)), drawn_object(4, (45, 20))]).space
    grid, weights = space._grid, np.array([-1.0, 2.0])
    inside = grid.triangles[np.isin(grid.triangles, grid.inside).all(axis=1)]
    assert (doubled_areas(space._summed(weights), inside) <= 0).mean() > 0.01
    assert (doubled_areas(space._shape(weights) @ [1, 1j], inside) <= 0).mean() < 0.001


def test_turned_objects_do_not_shrink():
    sticks = [drawn_object(3, (45, 18), angle=angle) for angle in (-0.7, 0.7)]
    mean = cac.average(sticks, rotation="free")
    assert (mean.mask != drawn_object(3, (45, 18)).mask).sum() < 0.1 * mean.mask.sum()


def test_missing_landmarks_are_filled_in_and_other_counts_refused(faces):
    gaps = [face.landmarks.copy() for face in faces]
    gaps[0][0] = gaps[1][1] = np.nan
    partly = [replace(f, landmarks=m) for f, m in zip(faces, [*gaps[:2], None], strict=True)]
    wanted = np.mean([face.landmarks for face in faces], axis=0)
    assert cac.average(partly).landmarks[:2] == pytest.approx(wanted[:2], abs=1.5)
    with pytest.raises(cac.CacError, match="5 landmarks and another 35"):
        cac.average([faces[0], replace(faces[1], landmarks=gaps[2][:5])])


def test_blends_are_equalised_as_their_set(faces):
    settings = {"align": [0, 1], "object_luminance": 100, "look": "grey", "size": 128}
    made = cac.equalise_set(faces, **settings)
    for mean in cac.average(faces, background=128, **settings), cac.average(made, background=128):
        assert mean.landmarks[:2] == pytest.approx(made[0].landmarks[:2])
        assert (mean.image[mean.mask] @ LUMA).mean() == pytest.approx(100, abs=0.5)
        assert (mean.image[0, 0] == 128).all() and mean.is_of_set(made[0])


def test_blends_match_nothing_again(blends, monkeypatch):
    monkeypatch.setattr(morph_space, "Morph", None)
    assert blends.picture([1, 2, 3]).shape == (160, 160, 3)


def test_an_average_holds_few_objects(monkeypatch):
    monkeypatch.setenv("CAC_THREADS", "1")
    alive, counts = weakref.WeakSet(), []

    def load(index):
        alive.add(made := drawn_object(3 + index, (30, 30)))
        counts.append(len(alive))
        return made

    average_of(load, 9, None, make=Blends.blend, backbone="none")
    assert max(counts) <= 4


@pytest.fixture
def recipes(tmp_path):
    for name in "a", "b", "old man":
        Image.new("L", (4, 4)).save(tmp_path / f"{name}.png")
    (tmp_path / "Women").mkdir()

    def read(text=None, **settings):
        if text:
            (tmp_path / "blends.csv").write_text(text)
        index = NameIndex(list_images(tmp_path))
        return folder_recipes(tmp_path, index, BlendSettings.parse(settings))

    return read


def test_a_table_of_blends(recipes):
    table = "Name;A.png;b;women;average;old man appearance;notes\nmix;1/4;75%;;;;first\n"
    assert recipes(table + "anti;-1,125;;;2,125\nlook;2;0;2;;1\n") == [
        Recipe("mix", {"a": 0.25, "b": 0.75}, {"a": 0.25, "b": 0.75}),
        Recipe("anti", *[{"a": -1.125, "average": 2.125}] * 2),
        Recipe("look", {"a": 0.5, "Women/": 0.5}, {"old man": 1}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,a,wmen\nx,1,1", "line 2.*'wmen'. Did you mean 'women'"),
        ("name,a,b\nx,1,-1", "line 2.*add up to 0"),
        ("name,a,b\nx,1,lots", "the weight of b is 'lots'"),
        ("name,a,b\n../x,1,1", "cannot name a file"),
        ("name,a,b\n,1,1", "cannot name a file"),
        ("name,a,b\nx,1,1\nX,1,2", "line 3: another blend"),
        ("name,a,a\nx,1,1", "twice"),
        ("name,a,a.png\nx,1,1", "two columns"),
    ],
)
def test_a_bad_table_is_explained(recipes, text, message):
    with pytest.raises(cac.CacError, match=message):
        recipes(text)


def test_a_triangle_and_a_grid(recipes):
    triangle = recipes(blend_corners="a, b, old man", blend_steps=4)
    assert len(triangle) == 10 and triangle[4].shape == dict.fromkeys(["a", "b", "old man"], 1 / 3)
    grid = recipes(blend_corners=["a", "b", "old man", "women"], blend_steps=3)
    assert [list(grid[k].shape) for k in (0, 2, 6, 8)] == [["a"], ["b"], ["old man"], ["Women/"]]
    assert set(grid[4].shape.values()) == {0.25}


def test_unrelated_blends_do_not_share_a_mean():
    made = [Recipe.of(pair, *[dict.fromkeys(pair, 1)] * 2) for pair in ("ab", "xy", "cd", "bc")]
    assert sorted(names for names, _ in families(made)) == [list("abcd"), list("xy")]
