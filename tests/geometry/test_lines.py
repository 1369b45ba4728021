import numpy as np
import pytest

from cac.imaging.lines import draw_lines


def test_a_line_and_a_dot_have_the_ink_of_their_areas():
    for points, area in ([(10, 12), (40, 52)], 50 * 5 + np.pi * 6.25), ([(20.3, 20)], np.pi * 6.25):
        picture = np.zeros((70, 60, 3), np.uint8)
        draw_lines(picture, [np.array(points)], (255, 100, 0), 5)
        inks = picture.sum(axis=(0, 1))
        assert inks == pytest.approx(np.multiply((255, 100, 0), area), rel=0.03)


def test_a_clear_line_is_no_darker_at_its_joints_and_may_leave_the_picture():
    picture = np.full((9, 30, 3), 200, np.uint8)
    points = np.column_stack([np.arange(-20, 50, 0.7), np.full(100, 4)])
    draw_lines(picture, [points], (0, 0, 0, 102), 3)
    assert abs(picture[3:6] - 120.0).max() <= 1
    assert (picture[[0, 1, 2, 6, 7, 8]] == 200).all()
