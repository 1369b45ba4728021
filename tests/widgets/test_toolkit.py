import threading
import warnings

import imagecodecs
import numpy as np
import pytest

from cac.errors import CacError
from cac.widgets.history import History, merged
from cac.widgets.names import stubs
from cac.widgets.tool import Tool, action, view
from cac.widgets.wire import Picture, pack
from tests.widgets.requests import ask, error, result


class Counter(Tool):
    SCRIPT = "player.js"
    total = 0

    def describe(self):
        return {"total": self.total}

    @action
    def add(self, amount):
        if amount < 0:
            raise CacError("Give more.")
        self.total += amount

    @view
    def thread(self):
        return threading.get_ident()

    @view
    def share(self, parts):
        return self.total / parts

    @view
    def grumble(self):
        worker = threading.Thread(target=warnings.warn, args=["Mind this."])
        worker.start()
        worker.join()


def test_actions_publish_from_the_browser_and_from_python():
    tool = Counter()
    result(tool, "add", amount=2)
    tool.add(3)
    assert tool.state == {"total": 5, "revision": 3}


def test_views_leave_the_kernel_free():
    assert result(Counter(), "thread") != threading.get_ident()


def test_errors_come_back_as_replies():
    tool = Counter()
    assert error(tool, "add", amount=-1) == "Give more."
    assert "ZeroDivisionError" in error(tool, "share", parts=0)


@pytest.mark.filterwarnings("default")
def test_warnings_from_any_thread_come_back_with_their_reply():
    tool, usual = Counter(), warnings.showwarning
    assert ask(tool, "grumble")[0]["warnings"] == ["Mind this."]
    assert ask(tool, "thread")[0]["warnings"] == [] and warnings.showwarning is usual


def test_only_marked_methods_can_be_requested():
    assert error(Counter(), "close") == "No request 'close'."


def test_pictures_and_arrays_travel_as_buffers():
    opaque = np.full((6, 8, 3), (200, 90, 30), np.uint8)
    clear = np.random.default_rng(0).integers(0, 256, (3, 5, 4), np.uint8)
    buffer = bytearray()
    packed = pack({"all": [Picture(opaque), Picture(clear), np.eye(2), np.int64(7)]}, buffer)
    buffers = [buffer[slice(*part.pop("span"))] for part in packed["all"][:3]]
    assert packed["all"] == [{"kind": "jpeg"}, {"kind": "rgba", "width": 5}, {"kind": "floats"}, 7]
    np.testing.assert_allclose(imagecodecs.jpeg8_decode(buffers[0]), opaque.astype(int), atol=2)
    assert buffers[1] == clear.tobytes()
    assert np.frombuffer(buffers[2], "<f4").tolist() == [1, 0, 0, 1]


def test_history_undoes_redoes_and_knows_what_is_saved():
    history = History("a")
    for value in "bbc":
        history.push(value)
    history.undo()
    assert (history.value, history.unsaved) == ("b", True)
    history.undo()
    history.undo()
    assert (history.value, history.unsaved) == ("a", False)
    history.redo()
    history.push("d")
    assert history.describe() == {"undo": True, "redo": False}


@pytest.mark.parametrize(
    ("mine", "theirs", "joined", "contested"),
    [
        ({"box": 2}, {"energy": 3}, {"box": 2, "energy": 3}, False),
        ({"box": 2}, {"box": 2}, {"box": 2}, False),
        ({"box": 2}, {"box": 3}, {"box": 2}, True),
        ({"pins": (1, 2, 3)}, {"pins": (2, 4)}, {"pins": (2, 4, 3)}, False),
        ({"pins": (5, 2)}, {"pins": (6, 2)}, {"pins": (5, 2)}, True),
    ],
)
def test_two_sets_of_changes_are_joined(mine, theirs, joined, contested):
    base = {"box": 1, "energy": 1, "pins": (1, 2)}
    assert merged(base, base | mine, base | theirs, ["pins"]) == (base | joined, contested)


@pytest.mark.parametrize(
    "pattern",
    ["IMG_20240512_1015{}.MP", "{}_20240512_101530123", "PXL_20240512_1015{}_" + "x" * 30],
)
def test_long_names_are_cut_where_they_are_alike(pattern):
    short = stubs([pattern.format(number) for number in (30, 31, 45)] + ["cat"], 13)
    assert len(set(short.values())) == 4 and max(map(len, short.values())) == 13
    assert short["cat"] == "cat"
