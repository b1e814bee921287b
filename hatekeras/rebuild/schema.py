"""The schema of the files in configs/rebuild/, which say how each ready model is trained."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import PositiveFloat, PositiveInt

from hatekeras.data.entries import suite_names
from hatekeras.errors import HatekerasError, suggest
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.files.configs import CONFIGS, bundled_configs, parse_yaml
from hatekeras.recipes.schema import Settings

# These are the attributes' weights in the loss, in which hate has a weight of 1.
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


def suite_of(language: str) -> str | None:
    """Returns the name of a language's HateCheck suite, if it has one."""
    name = "hatecheck" if language == "en" else f"hatecheck-{language}"
    return name if name in suite_names() else None


class Stage(Settings):
    """One training stage, which starts from the weights of the stage before it.

    Attributes:
        rows: How many training rows to take from each pool that `pools.POOLS` names.
        order: The seed for shuffling the pools. A stage with another seed takes different rows.
        written: How many model-written texts of each kind in configs/rebuild/written/ to train on.
            Texts are repeated if the file has fewer. `es/threats` is a kind in Spanish, and
            `*/threats` takes that many from each language that is not named so.
        relabelled: Names of files in configs/rebuild/written/labels/. A pool's row that one of them
            lists is trained on with that file's label.
        composed: How many texts of each kind in `composing.py` to make from those rows.
        attribute_teacher: The model whose attribute scores are distilled. Without one, the stage
            trains only the hate output.
        scored: How many of each dataset's rows `attribute_teacher` scores. The other rows have only
            their own labels.
        attribute_weights: Loss weights that add to, or replace, those in `_ATTRIBUTE_WEIGHTS`.
        harmless: For a dataset with little hate, how many civil rows keep their "not hateful"
            label. Its other negatives train only the attributes, so that the model does not learn
            that the dataset's language is always harmless.
        mined: How many hard negatives to add from each dataset: the unused civil rows that the
            previous stage scores highest for hate. Their source is `mined`.
        searched: How many unused civil rows of each dataset to search for those. By default, all.
        hate_teacher: A model whose hate score is averaged with a row's label, or used if it has
            none.
        judged: How many rows of each dataset, or texts of each kind, `hate_teacher` scores.
        averaged: Whether the stage's final weights are averaged with its initial ones, as in model
            soups (Wortsman et al. 2022).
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
        """The attributes that this stage trains, each with its weight in the loss."""
        return _ATTRIBUTE_WEIGHTS | self.attribute_weights if self.attribute_teacher else {}


class RebuildConfig(Settings):
    """How one ready model is made.

    Attributes:
        settings: Changes to `recipe` for every stage.
        adapting: Changes to the recipe that is saved with the model, and that `train --from` uses.
        goal: What its thresholds for hate must achieve on ordinary traffic.
        attribute_goals: The goal for each attribute that can hold a comment. If a goal has only
            `hate_share`, a score of 0.5 or more sends a comment to review.
        early_exits: Whether to fit early exits. The card's figures are then measured with them.
        exits_lose_one_in: The exits may lose one in this many of the high scores of the texts that
            they are fitted on. Padded attacks make those far harder than a real dataset.
        peer: The model that this one's toxicity ROC-AUC is compared with.
        languages: The languages besides English that the model may claim, each with the datasets
            of real comments that it is measured on. `jigsaw-multilingual/es` is the part of that
            dataset whose ids start with `es-`.
        sampled: The most held-out rows to score of a dataset, or of each such part of it. A slow
            model needs this to be measured in good time.
        provenance: Text for the model card, as `description` and `limits` are too.
    """

    name: str
    description: str
    recipe: str
    settings: dict[str, Any] = {}
    stages: tuple[Stage, ...]
    adapting: dict[str, Any] = {}
    goal: Goal
    attribute_goals: dict[str, Goal] = {"threat": Goal(hate_share=0.001)}
    early_exits: bool = False
    exits_lose_one_in: PositiveInt = 150
    peer: str
    languages: dict[str, tuple[str, ...]] = {}
    sampled: dict[str, PositiveInt] = {}
    provenance: str
    limits: tuple[str, ...] = ()

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(name for stage in self.stages for name in stage.datasets))

    @property
    def language_datasets(self) -> list[str]:
        """The datasets of real comments that the other languages are measured on."""
        names = (name for own in self.languages.values() for name in own)
        return list(dict.fromkeys(map(dataset_of, names)))


class Threats(Settings):
    """Threats in one language, harmless sentences that resemble them, and openings for both."""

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
    """Reads a ready model's config by its name, or a YAML file, whose stem then names the model."""
    configs, path = bundled_configs("rebuild"), Path(name)
    if name not in configs and not path.is_file():
        raise HatekerasError(f"{name!r} is no ready model and no file. {suggest(name, configs)}")
    file = configs.get(name, path)
    return RebuildConfig(name=path.stem, **parse_yaml(file.read_bytes(), str(file)))


@cache
def read_phrases() -> Phrases:
    path = CONFIGS / "phrases.yaml"
    return Phrases.model_validate(parse_yaml(path.read_bytes(), str(path)))
