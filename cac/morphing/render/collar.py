"""The fourth byte of a photo's object, which holds both its matte and its collar.

The collar is a ring of old background that the object takes along. The texture's colours are
straight, and its code rises first with the collar's cover and then with the object's matte.
"""

from cac.kernels import kernel
from cac.kernels.lanes import Lanes, clamp, where

NO_COLLAR = -1.0  # in place of a collar's opacity: the texture is plain premultiplied RGBA
# The gap between these keeps the ringing of a bicubic read from turning one into the other.
_FULL_COVER, NO_MATTE = 96, 128


@kernel(inline=True)
def collar_code(cover: Lanes, matte: Lanes) -> Lanes:
    """The code for a collar's cover, 0..1, and within its whole part a matte, 0..255."""
    return where(cover < 1.0, cover * _FULL_COVER, matte * ((255 - NO_MATTE) / 255) + NO_MATTE)


@kernel(inline=True)
def cover_and_matte(code: Lanes) -> tuple[Lanes, Lanes]:
    """What a code stands for, both 0..1."""
    return (
        clamp(code * (1 / _FULL_COVER), 0.0, 1.0),
        clamp((code - NO_MATTE) * (1 / (255 - NO_MATTE)), 0.0, 1.0),
    )
