"""Outlining a new photo as soon as it is known to hold one object.

A folder's names depend on how many objects each photo has, so each would else be read twice.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from cac.errors import CacError
from cac.imaging.holding import holding
from cac.io.specimen_cache import Outlined
from cac.project.config import folder_config
from cac.project.objects import holds_several, is_counted
from cac.project.seeds import SeedFiles
from cac.project.specimens import Photo, Specimens
from cac.threads import parallel_map


def outlined_ahead(
    folder: Path,
    settings: dict[str, Any],
    check: Callable[[Specimens], object],
    progress: Callable[[int, int], object],
) -> dict[str, Outlined | None]:
    """What `Specimens.ahead` takes. `check` comes before the work, if there is any.

    Errors only end it: the comparison itself meets and reports them.
    """
    ahead: dict[str, Outlined | None] = {}
    done = count(1)

    def look(photo: Photo) -> None:
        with suppress(CacError, OSError), holding(image := photo.project.image(photo.stem)):
            if not holds_several(photo.path, image, config):
                ahead[photo.key] = photo.outlined()[0]
        progress(next(done), len(new))

    with suppress(CacError, OSError):
        config = folder_config(folder, settings)
        config = config.model_copy(update={"objects": config.given().get("objects", "plain")})
        if config.objects != "one":
            whole = Specimens.of_folder(folder, **settings | {"objects": "one"})
            unseeded = (p for p in whole.photos if p.project.folder.seeds[p.stem] == SeedFiles())
            if new := [photo for photo in unseeded if not is_counted(photo.path, config)]:
                whole.review()
                check(whole)
                parallel_map(look, new)
                for project in {photo.project for photo in new}:
                    project.forget()
    return ahead
