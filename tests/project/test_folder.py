import pytest

from cac.errors import CacError
from cac.project.edits import OutlineEdit, PairEdit
from cac.project.folder import Folder
from cac.project.listing import file_stem, list_images
from cac.project.pairs import arrange_pairs, pair_stems


def folder_of(path, *names):
    for name in names:
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_text(name)
    return path


def test_images_come_in_natural_order_and_clutter_is_skipped(tmp_path):
    clutter = [".DS_Store", "._x.jpg", "Thumbs.db", "notes.txt", "out/reel.gif", "d.png/x.png"]
    folder_of(tmp_path, "10.jpg", "2.JPG", "b2.png", "B10.heic", "b.webp", *clutter)
    assert list(list_images(tmp_path)) == ["2", "10", "b", "b2", "B10"]


def test_clashing_stems_keep_their_suffix(tmp_path):
    folder_of(tmp_path, "a.jpg", "A.png", "a.jpg.png", "b.jpg")
    assert set(list_images(tmp_path)) == {"a.jpg", "A.png", "a.jpg.png", "b"}


def test_pair_stems_are_distinct_and_fit_a_file_name():
    pairs = [("a--b", "c"), ("a", "b--c"), ("x", "y"), ("é" * 120, "1"), ("é" * 120, "2")]
    stems = pair_stems(pairs)
    assert len(set(stems.values())) == 5
    assert stems["x", "y"] == file_stem("x", "y") == "x--y"
    assert max(len(stem.encode()) for stem in stems.values()) <= 190


def test_pairings():
    assert arrange_pairs("abc", "chain") == [("a", "b"), ("b", "c")]
    assert arrange_pairs("abc", "loop") == [("a", "b"), ("b", "c"), ("c", "a")]
    assert arrange_pairs("abc", "all") == [("a", "b"), ("a", "c"), ("b", "c")]
    with pytest.raises(CacError, match="12,497,500 pairs"):
        arrange_pairs(list(map(str, range(5000))), "all")


def test_a_pairs_table_in_the_folder_is_used_unless_told_otherwise(tmp_path):
    folder_of(tmp_path, "a.jpg", "b.jpg")
    (tmp_path / "Pairs.CSV").write_text("source,target\nb,a\n")
    assert Folder(tmp_path).pairs_among(["a", "b"]) == [("b", "a")]
    assert Folder(tmp_path, pairs="Chain").pairs_among(["a", "b"]) == [("a", "b")]
    with pytest.raises(CacError, match="Did you mean 'loop'"):
        Folder(tmp_path, pairs="lop").pairs_among(["a", "b"])


def test_masks_find_their_images_and_strays_are_noted(tmp_path):
    folder_of(tmp_path, "a.jpg", "b.jpg", "b.png", "Masks/A.PNG", "Masks/b.jpg.png", "Masks/z.png")
    folder = Folder(tmp_path)
    masks = {name: seed.mask and seed.mask.name for name, seed in folder.seeds.items()}
    assert masks == {"a": "A.PNG", "b.jpg": "b.jpg.png", "b.png": None}
    assert "z.png belongs to no image" in folder.review()[0]


def test_an_edit_for_a_replaced_image_is_reported_and_not_applied(tmp_path):
    folder = Folder(folder_of(tmp_path, "a.jpg"))
    path = folder.save_edit(OutlineEdit(box=(1, 2, 3, 4)), "a")
    assert Folder(tmp_path).outline_edit("a").box == (1, 2, 3, 4)
    (tmp_path / "a.jpg").write_text("another photo")
    assert folder.outline_edit("a") == OutlineEdit()
    assert "has since been replaced" in folder.review()[0]
    assert path.exists()


def test_edits_follow_their_images_through_renames_and_swaps(tmp_path):
    folder = Folder(folder_of(tmp_path, "1.jpg", "2.jpg"))
    folder.save_edit(OutlineEdit(vertices=11), "1")
    folder.save_edit(OutlineEdit(vertices=22), "2")
    folder.save_edit(PairEdit(shift=3), "1", "2")
    for old, new in (("1", "x"), ("2", "1"), ("x", "2")):
        (tmp_path / f"{old}.jpg").rename(tmp_path / f"{new}.jpg")
    folder = Folder(tmp_path)
    assert [folder.outline_edit(name).vertices for name in "12"] == [22, 11]
    assert (folder.pair_edit("2", "1").shift, folder.pair_edit("1", "2").shift) == (3, -3)
    folder.save_edit(OutlineEdit(vertices=33), "1")
    assert [folder.outline_edit(name).vertices for name in "12"] == [33, 11]
    assert len(list(tmp_path.glob("edits/outlines/*"))) == 2 and not folder.review()


def test_a_copy_of_a_photo_has_its_own_edit(tmp_path):
    Folder(folder_of(tmp_path, "a.jpg")).save_edit(OutlineEdit(vertices=11), "a")
    (tmp_path / "b.jpg").write_text("a.jpg")
    assert [Folder(tmp_path).outline_edit(name).vertices for name in "ab"] == [11, None]


def test_an_edit_whose_image_is_gone_is_named(tmp_path):
    Folder(folder_of(tmp_path, "a.jpg", "b.jpg")).save_edit(PairEdit(shift=1), "a", "b")
    (tmp_path / "b.jpg").unlink()
    assert "a.jpg--b.jpg.json belongs to no image" in Folder(tmp_path).review()[0]


@pytest.mark.parametrize("name", ["masks", "Scribbles", "edits", "seeds.csv", "config.yaml"])
def test_a_link_to_a_drive_that_is_not_mounted_is_an_error(tmp_path, name):
    (folder_of(tmp_path, "a.jpg") / name).symlink_to(tmp_path / "drive" / name)
    with pytest.raises(CacError, match=f"{name}: is a link to .* Mount its drive"):
        Folder(tmp_path).review()


def test_pins_serve_the_reverse_pair_too(tmp_path):
    folder = Folder(folder_of(tmp_path, "a.jpg", "b.jpg"))
    folder.save_edit(PairEdit(pins=(((1, 2), (3, 4)),), shift=3), "a", "b")
    reverse = folder.pair_edit("b", "a")
    assert (reverse.pins, reverse.shift) == ((((3, 4), (1, 2)),), -3)


def test_files_that_look_meant_as_inputs_are_noted(tmp_path):
    notes = Folder(folder_of(tmp_path, "a.jpg", "b.CR2", "Seeds.csv.txt", "notes.txt")).review()
    assert [note.rsplit(" as ")[-1] for note in notes] == ["seeds.csv.", "JPEG or PNG."]
