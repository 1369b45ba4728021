"""From the `backbone` setting to a file of weights. Nothing here imports NumPy."""

import sys
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cac.errors import CacError
from cac.files import checksum

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_WAIT_SECONDS = 10

_locating = threading.Lock()


class Weights(NamedTuple):
    """A file of the model's weights."""

    path: Path
    sha256: str

    @property
    def identity(self) -> str:
        """A name that is the same for the same weights, wherever they lie."""
        return f"dinov2-small@{self.sha256[:12]}"


def locate_weights(backbone: str | Path) -> Weights | None:
    """The weights that the setting stands for, fetched if need be; None to do without.

    `auto` is decided once in a process, so all its results are made alike.
    """
    if backbone == "none":
        return None
    with _locating:
        if backbone == "auto":
            return _fetched_if_possible()
        return _fetched() if backbone == "dinov2" else _in_folder(Path(backbone).expanduser())


def backbone_identity(backbone: str | Path) -> str:
    """The identity of the weights that the setting stands for, or "none"."""
    weights = locate_weights(backbone)
    return weights.identity if weights else "none"


@cache
def _fetched_if_possible() -> Weights | None:
    try:
        return _fetched()
    except CacError as error:
        warnings.warn(
            f"Going on without the model, so outlines and matches are less accurate. {error}",
            stacklevel=1,
        )
        return None


@cache
def _fetched() -> Weights:
    from huggingface_hub.constants import HF_HUB_CACHE

    # The hub's documented layout. Its client, which would look here too, is slow to import.
    kept = Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)
    if (kept / FILE).is_file():
        return Weights(kept / FILE, _SHA256)
    import huggingface_hub as hub

    try:
        # The download retries for minutes, so first see whether the hub answers at all.
        address = hub.hf_hub_url(REPOSITORY, "config.json", revision=REVISION)
        hub.get_hf_file_metadata(address, token=False, timeout=_WAIT_SECONDS)
        print(f"Fetching {REPOSITORY} (88 MB), this once.", file=sys.stderr)
        path = hub.hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False)
    except Exception as error:  # the client's errors share no base, and vary by its version
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise CacError(
            f"{REPOSITORY} could not be fetched ({cause}). Run 'cac fetch' where there is a "
            "network, or set 'backbone' to a folder that holds it, or to 'none'."
        ) from None
    return Weights(Path(path), _SHA256)


def _in_folder(folder: Path) -> Weights:
    path = folder.absolute() / FILE
    if not path.is_file():
        raise CacError(
            f"'backbone' cannot be '{folder}': use auto, dinov2, none or a folder that holds "
            f"{FILE}, as 'cac fetch FOLDER' makes."
        )
    return Weights(path, _checksum(path, path.stat().st_mtime_ns))


@cache
def _checksum(path: Path, modified: int) -> str:
    return checksum(path)
