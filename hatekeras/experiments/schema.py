"""The schema of the experiment files in configs/experiments/.

A file gives the paper's own settings. Its `cpu` section overrides them for a smaller run, and its
`smoke` section overrides `cpu` for a quick check.
"""

from typing import Any, Literal, get_args

from hatekeras.files.configs import bundled_configs, parse_yaml
from hatekeras.recipes.loading import merged
from hatekeras.recipes.schema import Protocol, Settings
from hatekeras.runs.manifests import Ensemble

Paper = Literal["zhou", "mnassri", "mitre"]
Scale = Literal["paper", "cpu", "smoke"]
# A `Figure` names a metric in a table. `main` stands for the dataset's main metric, by which its
# best system is chosen.
Figure = Literal["main", "accuracy", "macro_f1", "macro_precision", "hateful_f1"]
# In a table, this key stands for the system that is best on validation.
SELECTED = "selected"


class Part(Settings):
    """A pretrained component, such as word vectors, that a model needs.

    `command` has the arguments of `hatekeras pretrain` that make it. Without one, the user must
    make it from their own corpus.
    """

    title: str
    command: str | None = None
    minutes: float = 0


class Training(Settings):
    """How an experiment trains a model.

    `paper` and `set` are passed to `hatekeras train` as `--paper` and `--set`. `pace` is an
    estimate of the minutes that 1,000 rows take on 2 cores, for all epochs and folds.
    """

    paper: bool = True
    set: dict[str, Any] = {}
    pace: float = 0


class System(Settings):
    """A model or an ensemble, which is one row of the tables.

    Attributes:
        departure: A footnote on how it differs from the paper's system, beyond its settings.
        against: The model that its gain is measured over. An ensemble uses its best member.
    """

    title: str
    departure: str = ""
    against: str | None = None


class Model(System, Training):
    """A model that is trained from a `recipe`, or fine-tuned from the trained model `start`.

    Attributes:
        is_pooled: Whether it is a default member, for ensembles that do not list their own.
    """

    recipe: str | None = None
    start: str | None = None
    is_pooled: bool = True


class Fusion(System):
    """An ensemble. If `members` is empty, it combines the dataset's models with `is_pooled`."""

    how: Ensemble
    members: tuple[str, ...] = ()
    ablate: bool = False


class Dataset(Settings):
    """The settings of one dataset in an experiment.

    Attributes:
        main: The metric by which the best system is selected on validation.
        to_beat: The paper's best value of that metric.
        to_beat_on_dev: Replaces `to_beat` when dev is the test split, if the paper reports both.
        set: Settings for all of its models, unless a model has its own.
        paces: Time estimates by model, which replace the models' own `pace` on this dataset.
        words: The values of the `{name}` placeholders in settings and parts.
        trained_on: A dataset of the same texts with finer classes, whose runs are reused here.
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
    """A table of results, which shows the metrics in `figures`.

    `rows[dataset][system]` has the values that the paper reports for those metrics.
    """

    title: str
    kind: Literal[
        "figures", "diversity", "confusion", "sources", "costs", "features", "members", "ablation"
    ] = "figures"
    note: str = ""
    published_as: str = "Paper"
    figures: tuple[Figure, ...] = ("main",)
    rows: dict[str, dict[str, tuple[float | None, ...]]]


class Experiment(Settings):
    """One paper's experiment. The settings in `every` override those of each model."""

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
        """Lists the models that appear in a dataset's tables or are members of its ensembles."""
        shown = {key for table in self.tables for key in table.rows.get(dataset, ())}
        shown.update(*(each.members for each in self.datasets[dataset].ensembles.values()))
        return [key for key in self.models if key in shown]

    def systems_of(self, dataset: str) -> list[str]:
        return [*self.models_of(dataset), *self.datasets[dataset].ensembles]

    def members_of(self, dataset: str, key: str) -> tuple[str, ...]:
        """Lists the models that a system needs: an ensemble's members, or the model itself."""
        if not (fusion := self.datasets[dataset].ensembles.get(key)):
            return (key,)
        pooled = (each for each in self.models_of(dataset) if self.models[each].is_pooled)
        return fusion.members or tuple(pooled)

    def system(self, dataset: str, key: str) -> System:
        return self.datasets[dataset].ensembles.get(key) or self.models[key]


def load_experiment(name: Paper, scale: Scale) -> Experiment:
    tree = parse_yaml(bundled_configs("experiments")[name].read_bytes(), name)
    scales = get_args(Scale)
    changes = [tree.pop(each) for each in scales[1:]]
    for change in changes[: scales.index(scale)]:
        tree = merged(tree, change)
    return Experiment.model_validate(tree | {"name": name, "scale": scale})
