"""The systems that speed.py times. Each imports its libraries in a process of its own.

hatekeras gets raw texts. The peers get them already cleaned, at no cost. Each round has new
texts, so that nothing gains by remembering them.
"""

import json
import time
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

ENCODERS = {"moderator": "minilm", "moderator-large": "roberta-base"}
DETOXIFY = "unitary/toxic-bert"
ORDINARY_SETS = ("wikitalk", "cmv", "goemotions")
# This share of ordinary traffic comes from DynaHate, about half of which is hateful.
HARD_SHARE = 0.02
# The peers cut a longer text short. hatekeras reads all of it, in windows that overlap.
MAX_PEER_TOKENS = 512
TRAINING_BATCH = 32

# Does the job once, on these of the texts.
Work = Callable[[slice], Any]


class Tuning(NamedTuple):
    """With `is_spread`, each core takes batches of its own in place of a share of each."""

    batch_size: int = 1
    is_spread: bool = False

    def __str__(self) -> str:
        return f"{self.batch_size}{' a core' * self.is_spread}"


@dataclass
class Texts:
    """What all systems share."""

    folder: Path
    model: str
    raw: list[str]
    cleaned: list[str]
    labels: list[int]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, **json.loads((folder / "texts.json").read_text()))


def _traffic(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Returns texts and their labels, shuffled."""
    from hatekeras.data.catalog import load_dataset

    rng = np.random.default_rng(0)
    if name == "davidson":
        parts = [load_dataset(name)]
    else:
        parts = [load_dataset(each).split("test") for each in ORDINARY_SETS]
        hard = load_dataset("dynahate").split("test")
        count = round(sum(map(len, parts)) * HARD_SHARE / (1 - HARD_SHARE))
        parts.append(hard.take(rng.permutation(len(hard))[:count]))
    order = rng.permutation(sum(map(len, parts)))
    texts, labels = zip(*((rows.texts, rows.labels) for rows in parts), strict=True)
    return np.concatenate(texts)[order], np.concatenate(labels)[order]


def write_texts(folder: Path, model: str, traffic: str, count: int) -> float:
    """Writes at most `count` texts, and returns their mean number of tokens."""
    from hatekeras.api.locating import open_run
    from hatekeras.cleaning.steps import Steps, cleaner
    from hatekeras.runs.assets import Assets
    from hatekeras.scoring.onnx.strings import PlainStrings

    (raw, labels), run = (each[:count].tolist() for each in _traffic(traffic)), open_run(model)
    lexicon = Assets(run.checked_assets()).lexicon(run.recipe.text)
    clean = cleaner(Steps(PlainStrings(), run.recipe.text, lexicon))
    cleaned = [clean(text.encode()) for text in raw]
    content = {"model": model, "raw": raw, "cleaned": cleaned, "labels": labels}
    (folder / "texts.json").write_text(json.dumps(content))
    return float(np.mean([len(ids) for ids in _tokenizer(model)(cleaned)]))


def _ours(texts: Texts, tuning: Tuning, *, engine: Any, single: bool) -> Work:
    predict = hatekeras.load(texts.model, engine).predict
    if single:
        return lambda part: [predict([text]) for text in texts.raw[part]]
    return lambda part: predict(texts.raw[part])


def lone_cpu_seconds(folder: Path, count: int) -> tuple[float, float]:
    """Returns the CPU time of a text that comes alone after a pause, and of one in a batch."""
    texts = Texts.read(folder)
    seconds = []
    for size, pause in ((1, 0.1), (count, 0)):
        # Each way has its own engine, so that neither gains from the other's cache of words.
        predict = hatekeras.load(texts.model).predict
        predict(texts.raw[-32:])
        predict(texts.raw[-1:])
        started = time.process_time()
        for first in range(0, count, size):
            predict(texts.raw[first : first + size])
            time.sleep(pause)
        seconds.append((time.process_time() - started) / count)
    return seconds[0], seconds[1]


def _our_training(texts: Texts, tuning: Tuning) -> Work:
    start_tensorflow()
    import tensorflow as tf

    from hatekeras.data.catalog import load_dataset
    from hatekeras.recipes.loading import load_recipe
    from hatekeras.training.objectives import ClassificationObjective
    from hatekeras.training.planning import make_plan
    from hatekeras.training.starting import assets_of, build_initial_model
    from hatekeras.training.step import TrainStep

    recipe = load_recipe("bert", {"encoder.source": "minilm", "training.epochs": 1000})
    plan = make_plan(recipe, ["davidson"], None, texts.folder)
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


def _tokenizer(model: str) -> Callable[[list[str]], list[list[int]]]:
    import tokenizers

    folder = fetch_alias(ENCODERS[model])
    if model == "moderator":
        # toxic-bert has the same vocabulary.
        tokenizer = tokenizers.BertWordPieceTokenizer(str(folder / "vocab.txt"))
    else:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(MAX_PEER_TOKENS)
    return lambda texts: [encoded.ids for encoded in tokenizer.encode_batch(texts)]


def _by_length(ids: list[list[int]], size: int) -> list[tuple[Any, dict[str, Any]]]:
    """Returns the rows and the padded inputs of batches that hold texts of like length."""
    order, batches = np.argsort([len(row) for row in ids]), []
    for rows in np.split(order, range(size, len(order), size)):
        padded, mask = np.zeros((2, len(rows), len(ids[rows[-1]])), np.int64)
        for place, row in enumerate(rows):
            padded[place, : len(ids[row])], mask[place, : len(ids[row])] = ids[row], 1
        batches.append((rows, {"input_ids": padded, "attention_mask": mask}))
    return batches


def _score(tokenize: Any, logits_of: Any, texts: list[str], size: int, run: Any = map) -> Any:
    rows, inputs = zip(*_by_length(tokenize(texts), size), strict=True)
    logits = np.concatenate(list(run(logits_of, inputs)))[np.argsort(np.concatenate(rows))]
    return 1 / (1 + np.exp(-logits))


def _torch(texts: Texts, tuning: Tuning, *, detoxify: bool = False) -> Work:
    import torch

    model = _torch_model(fetch_repository(DETOXIFY) if detoxify else fetch_alias("minilm"))

    @torch.inference_mode()
    def logits_of(inputs: dict[str, Any]) -> Any:
        return model(**{name: torch.tensor(value) for name, value in inputs.items()}).logits

    score = partial(_score, _tokenizer(texts.model), logits_of)
    return lambda part: score(texts.cleaned[part], tuning.batch_size)


def _torch_training(texts: Texts, tuning: Tuning) -> Work:
    import torch

    tokenize, model = _tokenizer(texts.model), _torch_model(fetch_alias("minilm"), num_labels=3)
    optimizer = torch.optim.AdamW(model.train().parameters(), 1e-5, fused=True)

    def train(part: slice) -> None:
        ids, labels = tokenize(texts.cleaned[: COUNTS["training"]]), torch.tensor(texts.labels)
        for rows, inputs in _by_length(ids, tuning.batch_size):
            tensors = {name: torch.tensor(value) for name, value in inputs.items()}
            model(**tensors, labels=labels[rows]).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    return train


def write_peer_graphs(folder: Path, name: str) -> None:
    """Exports the model, fuses it with ONNX Runtime's own optimizer, and quantises a copy."""
    start_onnx_runtime()
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model, names = _torch_model(fetch_alias(ENCODERS[name])), ["input_ids", "attention_mask"]
    model.set_attn_implementation("eager")
    plain, fused = folder / "plain.onnx", folder / "fp32.onnx"
    example = (torch.ones((2, 8), dtype=torch.long), torch.tril(torch.ones((2, 8)), 5).long())
    axes = {each: {0: "batch", 1: "length"} for each in names}
    torch.onnx.export(model, example, plain, input_names=names, dynamic_axes=axes, dynamo=False)
    sizes = (model.config.num_attention_heads, model.config.hidden_size)
    optimized = optimize_model(str(plain), "bert", *sizes, opt_level=0)
    if not optimized.get_fused_operator_statistics()["Attention"]:
        raise RuntimeError("ONNX Runtime did not fuse attention, so it would not be at its best")
    optimized.save_model_to_file(str(fused))
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(fused, folder / "int8.onnx", extra_options=options)


def _onnx(texts: Texts, tuning: Tuning, *, single: bool) -> Work:
    onnxruntime = start_onnx_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if tuning.is_spread else scoring_threads()
    session = onnxruntime.InferenceSession(texts.folder / "int8.onnx", options)
    run = ThreadPoolExecutor(scoring_threads()).map if tuning.is_spread else map
    score = partial(_score, _tokenizer(texts.model), lambda inputs: session.run(None, inputs)[0])
    if single:
        return lambda part: [score([text], 1) for text in texts.cleaned[part]]
    return lambda part: score(texts.cleaned[part], tuning.batch_size, run)


class System(NamedTuple):
    """`share` is how much of a round's texts a slow system gets."""

    prepare: Callable[[Texts, Tuning], Work]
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
# These are the systems that run on ONNX Runtime, which are the fastest.
FASTEST = ("hatekeras", "ONNX Runtime int8", "the same, a thread each")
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
