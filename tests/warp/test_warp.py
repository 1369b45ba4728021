import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

import cac
from benchmarks.morph_quality import halfway
from cac.correspondence.match import correspond
from cac.geometry.complex_plane import as_complex
from cac.geometry.contours import centroid, crosses_itself, signed_area
from cac.morphing.canvas import place
from cac.morphing.mesh.halfway import halfway_outlines
from cac.morphing.mesh.solver import doubled_areas
from cac.morphing.mesh.warp import build_warp
from tests.correspondence.drawings import FLAG, SIDE, blob, disc, drawing, star, turned


def warp_of(a, b, size=(SIDE, SIDE), **settings):
    places = [place(side.mask.shape[::-1], size) for side in (a, b)]
    return build_warp(a, b, correspond(a, b, **settings), *places, size)


def areas(mesh):
    return doubled_areas(as_complex(mesh.points), mesh.triangles) / 2


def overlap(warp, a, b):
    """The IoU of both silhouettes halfway, from seven samples of each triangle."""
    mesh = warp.mesh(0.5)
    samples = np.vstack([np.eye(3) * 0.7 + 0.1, 0.45 - np.eye(3) * 0.35, np.full(3, 1 / 3)])
    first, second = (
        map_coordinates(side.matte, (samples @ places[mesh.triangles]).T[::-1], order=1) >= 128
        for side, places in ((a, mesh.in_a), (b, mesh.in_b))
    )
    weights = areas(mesh) * (mesh.only == 0)
    return ((first & second) * weights).sum() / ((first | second) * weights).sum()


def pin_miss(warp, pins):
    mesh = warp.mesh(0)
    gaps = np.stack([mesh.in_a, mesh.in_b], axis=1) - np.asarray(pins)[:, None]
    return np.linalg.norm(gaps, axis=3).max(axis=2).min(axis=1).max()


@pytest.mark.parametrize("seed", range(6))
def test_silhouettes_meet_and_nothing_folds(seed):
    a, b = drawing(blob(seed)), drawing(blob(seed + 10))
    warp = warp_of(a, b)
    assert overlap(warp, a, b) > 0.99
    assert all(areas(warp.mesh(t)).min() > 0 for t in (0, 0.5, 1))
    for t in np.linspace(0, 1, 21):
        assert -areas(warp.mesh(t)).clip(max=0).sum() < 0.0005 * a.mask.sum()
    assert signed_area(warp.outlines(0.5)[0]) > 0.8 * min(a.mask.sum(), b.mask.sum())


def test_the_ends_are_the_images_on_any_canvas():
    a, b = drawing(FLAG), cac.segment(drawing(turned(FLAG, 70)).image[:233])
    warp = warp_of(a, b)
    places = place((256, 256), (777, 401)), place((256, 233), (777, 401))
    warp = warp.placed(*places, (777, 401))
    start, end = warp.mesh(0), warp.mesh(1)
    assert start.points == pytest.approx(places[0].to_canvas(start.in_a), abs=1e-7)
    assert end.points == pytest.approx(places[1].to_canvas(end.in_b), abs=1e-7)


@pytest.mark.parametrize("t", [-1, 0, 0.3, 1, 2])
def test_the_mesh_tiles_more_than_the_canvas_round_a_small_object(t):
    mesh = warp_of(drawing(FLAG / 10), drawing(turned(FLAG, 90) / 12 + 220)).mesh(t)
    far = mesh.points[-4:]
    assert areas(mesh).min() > 0
    assert areas(mesh).sum() == pytest.approx(signed_area(far))
    assert np.linalg.norm(far[1] - far[0]) / 2 > np.linalg.norm(far.mean(axis=0) - 128) + SIDE


def test_a_turning_object_keeps_its_shape_and_stays_in_view():
    a = drawing(np.add(FLAG, (-50, -35)))
    warp = warp_of(a, cac.segment(np.rot90(a.image).copy()))
    start = warp.mesh(0)
    assert start.in_b[:-4] == pytest.approx(turned(start.in_a[:-4], -90), abs=0.3)
    for t in (0.25, 0.5, 0.75):
        assert signed_area(warp.outlines(t)[0].clip(0, 255)) == pytest.approx(a.mask.sum(), 0.01)


def test_place_and_size_change_in_even_steps():
    warp = warp_of(drawing(disc(20, (40, 40))), drawing(disc(80, (160, 140))))
    for t in np.linspace(0, 1, 5):
        outline = warp.outlines(t)[0]
        assert centroid(outline) == pytest.approx((40 + 120 * t, 40 + 100 * t), abs=0.3)
        assert np.sqrt(signed_area(outline) / np.pi) == pytest.approx(20 + 60 * t, abs=0.4)
    assert 0 < signed_area(warp.outlines(-1)[0]) < np.pi * 20**2


def test_a_mild_caricature_continues_the_change():
    warp = warp_of(drawing(disc(80)), drawing((disc(80) - 128) * (1.1, 1 / 1.1) + 128))
    width, height = np.ptp(warp.outlines(2)[0], axis=0) / 160
    assert (width, height) == pytest.approx((1.2, 2 / 1.1 - 1), abs=0.015)


def test_a_wild_caricature_does_not_fold():
    warp = warp_of(drawing(star([115, 35] * 5)), drawing(disc(90)))
    assert areas(warp.mesh(2)).min() > 0
    assert areas(warp.mesh(-1)).min() > 0
    assert abs(warp.mesh(1.001).points - warp.mesh(1).points)[:-4].max() < 1


@pytest.mark.parametrize(
    "first",
    [
        lambda: drawing(disc(100), holes=[disc(55)]),
        lambda: drawing(disc(50, (65, 128)), disc(40, (190, 128))),
    ],
)
@pytest.mark.parametrize("backwards", [False, True])
def test_a_hole_or_part_with_no_partner_shrinks_steadily_to_nothing(first, backwards):
    a, b = (first(), drawing(disc(75)))[:: -1 if backwards else 1]
    warp = warp_of(a, b)
    times = np.linspace(0, 1, 11)[:: -1 if backwards else 1]
    sizes = [areas(mesh)[mesh.only == 1 + backwards].sum() for mesh in map(warp.mesh, times)]
    assert sizes[0] > 4900
    assert (np.diff(sizes) < 0).all()
    assert sizes[-1] < 1
    assert overlap(warp, a, b) > 0.99


def test_matched_holes_meet():
    a = drawing(disc(100), holes=[disc(80)])
    b = drawing(star([120, 75] * 4), holes=[star([25] * 3, centre=(140, 120))])
    warp = warp_of(a, b)
    assert not warp.mesh(0).only.any()
    assert overlap(warp, a, b) > 0.99


def test_limbs_that_would_cross_halfway_are_held_apart():
    outline = as_complex(disc(1, (0, 0)))
    pinched = outline.real + 1j * outline.imag * (1 - 2.3 * np.exp(-8 * outline.real**2))
    (middle,) = halfway_outlines([np.array([outline, pinched])], 0.08, 4.0)
    mean = (outline + pinched) / 2
    assert crosses_itself(np.column_stack([mean.real, mean.imag]))
    assert not crosses_itself(np.column_stack([middle.real, middle.imag]))
    assert abs(middle - mean).max() < 0.25


PINS = [
    ((100, 110), (125, 95)),
    ((160, 150), (150, 165)),
    ((128, 28), (200, 50)),
    ((9, 9), (20, 9)),
]


def test_pins_inside_on_the_outline_and_outside_are_met():
    a, b = drawing(disc(100)), drawing([(50, 50), (200, 50), (200, 200), (50, 200)])
    warp = warp_of(a, b, pins=PINS)
    assert pin_miss(warp, PINS) < 0.05
    assert overlap(warp, a, b) > 0.99
    assert areas(warp.mesh(0.5)).min() > 0


def test_pins_that_cannot_be_met_are_reported():
    a = drawing(disc(100))
    points = star([30, 50, 70, 90] * 10)
    with pytest.warns(UserWarning, match="pins are missed"):
        warp = warp_of(a, a, pins=np.hstack([points, np.random.default_rng(0).permutation(points)]))
    assert areas(warp.mesh(1)).min() > 0


def test_realigning_follows_a_smooth_field_but_holds_pins_and_ends():
    a = drawing(disc(100))
    pins = [((100, 110), (100, 110))]
    before = warp_of(a, a, pins=pins)
    mesh = before.mesh(0)
    wanted = mesh.in_b + 4 * np.sin(mesh.in_b[:, ::-1] / 25)
    after = before.realigned(mesh.in_a, wanted)
    end = after.mesh(1)
    assert np.median(abs(end.in_b - wanted)) < 1e-6
    assert end.points == pytest.approx(end.in_b, abs=1e-7)
    assert pin_miss(after, pins) < 0.05
    assert np.array_equal(after.outlines(1)[0], before.outlines(1)[0])

    noise = np.random.default_rng(0).normal(0, 10, (2, *wanted.shape))
    shaken = before.realigned(mesh.in_a + noise[0], mesh.in_b + noise[1])
    assert all(areas(shaken.mesh(t)).min() > 0 for t in (0, 0.5, 1))


def marked(shape, cells):
    mask = np.zeros(shape, bool)
    mask[cells] = True
    return mask


AWKWARD = {
    "one pixel": marked((40, 40), np.s_[5, 5]),
    "a line": marked((20, 3000), np.s_[8, 2:2990]),
    "a diagonal": np.eye(80, dtype=bool),
    "the whole image": np.ones((50, 70), bool),
    "a frame": ~marked((90, 90), np.s_[1:-1, 1:-1]),
    "stripes": marked((100, 100), np.s_[10:90:4, 10:90]),
    "dots": marked((200, 200), np.s_[::9, ::9]),
    "noise": np.random.default_rng(0).random((120, 120)) > 0.5,
    "islands": gaussian_filter(np.random.default_rng(0).normal(size=(200, 240)), 7) > 0,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_masks_give_a_sound_mesh(name):
    mask = AWKWARD[name]
    a = cac.segment(np.zeros((*mask.shape, 3), np.uint8), mask=mask)
    for b in a, drawing(FLAG):
        warp = warp_of(a, b)
        assert all(areas(warp.mesh(t)).min() > 0 for t in (0, 0.5, 1))


def test_the_mesh_does_not_depend_on_the_cores(monkeypatch):
    a, b = drawing(blob(1)), drawing(blob(2), holes=[disc(10)])
    meshes = []
    for cores in "14":
        monkeypatch.setenv("CAC_THREADS", cores)
        meshes.append(warp_of(a, b).mesh(0.3))
    assert all(map(np.array_equal, *meshes))


def test_real_cut_outs_meet(data):
    names = "banana", "butterfly", "dolphin", "duck", "maple_leaf"
    objects = [cac.segment(cac.read_image(data / "cutouts" / f"{name}.png")) for name in names]
    morphs = map(cac.Morph, objects, objects[1:] + objects[:1])
    shared, folded, area = np.transpose([halfway(morph) for morph in morphs])
    assert shared.mean() > 0.99
    assert shared.min() > 0.96
    assert folded.mean() < 0.0005
    assert area.min() > 0.8
