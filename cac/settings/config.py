"""`config.yaml`: every group of settings in one flat mapping."""

from cac.settings.base import Settings
from cac.settings.match import MatchSettings
from cac.settings.models import ModelSettings
from cac.settings.morph import MorphSettings
from cac.settings.output import OutputSettings
from cac.settings.run import FolderSettings, RunSettings
from cac.settings.segment import SegmentSettings
from cac.settings.shapes import SpecimenSettings
from cac.settings.stimuli import BlendSettings, ControlSettings, StimulusSettings


class Config(
    ModelSettings,
    SpecimenSettings,
    ControlSettings,
    BlendSettings,
    StimulusSettings,
    OutputSettings,
    MorphSettings,
    MatchSettings,
    SegmentSettings,
    RunSettings,
    FolderSettings,
):
    """The settings of a run"""


# In the order of the stages. pydantic lists the fields of the last base first.
GROUPS: tuple[type[Settings], ...] = Config.__bases__[::-1]
STAGE_GROUPS = tuple(group for group in GROUPS if group is not FolderSettings)
