import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """The list of files that cac wrote stays out of the user's own."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


def _needed(message):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


@pytest.fixture(scope="session")
def pretrained():
    """For tests of what only the pretrained model can do."""
    import cac
    from cac.backbone.weights import locate_weights

    try:
        locate_weights("dinov2")
    except cac.CacError as error:
        _needed(str(error))


@pytest.fixture(scope="session")
def data():
    """The folder of real test sets, which is not part of the project."""
    from benchmarks.datasets import DATA

    if not Path(DATA).is_dir():
        _needed(f"the real test sets are not at {DATA}; set CAC_DATA")
    return DATA
