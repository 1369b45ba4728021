import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, log_softmax, softmax
from skimage import data

import cac
from cac.backbone import parameters
from cac.backbone.features import load_backbone
from cac.backbone.transformer import LAYERS
from cac.backbone.weights import locate_weights
from cac.segmentation.close_up import close_up
from cac.threads import parallel_map

CAT = data.chelsea()


@pytest.fixture(scope="module")
def backbone(pretrained):
    return load_backbone("dinov2")


def keys_kernel(distance, a=-0.75):
    x = abs(distance)
    if x <= 1:
        return (a + 2) * x**3 - (a + 3) * x**2 + 1
    return a * (x**3 - 5 * x**2 + 8 * x - 4) if x < 2 else 0


def resampled(values, count):
    places = (np.arange(count) + 0.5) * 37 / count - 0.5
    return np.array(
        [
            sum(keys_kernel(at - i) * values[min(max(i, 0), 36)] for i in range(-2, 39))
            for at in places
        ]
    )


def exact_model(rgb):
    """The transformer in floating point: each layer's tokens, and the last attention's logits."""
    w = load_file(locate_weights("dinov2").path)

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    def linear(x, name):
        return x @ w[f"{name}.weight"].reshape(-1, x.shape[-1]).T + w[f"{name}.bias"]

    rows, columns = rgb.shape[0] // 14, rgb.shape[1] // 14
    values = (rgb / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    patches = values.reshape(rows, 14, columns, 14, 3).transpose(0, 2, 4, 1, 3).reshape(-1, 588)
    positions = w["embeddings.position_embeddings"][0]
    grid = resampled(resampled(positions[1:].reshape(37, 37, -1), rows).swapaxes(0, 1), columns)
    x = linear(patches, "embeddings.patch_embeddings.projection")
    x += grid.swapaxes(0, 1).reshape(x.shape)
    x, layers = np.vstack([w["embeddings.cls_token"][0] + positions[0], x], dtype="f"), {}
    for number in range(12):
        name = f"encoder.layer.{number}"
        q, k, v = (
            linear(norm(x, f"{name}.norm1"), f"{name}.attention.attention.{part}")
            .reshape(-1, 6, 64)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        logits = q @ k.swapaxes(1, 2) / 8
        mixed = (softmax(logits, axis=-1) @ v).swapaxes(0, 1).reshape(x.shape)
        x = x + linear(mixed, f"{name}.attention.output.dense") * w[f"{name}.layer_scale1.lambda1"]
        units = linear(norm(x, f"{name}.norm2"), f"{name}.mlp.fc1")
        units *= (1 + erf(units / 2**0.5)) / 2
        x = x + linear(units, f"{name}.mlp.fc2") * w[f"{name}.layer_scale2.lambda1"]
        layers[number + 1] = norm(x, "layernorm")
    return layers, logits


# The tokens fill the last block of 16 nearly not at all, partly and wholly.
@pytest.mark.parametrize(("rows", "columns"), [(8, 12), (9, 13), (7, 9)])
def test_features_are_the_exact_models(backbone, rows, columns):
    rgb = CAT[::2, ::2][: rows * 14, : columns * 14]
    layers, logits = exact_model(rgb)
    seen = backbone.features(rgb, patches=rows * columns)
    for number in LAYERS:
        exact = layers[number][1:].reshape(rows, columns, -1)
        cosines = (seen.unit(number) * exact).sum(axis=2) / np.linalg.norm(exact, axis=2)
        assert cosines.mean() > 0.99
    attention = log_softmax(logits[:, 0, 1:], axis=1).T
    assert np.corrcoef(attention.ravel(), seen.attention.ravel())[0, 1] > 0.98


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_has_the_exact_models_features(backbone, level):
    rgb = np.full((56, 70, 3), level, np.uint8)
    exact, seen = exact_model(rgb)[0][12][1:], backbone.features(rgb, patches=20).unit(12)
    assert np.mean((seen.reshape(20, -1) * exact).sum(1) / np.linalg.norm(exact, axis=1)) > 0.9


def test_a_shallow_look_is_the_start_of_a_whole_one(backbone):
    shallow, whole = (backbone.features(CAT, patches=40, depth=depth).tokens for depth in (6, 12))
    assert list(shallow) == [3, 6]
    assert np.array_equal(shallow[6], whole[6])


def test_what_lies_beyond_the_image_or_under_clear_pixels_is_grey(backbone):
    padded = np.pad(CAT[:56, :56], [(14, 14), (14, 14), (0, 0)], constant_values=128)
    clear = np.dstack([255 - padded, np.zeros((84, 84), np.uint8)])
    clear[14:-14, 14:-14] = np.dstack([CAT[:56, :56], np.full((56, 56), 255)])
    beyond = backbone.features(CAT[:56, :56], (-14, -14, 70, 70), 36)
    assert np.array_equal(beyond.tokens[12], backbone.features(padded, patches=36).tokens[12])
    assert np.array_equal(beyond.tokens[12], backbone.features(clear, patches=36).tokens[12])
    assert beyond.centres[0, 1].tolist() == [6.5, -7.5]


def test_threads_that_share_the_model_get_their_own_features(backbone):
    def tokens(left):
        return backbone.features(CAT[:, left:], patches=30).tokens[12]

    together = parallel_map(tokens, range(4))
    backbone.forget()
    assert all(np.array_equal(each, tokens(left)) for left, each in enumerate(together))
    assert not np.array_equal(*together[:2])


def test_matching_reuses_the_finders_close_look(backbone):
    found = cac.segment(data.coffee(), backbone="dinov2")
    for left in range(12):  # as other photos of a folder would
        backbone.features(CAT[:, left:], patches=30)
    runs = backbone._looks.cache_info().misses
    assert close_up(found, backbone).window == found.close_window
    assert backbone._looks.cache_info().misses == runs


@pytest.mark.usefixtures("pretrained")
def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(parameters, "user_cache_path", lambda _: tmp_path)
    sound = parameters.load_parameters(locate_weights("dinov2"))
    (path,) = tmp_path.iterdir()
    content = path.read_bytes()
    path.write_bytes(content[:9_000_000] + bytes(1000) + content[9_001_000:])
    again = parameters.load_parameters(locate_weights("dinov2"))
    assert all(np.array_equal(a.weights, b.weights) for a, b in zip(sound[:5], again, strict=False))
    assert path.read_bytes()[9_000_000:9_001_000] == content[9_000_000:9_001_000]


def test_opening_a_network_leaves_no_telemetry(tmp_path):
    code = "import cac.segmentation.finder.looks as looks; looks._session('edge')"
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=home, check=True)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


@pytest.mark.usefixtures("pretrained")
def test_any_core_count_and_a_fork_give_the_same_outline():
    code = (
        "import cac, hashlib, multiprocessing as m, skimage.data as d\n"
        "def find(flip):\n"
        "    found = cac.segment(d.coffee()[:, ::flip], backbone='dinov2')\n"
        "    return hashlib.sha256(found.matte).hexdigest(), found.confidence\n"
        "print(find(1), m.get_context('fork').Pool(1).apply(find, [-1]))"
    )
    one, many = (
        subprocess.check_output(
            [sys.executable, "-c", code],
            env=os.environ | {"CAC_THREADS": count, "OPENBLAS_NUM_THREADS": count},
            timeout=600,
        )
        for count in ("1", "7")
    )
    assert one == many
