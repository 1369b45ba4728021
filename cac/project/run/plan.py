"""Which jobs a folder and its settings call for, and the `params` of each.

Those hold all that a job's result depends on, and Snakemake tells from them what is out of date.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from cac.backbone.weights import backbone_identity
from cac.errors import CacError
from cac.lazy import once
from cac.morphing.canvas import canvas_size
from cac.outputs.reel import is_reel_clip
from cac.project.folder import Folder
from cac.project.listing import entry, file_stem
from cac.project.pairs import AVERAGE, Pair, is_chain, pair_stems
from cac.project.run.ledger import SET_ASIDE, STATE, Job, Ledger
from cac.project.run.stored import OrderRecord
from cac.project.sources import code_version, digest, folder_identity
from cac.project.specimen_table import tables_in
from cac.settings.base import Settings
from cac.settings.config import STAGE_GROUPS
from cac.settings.match import MatchSettings
from cac.settings.models import RecogniseSettings
from cac.settings.morph import MorphSettings
from cac.settings.output import OutputSettings
from cac.settings.segment import SegmentSettings
from cac.settings.shapes import SpecimenSettings
from cac.settings.stimuli import ControlSettings, StimulusSettings
from cac.threads import parallel_map

Params = dict[str, Any]

DEMO = "demo"
"""Where in the output folder the demo's images go, when a config names no images."""
PAIR_RULES = ("correspond", "interpolate", "render", "clip")
RULES = (
    *("segment", "order", "equalise", "average", "average_picture", "warp", "compare"),
    *("stills", "blends", *PAIR_RULES, "reel", "report"),
)
_WITHOUT_BACKBONE = ("order", "average_picture", "render", "clip", "reel", "report")
_RESULT_FOLDERS = (
    *("segments", "pairs", "morphs", "warps", AVERAGE, "compare", "stimuli", "controls", "blends"),
    *("logs", SET_ASIDE),
)
_INPUT_FOLDERS = ("masks", "scribbles", "edits")
PATH_SETTINGS = ("pairs", "models", "backbone", "table")  # params hold their contents instead


class Plan:
    """A folder, an output folder, and the jobs between them.

    Making a plan writes nothing and decodes no image.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder, self.config = folder, folder.config
        self.output = Path(self.config.output).absolute()
        self.ledger = Ledger(self.output)
        self.failures: dict[str, str] = {}
        """Why jobs failed, by their ids. The plan does without them and all that needs them."""
        self._params: dict[Job, Params] = {}
        self._order_written = 0
        self._check_folders()
        if self.config.models and not Path(self.config.models).is_file():
            raise CacError(f"{self.config.models}: no such file. Make it with 'cac models fit'.")
        self._listed_pairs = folder.pairs_among(folder.names)
        _ = folder.has_average  # refuses bad weights and names before any work
        folder.sources.recall(self.output / STATE / "sources.json")
        sizes = parallel_map(folder.sources.size, folder.images.values())
        self._sizes = dict(zip(folder.names, sizes, strict=True))
        self.largest_image = max(
            (width * height for width, height in filter(None, sizes)), default=1
        )
        """Its pixels."""
        self.notes = folder.review() + self._misplaced_inputs()
        self._check_relation()

    @once
    def groups(self) -> list[str]:
        """The subfolders that are compared, where the folder has no images of its own."""
        if self.folder.names or not self.config.compare:
            return []
        from cac.project.specimens import group_folders

        return [path.name for path in group_folders(self.folder.path)]

    def _check_folders(self) -> None:
        folder, output = self.folder, self.output.resolve()
        fewest = 0 if folder.recipes or self.groups else 1 if self.config.pairs == "none" else 2
        if len(folder.names) < fewest:
            found = "".join(f"only one image, {path.name}" for path in folder.images.values())
            raise CacError(
                f"{folder.path}: holds {found or 'no images'}. A morph needs at least two, "
                "directly in the folder."
            )
        for source in (folder.path / name for name in ("", *_INPUT_FOLDERS)):
            written = ((output / name).resolve() for name in _RESULT_FOLDERS)
            if source.resolve() == output or any(map(source.resolve().is_relative_to, written)):
                raise CacError(
                    f"{self.output}: holds inputs where results go, so results would be read as "
                    f"inputs. Choose another output folder, such as {folder.path / 'results'}."
                )

    def _misplaced_inputs(self) -> list[str]:
        tables = "seeds.csv", "pairs.csv", "blends.csv", "landmarks.csv"
        names = (*tables, *_INPUT_FOLDERS) if self.output.is_dir() else ()
        return [
            f"{path} is not read, as it is among the results. Move it to {self.folder.path}."
            for path in filter(None, (entry(self.output, name) for name in names))
            if str(path) != self.config.pairs
        ]

    def _check_relation(self) -> None:
        folder, recalled = self.folder, self.folder.sources.recalled
        own = (folder.path, self.output / DEMO)
        known = {"", *map(folder_identity, own), *(str(path.resolve()) for path in own)}
        photos = set(map(folder.checksum, folder.images.values()))
        only_moved = bool(recalled.sizes) and photos >= recalled.sizes.keys()
        self.follows_other_folder = recalled.folder not in known and not only_moved
        """Whether the results that are there came from another folder, with some of its photos."""
        unrelated = self.follows_other_folder and photos.isdisjoint(recalled.checksums.values())
        if unrelated and self.ledger.job_ids():
            raise CacError(
                f"{self.output}: holds the results of another folder, with none of these photos. "
                "Choose another output folder, or move that one."
            )

    def recall_failures(self) -> None:
        """Do without the jobs that have failed since the run began."""
        self.failures, self._params = self.ledger.failures(), {}
        self.ledger.forget()
        self._forget("_outlines", "_by_stem")
        self.recall_order()

    def forget_mended_failures(self) -> None:
        """Count again on the failed jobs whose photos, seeds or settings have changed since."""
        for job in self.all_jobs(spoilt=True):
            if job.id in self.failures and not self.ledger.was_tried(job, self.basis(job)):
                del self.failures[job.id]
                self._forget("_outlines", "_by_stem")
                self._params = {}

    def recall_order(self) -> None:
        """Work the pairs out again if `order` has run since they were last worked out."""
        path = self.output / "order.json"
        written = path.stat().st_mtime_ns if path.exists() else 0
        if written != self._order_written:
            self._order_written = written
            self._forget("pairs", "_pair_stems", "_by_stem")

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    def usable_names(self) -> list[str]:
        """The images that have not failed."""
        return [job.names[0] for job in self.jobs("segment")]

    @once
    def pairs(self) -> list[Pair]:
        """The pairs to morph. With `pairs: similar`, ask only once `order` has run."""
        if self.config.pairs != "similar":
            return self._listed_pairs
        with suppress(CacError):
            ordered = OrderRecord.load(self.output / "order.json").names
            return self.folder.pairs_among([name for name in ordered if name in self.folder.images])
        return []

    @once
    def _pair_stems(self) -> dict[Pair, str]:
        return pair_stems(self.pairs)

    @once
    def reel_formats(self) -> tuple[str, ...]:
        """The formats of the reel: none unless the pairs form a chain."""
        wanted = self.config.reel and is_chain(self._listed_pairs)
        return self.config.animation_formats if wanted else ()

    def _canvas(self, names: Iterable[str]) -> tuple[int, int] | None:
        sizes = [size for name in names if (size := self._sizes.get(name))]
        return canvas_size(sizes, self.config.size) if sizes else None

    @once
    def reel_size(self) -> tuple[int, int] | None:
        """The reel's canvas, or None where equalising already gives every morph the same."""
        names = {name for pair in self._listed_pairs for name in pair}
        return None if self.config.moves_objects else self._canvas(names)

    def needs_clip(self, pair: Pair) -> bool:
        """Whether the pair's own MP4 cannot serve as its part of `reel.mp4`."""
        if "mp4" not in self.reel_formats:
            return False
        fits = self.reel_size is None or self._canvas(pair) == self.reel_size
        return not (fits and is_reel_clip(self.config))

    def clip_path(self, pair: Pair) -> str:
        """The pair's part of `reel.mp4`, relative to the output folder."""
        folder = f"{STATE}/clips" if self.needs_clip(pair) else "morphs"
        return f"{folder}/{self._pair_stems[pair]}.mp4"

    def image_job(self, rule: str, name: str) -> Job:
        """The rule's job for one image."""
        return Job(rule, file_stem(name), (name,))

    def pair_job(self, rule: str, pair: tuple[str, ...]) -> Job:
        """The rule's job for one of the pairs."""
        return Job(rule, self._pair_stems[pair[0], pair[1]], pair)

    def _called_for(self, rule: str) -> list[Job]:
        config, folder = self.config, self.folder
        if rule == "segment" or (rule == "stills" and (config.changes_images or config.controls)):
            return [self.image_job(rule, name) for name in folder.names]
        if rule == "warp":
            target = folder.warp_target
            return [Job(rule, file_stem(name), (name, target)) for name in folder.names if target]
        if rule in PAIR_RULES:
            pairs = (pair for pair in self._pair_stems if rule != "clip" or self.needs_clip(pair))
            return [self.pair_job(rule, pair) for pair in pairs]
        if rule == "average_picture":
            return [Job(rule, names=(AVERAGE, AVERAGE))] * folder.has_average
        wanted = {
            "order": config.pairs == "similar",
            "equalise": config.changes_images and bool(folder.names),
            "stills": False,
            "blends": bool(folder.recipes),
            "average": folder.has_average,
            "compare": config.compare,
            "reel": rule == "reel" and bool(self.reel_formats and self.reel_pairs()),
            "report": True,
        }
        return [Job(rule)] * wanted[rule]

    def jobs(self, rule: str, *, spoilt: bool = False) -> list[Job]:
        """The jobs of one rule; with `spoilt`, also those that a failure rules out."""
        return [job for job in self._called_for(rule) if spoilt or not self.is_spoilt(job)]

    def all_jobs(self, *, spoilt: bool = False) -> list[Job]:
        """The jobs of a whole run."""
        return [job for rule in RULES for job in self.jobs(rule, spoilt=spoilt)]

    def reel_pairs(self) -> list[Pair]:
        """The pairs of the reel, which cuts over those that failed."""
        return [pair for pair in self.pairs if not self.is_spoilt(self.pair_job("clip", pair))]

    @once
    def _by_stem(self) -> dict[str, dict[str, Job]]:
        return {}

    def job(self, rule: str, stem: str = "") -> Job:
        """The job that a rule's wildcard stands for."""
        if rule not in self._by_stem:
            self._by_stem[rule] = {job.stem: job for job in self._called_for(rule)}
        if job := self._by_stem[rule].get(stem):
            return job
        if rule == "compare":  # it can be asked for as a target
            return Job(rule)
        raise CacError(
            f"The images and settings do not call for {rule} {stem}".strip()
            + ". Check the name, and the settings 'pairs', 'reel', 'average' and 'warp_to'."
        )

    def source_of(self, name: str) -> Job:
        """The job that makes the object of this name."""
        return self.image_job("segment", name) if name in self.folder.images else Job(AVERAGE)

    def _sources(self, job: Job) -> list[Job]:
        """The jobs whose objects this one draws on. A subfolder's average has none."""
        names = self.folder.ingredients if job.rule == "blends" else job.names
        return [self.source_of(name) for name in names if not name.endswith("/")]

    def makers(self, job: Job) -> list[Job]:
        """The jobs that make this one's objects, as it shows them."""
        return self._sources(job) + self.jobs("equalise")

    def _subfolder(self, name: str) -> str:
        files = Folder(self.folder.path / name).input_files()
        inner = (self.folder.path / name).glob("config.y*ml")
        return digest([(path.name, self.folder.checksum(path)) for path in (*files, *inner)])

    def is_spoilt(self, job: Job) -> bool:
        """Whether the job has failed, or cannot be done as an earlier one has."""
        if not self.failures:
            return False
        earlier = PAIR_RULES[: PAIR_RULES.index(job.rule)] if job.rule in PAIR_RULES else ()
        needed = [job, *self._sources(job), *(Job(r, job.stem) for r in earlier)]
        return any(need.id in self.failures for need in needed)

    def is_made(self, job: Job) -> bool:
        """Whether the job's files are there, as its present params made them."""
        return self.ledger.receipt(job).basis == self.basis(job) and self.ledger.is_intact(job)

    def backbone(self, job: Job) -> str:
        """The model that the job works with. While none is in reach, results made with it stand."""
        if job.rule in _WITHOUT_BACKBONE:
            return "none"
        identity = backbone_identity(self.config.backbone)
        out_of_reach = identity == "none" and self.config.backbone == "auto"
        return self.ledger.receipt(job).backbone if out_of_reach else identity

    def params(self, job: Job) -> Params:
        """The job's settings, and hashes of the contents and the code that it works from."""
        if job not in self._params:
            groups, contents = self._ingredients(job)
            settings = self.config.values(*groups)
            settings = {name: settings[name] for name in settings if name not in PATH_SETTINGS}
            made_with = {"cac": code_version(), "backbone": self.backbone(job)}
            self._params[job] = settings | contents | made_with
        return self._params[job]

    def basis(self, job: Job) -> str:
        """A hash of the job's params."""
        return digest(self.params(job))

    @once
    def _outlines(self) -> str:
        return digest([(job.names, self.basis(job)) for job in self.jobs("segment")])

    def _ingredients(self, job: Job) -> tuple[tuple[type[Settings], ...], Params]:
        config, folder = self.config, self.folder
        drawing = MatchSettings, MorphSettings
        match job.rule:
            case "segment":
                recognising = [RecogniseSettings] * bool(config.models)
                return (SegmentSettings, *recognising), folder.outline_inputs(job.names[0])
            case "order":
                return (), {"outlines": self._outlines}
            case "equalise":
                groups = StimulusSettings, MatchSettings
                return groups, {"outlines": self._outlines, "size": config.size}
            case "average":
                return drawing, {"outlines": self._outlines, "weights": config.weights}
            case "compare":
                tables = [(p.name, folder.checksum(p)) for p in tables_in(folder.path, config)]
                if self.groups:  # this job outlines their images itself
                    inner = [f"{name}/{self._subfolder(name)}" for name in self.groups]
                    contents = digest(inner, tables, config.given().get("objects"))
                    stages = SegmentSettings, RecogniseSettings, SpecimenSettings
                    return stages, {"groups": contents, "size": config.size}
                return (SpecimenSettings,), {"outlines": self._outlines, "tables": digest(tables)}
            case "correspond" | "warp" | "average_picture":
                makers = self.makers(job)
                objects = {
                    "objects": list(map(self.basis, makers)),
                    "edit": folder.edit_digest(*job.names),
                }
                return (MatchSettings,) if job.rule == "correspond" else drawing, objects
            case "stills":
                makers = self.makers(job)
                shown = {"objects": list(map(self.basis, makers)), "onto": config.flatten_onto}
                return (*drawing, ControlSettings), shown
            case "blends":
                makers = self.makers(job)
                inner = [self._subfolder(name) for name in folder.ingredients if name.endswith("/")]
                blended = digest(folder.recipes, list(map(self.basis, makers)), inner)
                return (SegmentSettings, StimulusSettings, *drawing), {"blends": blended}
            case "interpolate":
                match = self.basis(job._replace(rule="correspond"))
                levels = folder.saving(job.names).frame_count
                return (MorphSettings,), {"match": match, "levels": levels}
            case "render" | "clip":
                warp = self.basis(job._replace(rule="interpolate"))
                canvas = {"canvas": self.reel_size} if job.rule == "clip" else {}
                return (OutputSettings,), {"warp": warp} | canvas | folder.timings.get(
                    job.names, {}
                )
            case "reel":
                morphs = [self.basis(self.pair_job("render", pair)) for pair in self.reel_pairs()]
                return (), {"morphs": digest(morphs), "canvas": self.reel_size}
        results = [(j.id, self.basis(j)) for j in self.all_jobs() if j.rule != "report"]
        inputs = [(path.name, folder.checksum(path)) for path in folder.input_files()]
        named = [Path(str(getattr(config, name))).name for name in PATH_SETTINGS]
        notes = [note.replace(str(folder.path), "") for note in folder.review()]
        return STAGE_GROUPS, {"results": digest(results, inputs, named, notes, self.failures)}
