"""`hatekeras pretrain word2vec|names|hashtags|bert|emoji|elmo`"""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option, Typer

from hatekeras.cli.arguments import CheckpointMinutes, Resume, Strategy
from hatekeras.cli.data_flags import with_flags
from hatekeras.data.options import DataOptions
from hatekeras.data.tables.table import TableOptions
from hatekeras.errors import HatekerasError, require_extra
from hatekeras.pretrained.parts import PARTS_FOLDER, Kind
from hatekeras.recipes.loading import parse_overrides, training_settings

app = Typer(help="Pre-train a part of a model on unlabelled text.", no_args_is_help=True)

Width = Annotated[int, Option(metavar="N", min=2, max=4096, help="The size of a word's vector.")]
Units = Annotated[int, Option(metavar="N", min=2, max=8192, help="The size of an LSTM.")]
MinCount = Annotated[int, Option(metavar="N", min=1, help="Leave out words rarer than this.")]

_MATCHED_COLUMNS = {
    "description": ("description", "user_description", "bio"),
    "name": ("screen_name", "user_name", "name"),
}
_MOST_WORDS = 100_000


@dataclass(frozen=True, kw_only=True)
class Shared(TableOptions):
    """The flags of every method."""

    corpus: Annotated[
        list[str],
        Option(
            metavar="FILE|NAME", help="A table, or a dataset's training split. May be repeated."
        ),
    ]
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="[default: the method's]")
    ] = None
    workdir: Annotated[Path, Option(metavar="DIR", help="Where pretrained/ goes.")] = Path()
    epochs: Annotated[int | None, Option(metavar="N", help="The most epochs to train.")] = None
    limit: Annotated[int | None, Option(metavar="N", help="The most rows of each corpus.")] = None
    seed: Annotated[int | None, Option(metavar="N")] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="training.a=VALUE", help="May be repeated.")
    ] = None
    strategy: Strategy = "auto"
    resume: Resume = False
    checkpoint_minutes: CheckpointMinutes = 3


def _run(
    kind: Kind,
    flags: Shared,
    method: str,
    defaults: dict[str, Any],
    options: dict[str, Any],
    beside: tuple[str, ...] = (),
    **found: Any,
) -> None:
    """Runs `method`, a `module.function` of `hatekeras.pretraining`, and prints its figures."""
    given = {f"training.{name}": getattr(flags, name) for name in ("epochs", "limit", "seed")}
    overrides = parse_overrides(flags.settings or [])
    overrides |= {name: value for name, value in given.items() if value is not None}
    settings = training_settings(defaults, overrides)

    from hatekeras.pretraining.corpus import read_texts
    from hatekeras.pretraining.job import Job, pretrain
    from hatekeras.pretraining.name_histories import read_histories
    from hatekeras.reports.tables import print_caveats, print_table
    from hatekeras.runs.run import check_name

    def learn(*arguments: Any) -> Any:
        module, function = method.split(".")
        imported = importlib.import_module(f"hatekeras.pretraining.{module}")
        return getattr(imported, function)(*arguments, **found)

    check_name(kind if flags.name is None else flags.name)
    if kind == "names":
        texts = read_histories(flags.corpus, flags, settings.limit)
    else:
        texts = read_texts(flags.corpus, flags, beside, settings.limit)
    folder = flags.workdir.expanduser() / PARTS_FOLDER / (flags.name or kind)
    job = Job(kind, folder, texts, settings, options, flags.strategy)
    if record := pretrain(job, learn, resume=flags.resume, minutes=flags.checkpoint_minutes):
        rows = [[name.replace("_", " "), f"{value:.4f}"] for name, value in record.figures.items()]
        print_table(["held out", ""], rows, figures=True)
        print_caveats(record.caveats)
        print(f"Folder: {folder}")


@app.command()
@with_flags
def word2vec(flags: Shared, width: Width = 256, min_count: MinCount = 5) -> None:
    """Skip-gram vectors for words, and for phrases of up to four."""
    require_extra("gensim", "word2vec")
    defaults, options = (
        {"epochs": 5, "learning_rate": 0.025},
        {"width": width, "min_count": min_count},
    )
    _run("word2vec", flags, "word2vec.learn_words", defaults, options)


@app.command()
@with_flags
def names(flags: Shared, width: Width = 64, min_count: MinCount = 2) -> None:
    """Vectors for pieces of names, from a table of user_id and each name that the user has held."""
    require_extra("gensim", "word2vec")
    defaults, options = (
        {"epochs": 20, "learning_rate": 0.05},
        {"width": width, "min_count": min_count},
    )
    _run("names", flags, "word2vec.learn_names", defaults, options)


@app.command()
@with_flags
def hashtags(
    flags: Shared,
    data: Annotated[
        list[str], Option(metavar="NAME|FILE", help="Labelled data, which gives the seed tags.")
    ],
    vectors: Annotated[
        str, Option(metavar="SOURCE", help="Word vectors that include hashtags.")
    ] = f"{PARTS_FOLDER}/word2vec",
    label_column: Annotated[list[str] | None, Option(metavar="NAME", help="Of --data.")] = None,
    hateful: Annotated[list[str] | None, Option(metavar="CLASS", help="Of --data.")] = None,
) -> None:
    """An LSTM that guesses the hashtags taken out of a text."""
    from hatekeras.data.readiness import ready_for_training
    from hatekeras.data.selection import load_data
    from hatekeras.pretrained.sources import find_vectors

    found = find_vectors(vectors, _MOST_WORDS, flags.workdir.expanduser())
    reading = DataOptions(label_column=tuple(label_column or ()), hateful=tuple(hateful or ()))
    labelled = ready_for_training(load_data(data, reading, "standard")).split("train")
    _run(
        "hashtags",
        flags,
        "hashtags.learn_hashtags",
        {"epochs": 6, "learning_rate": 2e-3, "patience": 2, "weight_decay": 0},
        {"data": labelled.fingerprint(), "vectors": found.digest},
        labelled=labelled,
        vectors=found,
    )


@app.command()
@with_flags
def bert(
    flags: Shared,
    encoder: Annotated[str, Option(metavar="SOURCE", help="The BERT to start from.")] = "minilm",
    match: Annotated[
        Literal["description", "name"] | None,
        Option(help="Also learn whether this column is of the text's own author."),
    ] = None,
) -> None:
    """Further masked language modelling for a BERT."""
    from hatekeras.pretrained.bert import BertCheckpoint
    from hatekeras.pretrained.sources import find_encoder

    checkpoint = find_encoder(encoder, workdir=flags.workdir.expanduser())
    if not isinstance(checkpoint, BertCheckpoint) or "[MASK]" not in checkpoint.vocabulary:
        raise HatekerasError(
            f"{encoder} is not a BERT checkpoint with a [MASK] token. Give one such as 'minilm'."
        )
    _run(
        "bert",
        flags,
        "bert.learn_bert",
        {"epochs": 1, "learning_rate": 1e-4},
        {"encoder": checkpoint.digest, "match": match},
        _MATCHED_COLUMNS[match] if match else (),
        checkpoint=checkpoint,
    )


@app.command()
@with_flags
def emoji(flags: Shared, width: Width = 256, units: Units = 512, min_count: MinCount = 2) -> None:
    """DeepMoji's network, which guesses the emoji taken out of a text."""
    defaults = {"epochs": 2, "batch_size": 64, "learning_rate": 2e-3}
    options = {"width": width, "units": units, "min_count": min_count}
    _run("emoji", flags, "emoji.learn_emoji", defaults, options)


@app.command()
@with_flags
def elmo(
    flags: Shared,
    width: Width = 128,
    units: Units = 512,
    vocabulary: Annotated[
        int, Option(metavar="N", min=2, help="The words to predict. It reads any word.")
    ] = 10_000,
) -> None:
    """ELMo's language models, in AllenAI's format."""
    options = {"width": width, "units": units, "vocabulary": vocabulary}
    _run("elmo", flags, "elmo.learn_elmo", {"epochs": 3, "learning_rate": 3e-3}, options)
