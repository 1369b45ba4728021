import numpy as np
import pytest
from PIL import Image, ImageDraw

import cac
from cac.geometry.contours import signed_area
from cac.segmentation.mirroring import mirrored
from tests.outputs.samples import drawn_object


def boot(toe):
    """A silhouette whose one landmark is its toe, on the right."""
    picture = Image.new("RGBA", (128, 112))
    corners = [(20, 10), (50, 10), (50, 70), (toe, 78), (toe, 100), (20, 100)]
    ImageDraw.Draw(picture).polygon(corners, "black")
    return cac.segment(np.array(picture), landmarks=[(toe, 90)])


@pytest.fixture(scope="module")
def boots():
    return [boot(100), mirrored(boot(106)), boot(112), drawn_object(30, (40, 40))]


def test_a_mirror_image_is_a_whole_segmentation(boots):
    once, twice = mirrored(boots[0]), mirrored(mirrored(boots[0]))
    assert signed_area(once.cage) > 0 and once.landmarks.tolist() == [[27, 90]]
    assert np.sort(once.contour[:, 0]) == pytest.approx(np.sort(127 - boots[0].contour[:, 0]))
    assert np.array_equal(twice.image, boots[0].image) and np.allclose(twice.cage, boots[0].cage)


def test_the_few_are_mirrored_and_a_ball_is_left_alone(boots):
    for objects in boots, list(map(mirrored, boots)):
        made = cac.equalise_set(objects, equalise="facing")
        assert [item.mirrored for item in made] == [False, True, False, False]
        assert np.array_equal(made[1].image, objects[1].image[:, ::-1])


def test_points_of_the_photo_follow_the_mirror(boots):
    item = cac.equalise_set(boots, equalise=["facing", "size", "position"], size=200)[1]
    assert item.from_photo(boots[1].landmarks) == pytest.approx(item.landmarks)
    assert item.to_photo(item.landmarks) == pytest.approx(boots[1].landmarks)
    assert item.landmarks[0, 0] > 100


def test_an_average_faces_as_its_set(boots):
    mean = cac.average(boots[:3], equalise="facing")
    assert np.mean(mean.mask != boot(106).mask) < 0.01


@pytest.mark.usefixtures("pretrained")
def test_two_ducks_average_to_one_head(data):
    ducks = [cac.segment(cac.read_image(path)) for path in sorted(data.glob("photos/duck_toy*"))]
    assert sum(item.mirrored for item in cac.equalise_set(ducks, equalise="facing")) == 1

    def beak(item):
        red, green, _ = item.image[item.mask].T.astype(int)
        return np.mean(red - green > 90)

    assert beak(cac.average(ducks)) > 0.7 * min(map(beak, ducks))
