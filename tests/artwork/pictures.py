"""Flat artwork, written as SVG on a grid of 24."""

import numpy as np
from scipy import ndimage

import cac

PEN = 'fill="none" stroke="#000" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"'
MENU, CROSS, PLUS = "M5 6h14M5 12h14M5 18h14", "M7 7l10 10M17 7L7 17", "M12 5v14M5 12h14"
HOUSE = "M4 11l8-7 8 7v9H4zM10 20v-6h4v6"
CART = "M4 5h2l2 9h10l2-7H7M9 17a1.8 1.8 0 1 0 .01 0zM17 17a1.8 1.8 0 1 0 .01 0z"
PLAY, PAUSE = '<path d="M7 5l12 7-12 7z"/>', '<path d="M6 5h4v14H6zM14 5h4v14h-4z"/>'
SQUARE, DISC = '<path d="M5 5h14v14H5z"/>', '<circle cx="12" cy="12" r="8"/>'
TARGET = (
    '<circle cx="12" cy="12" r="8" fill="#c00"/><circle cx="12" cy="12" r="5" fill="#fff"/>'
    '<circle cx="12" cy="12" r="2" fill="#03a"/>'
)
BADGE = '<path d="M4 6h16v12H4z" fill="#c00"/><path d="M10 9l5 3-5 3z" fill="#fff"/>'


def line(path, width=2):
    return f'<path d="{path}" {PEN}/>'.replace('width="2"', f'width="{width}"')


def picture(body, ground=None, size=192):
    behind = f'<path d="M0 0h24v24H0z" fill="{ground}"/>' if ground else ""
    image = cac.read_image(f'<svg viewBox="0 0 24 24">{behind}{body}</svg>'.encode(), size=size)
    return np.ascontiguousarray(image[..., :3]) if ground else image


def drawn(body, ground=None, size=192):
    mask = picture(body, size=size)[..., 3] > 127 if ground else None
    return cac.segment(picture(body, ground, size), mask=mask, backbone="none")


def morph(a, b, **settings):
    return cac.Morph(drawn(a), drawn(b), **settings)


def counts(mask):
    """How many parts and holes it has."""
    return ndimage.label(mask, np.ones((3, 3)))[1], ndimage.label(~mask)[1] - 1


def thickness(mask):
    return 2 * ndimage.distance_transform_edt(mask).max()
