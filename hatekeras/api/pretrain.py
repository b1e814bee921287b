"""`hatekeras.pretrain`, which pre-trains word vectors or an encoder on unlabelled text."""

import os
import pkgutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hatekeras.api.arguments import Data, Place, data_options, overrides, public, sources_in
from hatekeras.errors import HatekerasError, suggest
from hatekeras.recipes.loading import training_settings
from hatekeras.runtime import StrategyName, start_keras

if TYPE_CHECKING:
    from hatekeras.runs.pretraining import PartRecord


class Method(NamedTuple):
    """A pre-training method: its function in `hatekeras.pretraining`, and its default settings."""

    summary: str
    learn: str
    training: dict[str, float]
    options: dict[str, Any]


METHODS = {
    "word2vec": Method(
        "Skip-gram vectors for words and phrases.",
        "word2vec:learn_words",
        {"epochs": 5, "learning_rate": 0.025},
        {"width": 256, "min_count": 5},
    ),
    "names": Method(
        "Vectors for pieces of the names that users have held.",
        "word2vec:learn_names",
        {"epochs": 20, "learning_rate": 0.05},
        {"width": 64, "min_count": 2},
    ),
    "hashtags": Method(
        "An LSTM that guesses the hashtags taken out of a text.",
        "hashtags:learn_hashtags",
        {"epochs": 6, "learning_rate": 2e-3, "patience": 2, "weight_decay": 0},
        {"data": None, "vectors": "pretrained/word2vec", "label_column": None, "hateful": None},
    ),
    "bert": Method(
        "Further masked language modelling for a BERT.",
        "bert:learn_bert",
        {"epochs": 1, "learning_rate": 1e-4},
        {"encoder": "minilm", "match": None},
    ),
    "emoji": Method(
        "DeepMoji's network, which guesses a text's emoji.",
        "emoji:learn_emoji",
        {"epochs": 2, "batch_size": 64, "learning_rate": 2e-3},
        {"width": 256, "units": 512, "min_count": 2},
    ),
    "elmo": Method(
        "ELMo's language models, in AllenAI's format.",
        "elmo:learn_elmo",
        {"epochs": 3, "learning_rate": 3e-3},
        {"width": 128, "units": 512, "vocabulary": 10_000},
    ),
}
_MATCHED_COLUMNS = {
    None: (),
    "description": ("description", "user_description", "bio"),
    "name": ("screen_name", "user_name", "name"),
}
_MOST_WORDS = 100_000


@public
def pretrain(
    method: str,
    corpus: Data,
    *,
    name: str | None = None,
    workdir: Place = ".",
    epochs: int | None = None,
    limit: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    strategy: StrategyName = "auto",
    resume: bool = False,
    checkpoint_minutes: float = 3,
    **others: Any,
) -> "PartRecord | Any":
    """Pre-trains a part of a model on unlabelled text. Other arguments are as in `fit`.

    Args:
        method: `word2vec`, `names`, `hashtags`, `bert`, `emoji` or `elmo`.
        corpus: The texts: names of datasets, paths or DataFrames.
        **others: The method's own options, such as `width`, and how to read `corpus`.

    Returns:
        The held-out metrics, and the `folder` to give as an `encoder`.

    Examples:
        >>> hatekeras.fit("bert", encoder=hatekeras.pretrain("bert", "tweets.csv").folder)
    """
    if method not in METHODS:
        raise HatekerasError(f"There is no method {method!r}. {suggest(method, METHODS)}")
    _, learn, defaults, options = METHODS[method]
    options = {key: others.pop(key, default) for key, default in options.items()}
    training = training_settings(
        defaults, overrides(settings, epochs=epochs, limit=limit, seed=seed)
    )

    from hatekeras.pretraining.corpus import read_texts
    from hatekeras.pretraining.name_histories import read_histories
    from hatekeras.runs.run import check_name

    if options.get("match") not in _MATCHED_COLUMNS:
        known = filter(None, _MATCHED_COLUMNS)
        raise HatekerasError(
            f"--match got {options['match']!r}. {suggest(str(options['match']), known)}"
        )
    check_name(method if name is None else name)
    sources, reading, root = sources_in(corpus), data_options(others), Path(workdir).expanduser()
    if method == "names":
        texts = read_histories(sources, reading, training.limit)
    else:
        texts = read_texts(sources, reading, _MATCHED_COLUMNS[options.get("match")], training.limit)

    start_keras()
    from hatekeras.pretraining.job import Job, run_job

    options, inputs = _with_inputs(options, root)
    job = Job(method, root / "pretrained" / (name or method), texts, training, options, strategy)
    function = partial(pkgutil.resolve_name(f"hatekeras.pretraining.{learn}"), **inputs)
    return run_job(job, function, resume=resume, minutes=checkpoint_minutes)


def _with_inputs(options: dict[str, Any], workdir: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Loads the encoder, or the word vectors and labelled data, that `options` name.

    Returns the options with a hash in place of each such name, and the loaded objects.
    """
    from hatekeras.data.loading import load_data
    from hatekeras.data.readiness import ready_for_training
    from hatekeras.encoders.sources import find_encoder, find_vectors
    from hatekeras.encoders.transformer.pretrained import PretrainedTransformer

    if "encoder" in options:
        encoder = find_encoder(os.fspath(options["encoder"]), workdir=workdir)
        is_bert = isinstance(encoder, PretrainedTransformer) and encoder.config.model_type == "bert"
        if not is_bert or "[MASK]" not in encoder.vocabulary:
            raise HatekerasError(
                f"{options['encoder']} is not a pretrained BERT with a [MASK] token. Give one such "
                "as 'minilm'."
            )
        return options | {"encoder": encoder.digest}, {"encoder": encoder}
    if "vectors" in options:
        vectors = find_vectors(os.fspath(options.pop("vectors")), _MOST_WORDS, workdir)
        corpus = load_data(sources_in(options.pop("data")), data_options(options), "standard")
        labelled = ready_for_training(corpus).split("train")
        digests = {"data": labelled.fingerprint(), "vectors": vectors.digest}
        return digests, {"labelled": labelled, "vectors": vectors}
    return options, {}
