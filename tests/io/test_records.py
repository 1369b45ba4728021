import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cac.errors import CacError
from cac.io.stages import CageRecord, CagesRecord, CorrespondenceRecord, load_correspondence
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.run.ledger import Receipt
from cac.project.run.results import RunRecord

SAMPLES = Path(__file__).parents[1] / "samples"
FORMATS = {
    "cage-1.json": CageRecord,
    "cages-1.json": CagesRecord,
    "correspondence-1.json": CorrespondenceRecord,
    "outline-edit-1.json": OutlineEdit,
    "pair-edit-1.json": PairEdit,
    "run-1.json": RunRecord,
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


@pytest.mark.parametrize(("name", "kind"), FORMATS.items())
def test_stored_samples_open_whole(name, kind):
    stored = json.loads((SAMPLES / name).read_text()) | {"version": kind.VERSION}
    assert stored.items() <= json.loads(kind.load(SAMPLES / name).to_json()).items()


def replaced_somewhere(value, draw):
    """`value` with one part, at any depth, swapped for something arbitrary."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 3)):
        key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = replaced_somewhere(value[key], draw)
        return value
    return draw(VALUES)


@pytest.mark.parametrize(("name", "kind"), FORMATS.items())
@given(fuzz=st.data())
def test_a_damaged_file_is_refused_by_name_or_reads_as_a_valid_one(name, kind, fuzz):
    whole = (SAMPLES / name).read_bytes()
    cut = fuzz.draw(st.integers(0, len(whole)))
    spliced = whole[:cut] + fuzz.draw(st.binary(max_size=4)) + whole[cut + 1 :]
    for content in json.dumps(replaced_somewhere(json.loads(whole), fuzz.draw)), spliced:
        try:
            record = kind.from_json(content, name)
        except CacError as error:
            assert str(error).startswith(f"{name}: ")
        else:
            assert kind.from_json(record.to_json(), name).to_json() == record.to_json()


@given(fuzz=st.data())
def test_a_damaged_correspondence_is_refused_or_has_matching_outlines(tmp_path_factory, fuzz):
    fields = json.loads((SAMPLES / "correspondence-1.json").read_text())
    path = tmp_path_factory.getbasetemp() / "correspondence.json"
    path.write_text(json.dumps(replaced_somewhere(fields, fuzz.draw)))
    with suppress(CacError):
        assert all(
            ring.in_a.shape == ring.in_b.shape for ring in load_correspondence(path).outlines
        )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[" * 100_000, "not valid JSON"),
        ('{"format": "cac cage", "version": 1}', "not a 'cac pair edit' file"),
        ('{"format": "cac pair edit", "version": 3}', "format version 3.*Upgrade cac"),
        ('{"format": "cac pair edit", "version": 1, "pins": [[[0, NaN], [0, 0]]]}', "pins.0.0.1"),
    ],
    ids=["deep", "other", "newer", "nan"],
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(CacError, match=message):
        PairEdit.from_json(content, "edit.json")


@pytest.mark.parametrize("path", ["../photo.jpg", "/photo.jpg", "morphs/../../photo.jpg"])
def test_a_receipt_cannot_claim_a_file_outside_the_output(path):
    fields = {"format": "cac receipt", "version": 1, "files": {path: [[1, 1, "0"]]}}
    with pytest.raises(CacError, match="leaves the output folder"):
        Receipt.from_json(json.dumps(fields), "receipt.json")
