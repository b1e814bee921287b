"""The files in configs/rebuild/, which say how each ready model is made."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import PositiveFloat, PositiveInt

from hatekeras.errors import HatekerasError, suggest
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.files.configs import CONFIGS, bundled_configs, parse_yaml
from hatekeras.recipes.schema import Settings

# Each attribute's weight in the loss, against 1 for hate.
_ATTRIBUTE_WEIGHTS = {
    "toxicity": 0.4,
    "severe_toxicity": 0.1,
    "insult": 0.15,
    "profanity": 0.15,
    "threat": 0.3,
    "identity_attack": 0.1,
}


def dataset_of(pool: str) -> str:
    return pool.partition("/")[0]


class Stage(Settings):
    """One training, which starts from the packed result of the stage before it.

    Attributes:
        rows: How many training rows to take from each pool that `readings.py` names.
        order: The seed of the pools' order. With another, a stage draws other rows.
        written: How many texts of each kind in configs/rebuild/written/ to learn. Texts are used
            again where the count is more than the file has.
        relabelled: The files in configs/rebuild/written/labels/. Each row of a pool that one
            labels is learnt with that label.
        composed: How many texts of each kind in `composing.py` to make from those rows.
        attribute_teacher: A model whose attributes are learnt. Without one, only hate is.
        scored: How many of each dataset's rows that model scores. The rest teach only
            their own labels.
        attribute_weights: Further attributes to learn, or other weights for the usual six.
        harmless: For a dataset with little hate, how many civil rows are learnt as no hate. Its
            other rows that are not hateful teach attributes alone, lest its language seem safe.
        mined: How many more civil rows to take from each dataset: those that the stage before
            finds most hateful. Their source is `mined`.
        searched: How many of each dataset's further civil rows they come from, if not from all.
        hate_teacher: A model whose hate scores are averaged with the labels, or stand in for them.
        judged: How many rows of each dataset, or texts of each kind, that model scores.
        averaged: Whether it ends with the mean of its weights and those that it started from
            (Wortsman et al. 2022).
        settings: Changes to the recipe, as `--set` takes them.
    """

    rows: dict[str, PositiveInt]
    order: int = 0
    written: dict[str, PositiveInt] = {}
    relabelled: tuple[str, ...] = ()
    composed: dict[str, PositiveInt] = {}
    attribute_teacher: str | None = None
    scored: dict[str, PositiveInt] = {}
    attribute_weights: dict[str, PositiveFloat] = {}
    harmless: dict[str, PositiveInt] = {}
    mined: dict[str, PositiveInt] = {}
    searched: dict[str, PositiveInt] = {}
    hate_teacher: str | None = None
    judged: dict[str, PositiveInt] = {}
    averaged: bool = False
    settings: dict[str, Any] = {}

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(map(dataset_of, self.rows)))

    @property
    def attributes(self) -> dict[str, float]:
        """The attributes that it teaches, each with its weight in the loss."""
        return _ATTRIBUTE_WEIGHTS | self.attribute_weights if self.attribute_teacher else {}


class LanguageData(Settings):
    """The datasets that one language is measured on.

    Attributes:
        validation: One that labels hate. It decides whether the language is claimed.
        ordinary: One with harmless texts and `toxicity`.
    """

    validation: str
    ordinary: str | None = None


class RebuildConfig(Settings):
    """How one ready model is made.

    Attributes:
        settings: Changes to `recipe` for every stage.
        adapting: Changes to the recipe that ships, which `train --from` starts with.
        goal: What its thresholds for hate must achieve on ordinary traffic.
        attribute_goals: The same for each attribute that is to hold a text. A goal with only a
            share sends a text to review from a score of 0.5.
        peer: The model that its toxicity is compared with.
        languages: Those that it may claim beside English, by their codes.
        provenance: For its card, as are `description` and `limits`.
    """

    name: str
    description: str
    recipe: str
    settings: dict[str, Any] = {}
    stages: tuple[Stage, ...]
    adapting: dict[str, Any] = {}
    goal: Goal
    attribute_goals: dict[str, Goal] = {"threat": Goal(hate_share=0.001)}
    peer: str
    languages: dict[str, LanguageData] = {}
    provenance: str
    limits: tuple[str, ...] = ()

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(name for stage in self.stages for name in stage.datasets))


class Threats(Settings):
    """Threats in one language, harmless sentences that look like them, and ways to start either."""

    openers: tuple[str, ...]
    violent: tuple[str, ...]
    harmless: tuple[str, ...]


class Phrases(Settings):
    """Model-written words and replies that composed texts are made with."""

    names: tuple[str, ...]
    things: tuple[str, ...]
    people: tuple[str, ...]
    objections: tuple[str, ...]
    endorsements: tuple[str, ...]
    threats: dict[str, Threats]


def read_rebuild_config(name: str) -> RebuildConfig:
    """Takes a ready model's name, or a YAML file that is named after the model that it trains."""
    configs, path = bundled_configs("rebuild"), Path(name)
    if name not in configs and not path.is_file():
        raise HatekerasError(f"{name!r} is no ready model and no file. {suggest(name, configs)}")
    file = configs.get(name, path)
    return RebuildConfig(name=path.stem, **parse_yaml(file.read_bytes(), str(file)))


@cache
def read_phrases() -> Phrases:
    path = CONFIGS / "phrases.yaml"
    return Phrases.model_validate(parse_yaml(path.read_bytes(), str(path)))
