"""An experiment, as configs/experiments/ describes it.

A file gives the paper's own protocol. Its section `cpu` changes that, and `smoke` changes `cpu`.
"""

from typing import Any, Literal, get_args

from hatekeras.files.configs import bundled_configs, parse_yaml
from hatekeras.recipes.loading import merged
from hatekeras.recipes.schema import Protocol, Settings
from hatekeras.runs.manifests import Ensemble

Paper = Literal["zhou", "mnassri", "mitre"]
Scale = Literal["paper", "cpu", "smoke"]
# `main` is the figure that a dataset's systems are chosen by.
Figure = Literal["main", "accuracy", "macro_f1", "macro_precision", "hateful_f1"]
# In a table, this stands for the system that validation chose.
SELECTED = "selected"


class Part(Settings):
    """Something pre-trained. With no `command`, it needs a corpus that only the user can have."""

    title: str
    command: str | None = None
    minutes: float = 0


class Training(Settings):
    """`pace` is the minutes that 1,000 training rows take on 2 cores, over all epochs and folds."""

    paper: bool = True
    set: dict[str, Any] = {}
    pace: float = 0


class System(Settings):
    """A row of the tables.

    Attributes:
        departure: How it differs from the paper's, beyond what its settings show.
        against: The model that its gain is measured over. An ensemble's is its best member.
    """

    title: str
    departure: str = ""
    against: str | None = None


class Model(System, Training):
    recipe: str


class Fusion(System):
    """With no `members`, it has every model of its dataset."""

    how: Ensemble
    members: tuple[str, ...] = ()
    ablate: bool = False


class Dataset(Settings):
    """One dataset's share of an experiment.

    Attributes:
        main: The figure that validation chooses a system by.
        to_beat: The paper's best value of it.
        to_beat_on_dev: Replaces that where dev plays the test role, if the paper gives both.
        set: Settings for all of its models.
        paces: Of models that are slower or faster on it.
        words: Fill the `{name}` of settings and of parts.
        trained_on: A dataset of the same texts with finer classes, whose runs serve this one too.
        only: The models that this scale trains, if not all.
    """

    title: str
    main: Literal["accuracy", "macro_f1"] = "macro_f1"
    to_beat: float
    to_beat_on_dev: float | None = None
    set: dict[str, Any] = {}
    paces: dict[str, float] = {}
    words: dict[str, str] = {}
    trained_on: str | None = None
    only: tuple[str, ...] | None = None
    ensembles: dict[str, Fusion] = {}


class Table(Settings):
    """`rows` has, by dataset and by system, the paper's value of each of `figures`."""

    title: str
    kind: Literal[
        "figures", "diversity", "confusion", "sources", "costs", "features", "members", "ablation"
    ] = "figures"
    note: str = ""
    published_as: str = "Paper"
    figures: tuple[Figure, ...] = ("main",)
    rows: dict[str, dict[str, tuple[float | None, ...]]]


class Experiment(Settings):
    """`every` is applied to all models, over their own settings."""

    name: Paper
    scale: Scale
    title: str
    note: str = ""
    protocol: Protocol = "standard"
    parts: dict[str, Part] = {}
    models: dict[str, Model]
    every: Training = Training()
    datasets: dict[str, Dataset]
    tables: tuple[Table, ...]

    def models_of(self, dataset: str) -> list[str]:
        """Lists the models that a dataset's tables show, or that its ensembles have."""
        shown = {key for table in self.tables for key in table.rows.get(dataset, ())}
        shown.update(*(each.members for each in self.datasets[dataset].ensembles.values()))
        return [key for key in self.models if key in shown]

    def system(self, dataset: str, key: str) -> System:
        return self.datasets[dataset].ensembles.get(key) or self.models[key]


def load_experiment(name: Paper, scale: Scale) -> Experiment:
    tree = parse_yaml(bundled_configs("experiments")[name].read_bytes(), name)
    scales = get_args(Scale)
    changes = [tree.pop(each) for each in scales[1:]]
    for change in changes[: scales.index(scale)]:
        tree = merged(tree, change)
    return Experiment.model_validate(tree | {"name": name, "scale": scale})
