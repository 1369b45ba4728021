import base64
import socket

import numpy as np
import pytest
from PIL import Image

from cac.errors import CacError
from cac.io.svg import draw_svg, is_svg

DISC = '<circle cx="10" cy="5" r="4" fill="#00f"/>'


def svg(body, attributes='viewBox="0 0 20 10"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {attributes}>{body}</svg>".encode()


@pytest.mark.parametrize(
    ("attributes", "size", "shape"),
    [
        ('viewBox="0 0 20 10"', None, (256, 512)),
        ('viewBox="0 0 20 10" width="800px" height="400"', None, (400, 800)),
        ('viewBox="0 0 20 10" width="20mm" height="10mm"', 100, (50, 100)),
        ('viewBox="0 0 20 10" width="100%" height="100%"', (300, 60), (60, 120)),
        ('viewBox="0 0 20 10" width="2000000" height="1000000"', None, (2048, 4096)),
    ],
)
def test_it_is_drawn_at_the_size_asked_for(attributes, size, shape):
    drawn = draw_svg(svg(DISC, attributes), "a.svg", size)
    assert drawn.shape == (*shape, 4)
    assert drawn[..., 3].mean() / 255 == pytest.approx(np.pi * 16 / 200, rel=0.02)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(encoding):
    text = f'\n<!-- é --><svg viewBox="0 0 20 10">{DISC}</svg>'.encode(encoding)
    assert is_svg(text[:64])
    assert np.array_equal(draw_svg(text, "a.svg", 40), draw_svg(svg(DISC), "a.svg", 40))


@pytest.mark.parametrize("font", ["", 'font-family="No Such Font"', 'font-family="sans-serif"'])
def test_text_is_drawn(font):
    assert draw_svg(svg(f'<text y="9" font-size="9" {font}>Hi</text>'), "a.svg", 80).any()


@pytest.mark.filterwarnings("ignore:.*linked picture")
def test_only_embedded_pictures_are_loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    red = tmp_path / "red.png"
    Image.new("RGB", (4, 4), "red").save(red)

    def picture(link, key="href"):
        return f'<image {key}="{link}" width="20" height="10"/>'

    def embedded(kind, content):
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

    def shows_red(body):
        return draw_svg(svg(body + DISC), "a.svg", 40)[..., 0].any()

    assert shows_red(picture(embedded("png", red.read_bytes())))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for link in red, red.name, red.as_uri(), f"http://127.0.0.1:{server.getsockname()[1]}/a":
            with pytest.warns(UserWarning, match="linked picture is left out"):
                assert not shows_red(picture(link) + picture(link, "xlink:href"))
            assert not shows_red(picture(embedded("svg+xml", svg(picture(link)))))
            effect = f'<filter id="f"><feImage href="{link}"/></filter>'
            assert not shows_red(effect + '<rect width="20" height="10" filter="url(#f)"/>')
        with pytest.raises(BlockingIOError):
            server.accept()


def test_entities_read_no_file(tmp_path):
    (tmp_path / "part.xml").write_text(DISC)
    start = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{(tmp_path / "part.xml").as_uri()}">]>'
    with pytest.raises(CacError, match="not a readable SVG"):
        draw_svg(start.encode() + svg("&part;"), "a.svg")


@pytest.mark.parametrize(
    "content", [b"<svg", b"<html></html>", svg(""), svg(DISC, 'width="0" height="0"')]
)
def test_bad_files_are_named(content):
    with pytest.raises(CacError, match=r"^a\.svg: "):
        draw_svg(content, "a.svg")


@pytest.mark.parametrize(
    ("style", "fill"),
    [
        ("", "var(--ink, #00f)"),
        ("", "var(--ink, var(--other, rgb(0, 0, 255)))"),
        ("<style>:root { --ink: #00f }</style>", "var(--ink, red)"),
        ("<style>svg{--blue:#00f;--ink:var(--blue)}</style>", "var(--ink)"),
    ],
)
def test_css_variables_give_their_colour(style, fill):
    drawn = draw_svg(svg(style + DISC.replace("#00f", fill)), "a.svg", 40)
    assert np.array_equal(drawn, draw_svg(svg(DISC), "a.svg", 40))
