"""The systems that speed.py times. Each imports its libraries in a process of its own.

hatekeras gets raw tweets. The peers get them already cleaned, at no cost. Each round has new
tweets, so that nothing gains by remembering them.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

import hatekeras
from hatekeras.pretrained.sources import fetch_alias, fetch_repository
from hatekeras.runtime import scoring_threads, start_onnx_runtime, start_tensorflow

MODEL, ENCODER, DETOXIFY = "moderator", "minilm", "unitary/toxic-bert"
TRAINING_BATCH = 32

# Does the job once, on these of the tweets.
Work = Callable[[slice], Any]


class Tuning(NamedTuple):
    """With `is_spread`, each core takes batches of its own in place of a share of each."""

    batch_size: int = 1
    is_spread: bool = False

    def __str__(self) -> str:
        return f"{self.batch_size}{' a core' * self.is_spread}"


@dataclass
class Tweets:
    """What all systems share."""

    folder: Path
    raw: list[str]
    cleaned: list[str]
    labels: list[int]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, **json.loads((folder / "tweets.json").read_text()))


def write_tweets(folder: Path) -> float:
    """Returns their mean number of tokens."""
    from hatekeras.api.locating import open_run
    from hatekeras.cleaning.steps import Steps, cleaner
    from hatekeras.data.catalog import load_dataset
    from hatekeras.runs.assets import Assets
    from hatekeras.scoring.onnx.strings import PlainStrings

    tweets, run = load_dataset("davidson"), open_run(MODEL)
    tweets = tweets.take(np.random.default_rng(0).permutation(len(tweets))[:12_000])
    lexicon = Assets(run.checked_assets()).lexicon(run.recipe.text)
    clean = cleaner(Steps(PlainStrings(), run.recipe.text, lexicon))
    cleaned = [clean(text.encode()) for text in tweets.texts]
    content = {"raw": tweets.texts.tolist(), "cleaned": cleaned, "labels": tweets.labels.tolist()}
    (folder / "tweets.json").write_text(json.dumps(content))
    return float(np.mean([len(ids) for ids in _tokenizer()(cleaned)]))


def _ours(tweets: Tweets, tuning: Tuning, *, engine: Any, single: bool) -> Work:
    predict = hatekeras.load(MODEL, engine).predict
    if single:
        return lambda part: [predict([text]) for text in tweets.raw[part]]
    return lambda part: predict(tweets.raw[part])


def _our_training(tweets: Tweets, tuning: Tuning) -> Work:
    start_tensorflow()
    import tensorflow as tf

    from hatekeras.data.catalog import load_dataset
    from hatekeras.recipes.loading import load_recipe
    from hatekeras.training.objectives import ClassificationObjective
    from hatekeras.training.planning import make_plan
    from hatekeras.training.starting import assets_of, build_initial_model
    from hatekeras.training.step import TrainStep

    recipe = load_recipe("bert", {"encoder.source": ENCODER, "training.epochs": 1000})
    plan = make_plan(recipe, ["davidson"], None, tweets.folder)
    rows, strategy = load_dataset("davidson"), tf.distribute.get_strategy()
    rows = rows.take(np.random.default_rng(0).permutation(len(rows))[: COUNTS["training"]])
    with assets_of(plan) as assets:
        model = build_initial_model(plan, assets, strategy)
    objective = ClassificationObjective(model, rows, rows, plan.recipe)
    train_step = TrainStep(objective, strategy)

    def train(part: slice) -> None:
        for number, batch in enumerate(objective.batches(0, 0)):
            float(train_step.step(batch, number))

    return train


def _torch_model(folder: Path, **options: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.AutoModelForSequenceClassification.from_pretrained(folder, **options)


def _tokenizer() -> Callable[[list[str]], list[list[int]]]:
    import tokenizers

    # toxic-bert has the same vocabulary.
    tokenizer = tokenizers.BertWordPieceTokenizer(str(fetch_alias(ENCODER) / "vocab.txt"))
    return lambda texts: [encoded.ids for encoded in tokenizer.encode_batch(texts)]


def _by_length(ids: list[list[int]], size: int) -> list[tuple[Any, dict[str, Any]]]:
    """Returns the rows and the padded inputs of batches that hold texts of like length."""
    order, batches = np.argsort([len(row) for row in ids]), []
    for rows in np.split(order, range(size, len(order), size)):
        padded = np.zeros((len(rows), len(ids[rows[-1]])), np.int64)
        for place, row in enumerate(rows):
            padded[place, : len(ids[row])] = ids[row]
        batches.append((rows, {"input_ids": padded, "attention_mask": np.sign(padded)}))
    return batches


def _score(tokenize: Any, logits_of: Any, texts: list[str], size: int, run: Any = map) -> Any:
    rows, inputs = zip(*_by_length(tokenize(texts), size), strict=True)
    logits = np.concatenate(list(run(logits_of, inputs)))[np.argsort(np.concatenate(rows))]
    return 1 / (1 + np.exp(-logits))


def _torch(tweets: Tweets, tuning: Tuning, *, detoxify: bool = False) -> Work:
    import torch

    model = _torch_model(fetch_repository(DETOXIFY) if detoxify else fetch_alias(ENCODER))

    @torch.inference_mode()
    def logits_of(inputs: dict[str, Any]) -> Any:
        return model(**{name: torch.tensor(value) for name, value in inputs.items()}).logits

    score = partial(_score, _tokenizer(), logits_of)
    return lambda part: score(tweets.cleaned[part], tuning.batch_size)


def _torch_training(tweets: Tweets, tuning: Tuning) -> Work:
    import torch

    tokenize, model = _tokenizer(), _torch_model(fetch_alias(ENCODER), num_labels=3)
    optimizer = torch.optim.AdamW(model.train().parameters(), 1e-5, fused=True)

    def train(part: slice) -> None:
        ids, labels = tokenize(tweets.cleaned[: COUNTS["training"]]), torch.tensor(tweets.labels)
        for rows, inputs in _by_length(ids, tuning.batch_size):
            tensors = {name: torch.tensor(value) for name, value in inputs.items()}
            model(**tensors, labels=labels[rows]).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    return train


def write_peer_graphs(folder: Path) -> None:
    """Exports the model, fuses it with ONNX Runtime's own optimizer, and quantises a copy."""
    start_onnx_runtime()
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model, names = _torch_model(fetch_alias(ENCODER)), ["input_ids", "attention_mask"]
    model.set_attn_implementation("eager")
    plain, fused = folder / "plain.onnx", folder / "fp32.onnx"
    example = (torch.ones((2, 8), dtype=torch.long), torch.tril(torch.ones((2, 8)), 5).long())
    axes = {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(model, example, plain, input_names=names, dynamic_axes=axes, dynamo=False)
    sizes = (model.config.num_attention_heads, model.config.hidden_size)
    optimized = optimize_model(str(plain), "bert", *sizes, opt_level=0)
    if not optimized.get_fused_operator_statistics()["Attention"]:
        raise RuntimeError("ONNX Runtime did not fuse attention, so it would not be at its best")
    optimized.save_model_to_file(str(fused))
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(fused, folder / "int8.onnx", extra_options=options)


def _onnx(tweets: Tweets, tuning: Tuning, *, single: bool) -> Work:
    onnxruntime = start_onnx_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if tuning.is_spread else scoring_threads()
    session = onnxruntime.InferenceSession(tweets.folder / "int8.onnx", options)
    run = ThreadPoolExecutor(scoring_threads()).map if tuning.is_spread else map
    score = partial(_score, _tokenizer(), lambda inputs: session.run(None, inputs)[0])
    if single:
        return lambda part: [score([text], 1) for text in tweets.cleaned[part]]
    return lambda part: score(tweets.cleaned[part], tuning.batch_size, run)


class System(NamedTuple):
    """`share` is how much of a round's tweets a slow system gets."""

    prepare: Callable[[Tweets, Tuning], Work]
    tunings: tuple[Tuning, ...] = (Tuning(),)
    share: float = 1


def _engines(*, single: bool) -> dict[str, System]:
    return {
        "hatekeras": System(partial(_ours, engine="onnx", single=single)),
        "its TensorFlow engine": System(partial(_ours, engine="tensorflow", single=single)),
    }


_BATCHES = tuple(map(Tuning, (8, 16, 32)))
_SPREAD = tuple(Tuning(size, is_spread=True) for size in (1, 4, 8))
COUNTS = {"many": 512, "single": 200, "training": 320}
JOBS = {
    "many": _engines(single=False)
    | {
        "ONNX Runtime int8": System(partial(_onnx, single=False), _BATCHES),
        "the same, a thread each": System(partial(_onnx, single=False), _SPREAD),
        "transformers": System(_torch, _BATCHES),
        "toxic-bert, transformers": System(partial(_torch, detoxify=True), _BATCHES[:2], 0.25),
    },
    "single": _engines(single=True) | {"ONNX Runtime int8": System(partial(_onnx, single=True))},
    "training": {
        "hatekeras": System(_our_training, (Tuning(TRAINING_BATCH),)),
        "transformers": System(_torch_training, (Tuning(TRAINING_BATCH),)),
    },
}
