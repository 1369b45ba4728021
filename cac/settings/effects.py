"""Which options cannot affect a job, so that none is accepted and then silently ignored."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from cac.settings.config import Config
from cac.settings.match import MatchSettings
from cac.settings.models import RecogniseSettings
from cac.settings.segment import SegmentSettings
from cac.settings.shapes import DistanceSettings, SpecimenSettings

_CAGE = ("vertices", "cage_ratio", "smoothing")
_CAGELESS_ENERGIES = ("auto", "sam")
_NOT_ANIMATED = {"folder", "png", "jpg", "jpeg"}


@dataclass(frozen=True)
class Work:
    """What a job does, where its settings do not say."""

    saves: Collection[str] = ()
    """The formats in which morphs are saved. Numbered steps are a "folder"."""
    searches: bool = True
    """Whether any object is sought, as opposed to given by a mask."""
    uses_cages: bool = True
    matches: bool = True
    compares: bool = False
    summarises: bool = False
    """Whether clusters and modes are made of the shapes that are compared."""
    averages: bool = False
    recognises: bool = False

    @classmethod
    def of_run(cls, config: Config) -> "Work":
        """The work of `cac run`."""
        averages = config.average or "average" in (config.pairs, str(config.warp_to).casefold())
        saves = [*config.animation_formats, *["folder"] * config.writes_steps]
        return cls(
            saves=["png"] if config.pairs == "none" else saves,
            compares=config.compare,
            summarises=config.compare,
            averages=averages,
            recognises=bool(config.models),
        )


def _rules(config: Config, work: Work) -> Iterator[tuple[Iterable[str], object, str]]:
    """Some settings, whether they are idle, and why."""
    saves = set(work.saves)
    animates = bool(saves - _NOT_ANIMATED)
    counts_frames = animates or ("folder" in saves and not (config.steps or config.levels))
    timed = animates or (counts_frames and config.duration)
    flat = config.look == "silhouette"
    cage_method = config.method == "cage"

    searching = SegmentSettings.model_fields.keys() - {*_CAGE, "last_channel", "backbone"}
    yield searching, not work.searches, "no object has to be sought"
    yield _CAGE, not work.uses_cages and config.energy in _CAGELESS_ENERGIES, "no cage is used"
    yield RecogniseSettings.model_fields, not work.recognises, "it needs --models"
    matching = MatchSettings.model_fields.keys() - {"backbone", "rotation"}
    yield ["rotation"], not (work.matches or work.summarises), "nothing is matched"
    yield (*matching, "method"), not work.matches, "nothing is matched"
    yield ["backbone"], not (work.searches or work.matches), "nothing is sought or matched"
    yield ["align_interiors"], cage_method or not work.matches, "the cage moves every pixel"
    yield ["artwork"], cage_method, "the cage moves every pixel"
    mixing = ["keep_contrast", "surfaces"]
    yield mixing, cage_method or flat or not saves, "it is for the mesh's mixes"
    yield ["weights"], not work.averages, "it needs --average"

    scrambles = set(config.controls) - {"symmetrised"}
    yield ["scramble_levels", "scramble_seed"], not scrambles, "it needs a scrambled control"
    yield ["blend_steps"], not config.blend_corners, "it needs --blend-corners"
    yield ["reel"], not animates or config.pairs == "average", "there is no chain of animations"
    yield ["silhouette_colour"], not flat, "it needs --look silhouette"
    yield ["object_luminance", "object_contrast"], flat, "silhouettes are flat"

    yield ["hold", "there_and_back"], not animates, "no animation is saved"
    yield ["fps"], not timed, "no animation is saved"
    yield ["frames", "duration", "easing"], not counts_frames, "only chosen levels are saved"
    yield ["frames"], config.duration, "'duration' overrides it"
    yield ["steps"], config.levels, "'levels' overrides it"
    yield ["quality"], saves <= {"folder", "png", "apng", "gif"}, "these formats have one quality"
    yield ["flatten_onto"], not saves & {"mp4", "jpg", "jpeg"}, "it is for MP4 and JPEG"
    yield ["spacing"], not (animates or "folder" in saves), "a still has one level"
    if animates and "folder" not in saves:
        within = all(0 <= level <= 1 for level in config.levels)
        yield ["levels"], within, "an animation shows every level. Save into a folder"
        several = len(config.appearance_levels) > 1
        yield ["appearance_levels"], several, "an animation keeps only one. Save into a folder"

    comparing = SpecimenSettings.model_fields.keys() - MatchSettings.model_fields.keys()
    yield comparing, not work.compares, "it is for --compare"
    summary = comparing - DistanceSettings.model_fields.keys()
    yield summary, not work.summarises, "a query makes no clusters or modes"


def idle_note(option: str, reason: str) -> str:
    """What to say of an option, named as its setting is, that cannot affect the job."""
    return f"--{option.replace('_', '-')} has no effect here: {reason}."


def idle_options(typed: Iterable[str], config: Config, work: Work) -> list[str]:
    """A note on each of the `typed` settings that cannot affect this work."""
    reasons: dict[str, str] = {}
    for names, idle, reason in _rules(config, work):
        if idle:
            reasons = dict.fromkeys(names, reason) | reasons
    return [idle_note(name, reasons[name]) for name in typed if name in reasons]
