import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps

from cac.errors import CacError
from cac.io.encoders.png import chunk, encode_png
from cac.io.images import read_image, read_size

RAMP = np.linspace(0, 1, 64)[None].repeat(40, axis=0)
COLOURS = np.dstack([RAMP, 1 - RAMP, RAMP / 2])
P3_RED = np.full((16, 24, 3), (234, 51, 35), np.uint8)


def tiff(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def packed_tiff(samples, bits):
    digits = samples[..., None] >> np.arange(bits)[::-1] & 1
    file = io.BytesIO(tiff(np.packbits(digits.reshape(len(samples), -1), axis=1), metadata=None))
    tags = tifffile.TiffFile(file).pages.first.tags
    tags["ImageWidth"].overwrite(samples.shape[1])
    tags["BitsPerSample"].overwrite(bits)
    return file.getvalue()


def shows(content, shares, within=1):
    return np.abs(read_image(content) - 255 * np.atleast_3d(shares)).max() <= within


@pytest.mark.parametrize("shares", [RAMP, COLOURS])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("save", [tiff, imagecodecs.png_encode])
def test_shallower_data_in_sixteen_bits_fills_the_range(save, bits, shares):
    assert shows(bytes(save(np.rint(shares * (2**bits - 1)).astype(np.uint16))), shares)


@pytest.mark.parametrize("samples", [np.uint16(RAMP * 20_000), np.uint16(RAMP * 40) * 257])
def test_a_dark_picture_of_sixteen_bits_stays_dark(samples):
    assert shows(tiff(samples), samples / 65535)


@pytest.mark.parametrize(
    ("kind", "white", "fault"),
    [
        *[(np.uint16, 1023, 65535), (np.int16, 4095, -32768), (np.int32, 4095, 2**31 - 1)],
        *[
            (np.float32, white, fault)
            for white in (1, 300)
            for fault in (np.inf, np.nan, 1e30, -1e9)
        ],
        *[(np.float16, 1, -np.inf), (np.float64, 1e-3, 1e300)],
    ],
)
def test_a_hot_pixel_changes_no_other(kind, white, fault):
    samples = (RAMP * white).astype(kind)
    samples[5, 5] = fault
    assert np.abs(read_image(tiff(samples))[6:, :, 0] - 255 * RAMP[6:]).max() <= 1


@pytest.mark.parametrize(
    ("kind", "white", "fill", "place"),
    [
        (np.uint16, 4095, 65535, np.s_[4:8, 4:8]),
        (np.uint16, 1023, 65535, np.s_[:, 30]),
        (np.int16, 4095, -32768, np.s_[:15]),
        (np.float32, 1, -9999, np.s_[:15]),
        (np.float32, 1, np.finfo(np.float32).min, np.s_[:15]),
    ],
)
def test_stuck_clusters_and_missing_data_change_no_other_pixel(kind, white, fill, place):
    samples = (RAMP * white).astype(kind)
    samples[place] = fill
    assert np.abs(read_image(tiff(samples))[..., 0] - 255 * RAMP)[samples != fill].max() <= 1


def test_a_small_white_object_on_dark_noise_is_no_fault():
    samples = np.random.default_rng(0).integers(200, 600, RAMP.shape, np.uint16)
    samples[10:16, 10:16] = 65535
    assert shows(tiff(samples), samples / 65535)


def test_the_layouts_of_tiff():
    grey, colours = np.uint16(RAMP * 65535), np.uint16(COLOURS * 65535)
    planes = np.moveaxis(colours, 2, 0)
    assert shows(tiff(planes, photometric="rgb", planarconfig="separate"), COLOURS)
    assert shows(tiff(colours, tile=(16, 16), compression="lzw", byteorder=">"), COLOURS)
    assert shows(tiff(np.float32(COLOURS), photometric="rgb", bigtiff=True), COLOURS)
    assert shows(tiff(grey, photometric="miniswhite"), 1 - RAMP)
    assert shows(packed_tiff(grey >> 4, 12), RAMP)
    assert shows(tiff(np.array([grey, 0 * grey]), photometric="minisblack"), RAMP)
    assert shows(tiff(np.int16(RAMP * 2000 - 1000)), RAMP)
    inks = np.dstack([~colours, 0 * grey])
    assert shows(tiff(inks, photometric="separated"), COLOURS)
    faded = np.dstack([colours // 2, 0 * grey + 32768])
    straight = np.dstack([COLOURS, 0 * RAMP + 0.5])
    assert shows(tiff(faded, photometric="rgb", extrasamples=["assocalpha"]), straight, 2)
    with pytest.raises(CacError, match="not grey, RGB or CMYK"):
        read_image(tiff(colours, photometric="cielab"))
    with pytest.raises(CacError, match="damaged"):
        read_image(tiff(colours)[:5000])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_both_readers_turn_deep_files_and_late_tags_alike(tmp_path, orientation):
    stored = Image.fromarray(np.uint8(255 * RAMP * np.linspace(0.5, 1, 40)[:, None]))
    stored.getexif()[274] = orientation
    upright, deep = np.array(ImageOps.exif_transpose(stored)), np.uint16(stored) * 257
    late = chunk(b"eXIf", stored.getexif().tobytes()[6:]) + chunk(b"IEND")
    for content in (
        tiff(deep, extratags=[(274, "H", 1, orientation)]),
        encode_png(np.array(stored))[:-12] + late,
        bytes(imagecodecs.png_encode(deep))[:-12] + late,
        bytes(imagecodecs.png_encode(np.dstack([deep] * 3)))[:-12] + late,
    ):
        (path := tmp_path / "turned").write_bytes(content)
        assert np.array_equal(read_image(path)[..., 0], upright)
        assert read_size(path) == upright.shape[::-1]


def as_png(pixels, primaries, transfer):
    plain = encode_png(pixels)
    return plain[:33] + chunk(b"cICP", bytes([primaries, transfer, 0, 1])) + plain[33:]


def as_avif(pixels, primaries, transfer):
    Image.fromarray(pixels).save(file := io.BytesIO(), "AVIF", quality=100, subsampling="4:4:4")
    start, _, rest = file.getvalue().partition(b"nclx")
    return start + b"nclx" + struct.pack(">2H", primaries, transfer) + rest[4:]


def as_heic(pixels, primaries, transfer):
    tags = {"color_primaries": primaries, "transfer_characteristics": transfer}
    picture = pillow_heif.from_pillow(Image.fromarray(pixels))
    picture.save(file := io.BytesIO(), quality=-1, chroma=444, save_nclx_profile=True, **tags)
    return file.getvalue()


@pytest.mark.parametrize("save", [as_png, as_avif, as_heic])
def test_colour_tags_are_applied(save):
    assert shows(save(P3_RED, 12, 13), np.ones((16, 24, 1)) * [1, 0, 0], 6)
    assert shows(save(P3_RED, 1, 13), P3_RED / 255, 2)
    # ITU-R BT.2408's signal levels for black, an 18% grey card and diffuse white; then the peak.
    for transfer, levels in ((16, [0, 0.38, 0.58, 1]), (18, [0, 0.38, 0.75, 1])):
        bars = np.rint(255 * np.repeat(levels, 16)) * np.ones((16, 1))
        shown = read_image(save(np.dstack([np.uint8(bars)] * 3), 9, transfer))[8, 8::16, 1]
        assert shown.tolist() == pytest.approx([0, 101, 249, 255], abs=3)
