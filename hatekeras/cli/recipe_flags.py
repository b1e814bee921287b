"""The flags that say what to train, which `train`, `tune` and `distill` share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from hatekeras.cli.arguments import ProtocolFlag, Workdir
from hatekeras.data.options import DataOptions
from hatekeras.data.tables.table import TableOptions
from hatekeras.recipes.loading import load_recipe, parse_overrides
from hatekeras.recipes.schema import Recipe

if TYPE_CHECKING:
    from hatekeras.training.plan import Plan


@dataclass(frozen=True, kw_only=True)
class SettingFlags(TableOptions):
    encoder: Annotated[
        str | None,
        Option(
            metavar="SOURCE",
            help="bert-tiny, bert-small, minilm, bert-base, bert-large, bert-multilingual, "
            "elmo-small, deepmoji, words, ngrams, hf://owner/name, a TF Hub handle, a folder or a "
            "file of word vectors.  "
            "[default: the recipe's]",
        ),
    ] = None
    epochs: Annotated[int | None, Option(metavar="N", help="The most epochs to train.")] = None
    limit: Annotated[
        int | None, Option(metavar="N", help="Train on only this many rows, for a quick trial.")
    ] = None
    seed: Annotated[
        int | None, Option(metavar="N", help="Seeds the model. It never changes the split.")
    ] = None
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="a.b=VALUE", help="Change a recipe's setting. May be repeated."),
    ] = None

    def load(
        self,
        model: str,
        *,
        under: Mapping[str, Any] | None = None,
        over: Mapping[str, Any] | None = None,
        paper: bool = False,
    ) -> Recipe:
        """Returns a recipe with these flags, which win over `under` and yield to `over`."""
        flags = {
            "encoder.source": self.encoder,
            "training.epochs": self.epochs,
            "training.limit": self.limit,
            "training.seed": self.seed,
        }
        overrides = {**(under or {}), **parse_overrides(self.settings or [])}
        overrides |= {name: value for name, value in flags.items() if value is not None}
        return load_recipe(model, {**overrides, **(over or {})}, paper=paper)


@dataclass(frozen=True, kw_only=True)
class _Subject:
    model: Annotated[
        str, Option(metavar="RECIPE|FILE.yaml", help="A name from 'hatekeras models', or a file.")
    ]
    data: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|FILE",
            help="A name from 'hatekeras data list', or a table. May be repeated.  "
            "[default: the recipe's, or else davidson]",
        ),
    ] = None


# In the help, the fields of the later bases come first.
@dataclass(frozen=True, kw_only=True)
class RecipeFlags(SettingFlags, DataOptions, _Subject):
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="[default: <recipe>-<data>]")
    ] = None
    workdir: Workdir = Path()
    paper: Annotated[bool, Option("--paper", help="Use the paper's training settings.")] = False
    protocol: ProtocolFlag = None

    def recipe(self, changes: Mapping[str, Any] | None = None) -> Recipe:
        protocol = {"data.protocol": self.protocol} if self.protocol else {}
        return self.load(self.model, over={**protocol, **(changes or {})}, paper=self.paper)

    def plan(self, changes: Mapping[str, Any] | None = None) -> "Plan":
        recipe = self.recipe(changes)

        from hatekeras.training.plan import make_plan

        reading = DataOptions(**{name: getattr(self, name) for name in vars(DataOptions())})
        return make_plan(recipe, self.data or [], self.name, self.workdir.expanduser(), reading)
