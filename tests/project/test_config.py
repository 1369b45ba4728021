from collections import Counter
from pathlib import Path

import jsonschema
import pytest
import yaml

from cac.errors import CacError
from cac.project.config import read_config
from cac.project.folder import Folder
from cac.settings.base import Settings
from cac.settings.config import GROUPS, Config

ROOT = Path(__file__).parents[2]
CLEAN = "frames: 12\nformats: [mp4, gif]\nthere_and_back: true\npairs: loop\n"


def read(folder, content):
    path = folder / "config.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_config(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.upper(),
        CLEAN.replace(": ", ":\t"),
        CLEAN.replace("_", "-").replace("true", "yes"),
        CLEAN.replace("[mp4, gif]", "mp4, gif"),
        CLEAN.replace(" [mp4, gif]", "\n  - mp4\n  - gif"),
        CLEAN.replace("12", "'012'"),
        "---\n# my settings\n" + CLEAN + "fps:\n",
    ],
)
def test_config_reads_alike_however_it_was_typed(tmp_path, content):
    expected = {"frames": 12, "formats": ("mp4", "gif"), "there_and_back": True, "pairs": "loop"}
    assert read(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("frmaes: 3", "no setting 'frmaes'. Did you mean 'frames'"),
        ("frames: many", "'frames' cannot be 'many'"),
        ("frames: 100000000", "'frames' cannot be"),
        ("frames: 3\nFrames: 4", "line 2: 'frames' is set twice"),
        ("background: #808080", "Put the colour in quotes"),
        ("frames:3", "with the space"),
        ("frames: [3", "not valid YAML"),
        ("video:\n  fps: 3", "unindented"),
    ],
)
def test_a_wrong_config_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(CacError, match=f"config.yaml: .*{message}"):
        read(tmp_path, content)


def test_paths_start_from_the_file_and_stay_text(tmp_path):
    assert read(tmp_path, "output: 007\npairs: no") == {
        "output": str(tmp_path / "007"),
        "pairs": str(tmp_path / "no"),
    }


def test_given_settings_override_the_folders_own(tmp_path):
    read(tmp_path, "frames: 12\nfps: 10")
    config = Folder(tmp_path, fps=5).config
    assert (config.frames, config.fps) == (12, 5)


def test_no_two_groups_share_a_name_and_each_is_described():
    declarers = {base for group in GROUPS for base in group.__mro__ if issubclass(base, Settings)}
    uses = Counter(name for base in declarers for name in vars(base).get("__annotations__", {}))
    assert [name for name in uses if uses[name] > 1] == []
    assert all(field.description for field in Config.model_fields.values())


def test_the_checkouts_config_meets_the_schema_and_a_wrong_one_does_not():
    config, schema = yaml.safe_load((ROOT / "config.yaml").read_text()), Config.model_json_schema()
    jsonschema.validate(config, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config | {"frames": 1}, schema)
