"""Declares command-line flags, and passes their values to a command as keyword arguments."""

import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

from hatekeras.argument_names import FLAG_SPELLINGS
from hatekeras.recipes.loading import parse_overrides
from hatekeras.recipes.schema import Protocol
from hatekeras.runtime import EngineName, StrategyName
from hatekeras.sections import FORMATS, FormatName

Command = Callable[..., None]

Model = Annotated[
    str, Argument(metavar="MODEL", help="A ready model, a run, an export or hf://owner/name.")
]
OneRun = Annotated[
    str, Argument(metavar="RUN", help="Such as runs/NAME. A ready model is first copied there.")
]
Runs = Annotated[list[str], Argument(metavar="RUN", help="Runs' folders, such as runs/NAME.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Format = Annotated[FormatName, Option("--format", help="How to write the tables.")]
REQUIRED = inspect.Parameter.empty


class Flag(NamedTuple):
    """A command-line option.

    If the user omits it and it has no `default`, it is left out of the command's keyword arguments,
    so that the Python function's own default applies.
    """

    kind: Any
    metavar: str | None
    help: str
    default: Any = None
    limits: tuple[float | None, float | None] = (None, None)
    envvar: str | None = None

    def parameter(self, name: str) -> inspect.Parameter:
        flag = FLAG_SPELLINGS.get(name, f"--{name.replace('_', '-')}")
        if self.default is True:
            flag += flag.replace("--", "/--no-")
        least, most = self.limits
        option = Option(
            flag, metavar=self.metavar, help=self.help, min=least, max=most, envvar=self.envvar
        )
        keyword, kind = inspect.Parameter.KEYWORD_ONLY, Annotated[self.kind, option]
        return inspect.Parameter(name, keyword, default=self.default, annotation=kind)


def switch(help: str) -> Flag:
    return Flag(bool, None, help, default=False)


def datasets(help: str, default: Any = None) -> Flag:
    return Flag(list[str], "NAME|FILE", f"{help} May be repeated.", default)


def with_flags(**flags: Flag) -> Callable[[Command], Command]:
    """Adds flags to a command, whose last parameter is `**flags`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            if given.get("settings"):
                given["settings"] = parse_overrides(given["settings"])
            command(**{k: v for k, v in given.items() if v is not None or k not in flags})

        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *(flag.parameter(name) for name, flag in flags.items())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def show(result: Any, as_json: bool = False, form: FormatName = "table") -> None:
    if as_json:
        print(json.dumps(result.model_dump(mode="json"), indent=2))
    elif result is not None:
        print(FORMATS[form](result.sections()))


READING = {
    "text_column": Flag(list[str], "NAME", "The column of texts.  [default: by its name]"),
    "separator": Flag(str, "MARK", "The mark between cells, 'tab' or 'none'.  [default: detected]"),
    "encoding": Flag(str, "NAME", "The file's encoding, such as cp1251.  [default: detected]"),
    "sheet": Flag(list[str], "NAME", "The sheet of a workbook.  [default: the one with texts]"),
    "no_header": switch("The first row is data, and the columns are named 1, 2 and so on."),
    "no_quotes": switch("Quotes are ordinary characters."),
    "backslash_quotes": switch('A quote in a cell is written \\", as Spark writes it.'),
}
LABELLED = READING | {
    "label_column": Flag(
        list[str], "NAME", "A column of labels. May be repeated.  [default: by its name]"
    ),
    "attribute_column": Flag(
        list[str], "NAME", "A column of one attribute's labels. May be repeated."
    ),
    "split_column": Flag(list[str], "NAME", "The column of splits, or 'none'.  [default: split]"),
    "group_column": Flag(list[str], "NAME", "Keep rows that share its value in one split."),
    "skip_bad_rows": switch("Leave out malformed rows, and count them."),
    "hateful": Flag(list[str], "CLASS", "A hateful class. May be repeated.  [default: by name]"),
    "map": Flag(list[str], "[DATA:]FROM=TO", "Rename or join classes. May be repeated."),
}
SETTINGS = {
    "epochs": Flag(int, "N", "The most epochs to train."),
    "limit": Flag(int, "N", "Train on only this many rows, for a quick trial."),
    "seed": Flag(int, "N", "Seeds the model. It never changes the split."),
    "settings": Flag(list[str], "a.b=VALUE", "Change a setting. May be repeated."),
}
TRAINING = {
    "strategy": Flag(
        StrategyName, None, "auto uses every GPU. multi-worker reads TF_CONFIG.", "auto"
    ),
    "resume": switch("Go on from the last checkpoint."),
    "checkpoint_minutes": Flag(float, "N", "The time between checkpoints.", 3, (0, None)),
}
ENCODER = Flag(
    str,
    "SOURCE",
    "bert-tiny, bert-small, minilm, bert-base, bert-large, bert-multilingual, roberta-base, "
    "distilroberta, xlm-roberta-base, minilm-multilingual, modernbert-base, elmo-small, "
    "deepmoji, words, ngrams, hf://owner/name, a TF Hub handle, a folder or a file of word "
    "vectors.  [default: the recipe's]",
)
ENGINE = Flag(EngineName, None, "[default: the model's own, which is onnx for a ready one]")
POLICY = Flag(Path, "FILE", "A site's own rules, in YAML.  [default: the model's]")
SECTIONS = {
    "section": Flag(str, "NAME", "The policy's section for every text."),
    "section_column": Flag(str, "NAME", "The column that names each row's section."),
}
WORKDIR = Flag(Path, "DIR", "Where runs/ and saved_models/ go.  [default: the current folder]")
PROTOCOL = Flag(Protocol, None, "zhou tests on dev. mitre cuts a calibration split from train.")
NO_EXPORT = switch("Store the run only.")
