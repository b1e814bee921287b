"""The systems that speed.py times. Each imports its libraries in a process of its own.

hatekeras gets raw tweets. The peers get them already cleaned, at no cost, so that every system
runs the encoder on the same tokens.
"""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from hatekeras.runs.run import Run
from hatekeras.runtime import start_tensorflow

RUN = "timed"
TRAINING_BATCH = 32
COUNTS = {"scoring": 1024, "single": 150, "training": 320}

# Does the job once, and returns any probabilities.
Work = Callable[[], Any]


@dataclass
class Setting:
    """What all systems share."""

    folder: Path
    encoder: str
    checkpoint: str
    raw: list[str]
    cleaned: list[str]
    labels: list[int]
    lengths: list[int]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, **json.loads((folder / "setting.json").read_text()))

    @property
    def run(self) -> Run:
        return Run.open(self.folder / "runs" / RUN)

    def operations(self, count: int) -> float:
        """Counts the matrix arithmetic of a whole forward pass over the first texts' tokens."""
        config = json.loads(Path(self.checkpoint, "config.json").read_text())
        width, lengths = config["hidden_size"], np.array(self.lengths[:count])
        per_token = 4 * width**2 + 2 * width * config["intermediate_size"] + 2 * width * lengths
        return float(2 * config["num_hidden_layers"] * (lengths * per_token).sum())


def describe(folder: Path, encoder: str) -> dict[str, Any]:
    start_tensorflow()
    import tensorflow as tf

    from hatekeras.data.catalog import load_dataset
    from hatekeras.encoders.sources import find_encoder
    from hatekeras.models.assembly import restore_model

    tweets = load_dataset("davidson").split("validation")
    tweets = tweets.take(np.random.default_rng(0).permutation(len(tweets))[: COUNTS["scoring"]])
    preprocessor = restore_model(Run.open(folder / "runs" / RUN)).preprocessor
    cleaned = preprocessor.cleaner(tf.constant(tweets.texts))
    return {
        "encoder": encoder,
        "checkpoint": str(find_encoder(encoder).weights.parent),
        "raw": tweets.texts.tolist(),
        "cleaned": [text.decode() for text in cleaned.numpy()],
        "labels": tweets.labels.tolist(),
        "lengths": (preprocessor.tokenizer(cleaned).row_lengths() + 2).numpy().tolist(),
    }


def _limit(multiply: Callable[[Any, Any], Any], convert: Callable[[Any], Any]) -> float:
    matrix, seconds = convert(np.ones((2048, 2048), np.float32)), []
    for _ in range(12):
        started = time.perf_counter()
        multiply(matrix, matrix)
        seconds.append(time.perf_counter() - started)
    return 2 * 2048**3 / min(seconds)


def tensorflow_limit() -> float:
    start_tensorflow()
    import tensorflow as tf

    return _limit(tf.matmul, tf.constant)


def torch_limit() -> float:
    import torch

    return _limit(torch.matmul, torch.tensor)


def _ours(setting: Setting, batch_size: int, *, single: bool) -> Work:
    import hatekeras

    predict = hatekeras.load(setting.run.folder).predict
    groups = [[text] for text in setting.raw[: COUNTS["single"]]] if single else [setting.raw]
    return lambda: np.array([[*r.scores.values()] for texts in groups for r in predict(texts)])


def _our_training(setting: Setting, batch_size: int) -> Work:
    start_tensorflow()
    import tensorflow as tf

    from hatekeras.recipes.loading import load_recipe
    from hatekeras.training.objectives import ClassificationObjective
    from hatekeras.training.planning import make_plan
    from hatekeras.training.starting import start_model
    from hatekeras.training.step import TrainStep

    overrides = {"encoder.source": setting.encoder, "training.epochs": 1000}
    plan = make_plan(load_recipe("bert", overrides), ["davidson"], None, setting.folder)
    tweets = plan.corpus.split("validation")
    rows = tweets.take(np.random.default_rng(0).permutation(len(tweets))[: COUNTS["training"]])
    strategy = tf.distribute.get_strategy()
    model = start_model(plan, setting.run.checked_assets(), strategy)
    objective = ClassificationObjective(model, rows, tweets, plan.recipe)
    train_step = TrainStep(objective, strategy)

    def train() -> None:
        for number, batch in enumerate(objective.batches(0, 0)):
            float(train_step.step(batch, number))

    return train


def _torch_model(setting: Setting) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    load = transformers.AutoModelForSequenceClassification.from_pretrained
    model, weights = load(setting.checkpoint, num_labels=3), setting.run.read_weights()
    model.classifier.weight.data = torch.tensor(weights["classes/kernel"].T.copy())
    model.classifier.bias.data = torch.tensor(weights["classes/bias"])
    return _tokenizer(setting), model


def _tokenizer(setting: Setting) -> Callable[[list[str]], list[list[int]]]:
    import tokenizers

    tokenizer = tokenizers.BertWordPieceTokenizer(str(Path(setting.checkpoint, "vocab.txt")))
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


def _score(tokenize: Any, logits_of: Any, texts: list[str], size: int) -> Any:
    logits = np.empty((len(texts), 3))
    for rows, inputs in _by_length(tokenize(texts), size):
        logits[rows] = logits_of(inputs)
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


def _torch(setting: Setting, batch_size: int) -> Work:
    import torch

    tokenize, model = _torch_model(setting)

    @torch.inference_mode()
    def logits_of(inputs: dict[str, Any]) -> Any:
        return model(**{name: torch.tensor(value) for name, value in inputs.items()}).logits

    return partial(_score, tokenize, logits_of, setting.cleaned, batch_size)


def _pipeline(setting: Setting, batch_size: int) -> Work:
    import transformers

    classify = transformers.pipeline(
        "text-classification", _torch_model(setting)[1], tokenizer=setting.checkpoint, top_k=None
    )

    def score(text: str) -> list[float]:
        return [found["score"] for found in sorted(classify(text)[0], key=lambda f: f["label"])]

    return lambda: np.array([score(text) for text in setting.cleaned[: COUNTS["single"]]])


def _torch_training(setting: Setting, batch_size: int) -> Work:
    import torch

    tokenize, model = _torch_model(setting)
    optimizer = torch.optim.AdamW(model.train().parameters(), 1e-5, fused=True)

    def train() -> None:
        ids, labels = tokenize(setting.cleaned[: COUNTS["training"]]), torch.tensor(setting.labels)
        for rows, inputs in _by_length(ids, batch_size):
            tensors = {name: torch.tensor(value) for name, value in inputs.items()}
            model(**tensors, labels=labels[rows]).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    return train


def write_onnx(setting: Setting) -> None:
    """Exports the model, fuses it with ONNX Runtime's own optimizer, and quantises a copy."""
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model, names = _torch_model(setting)[1], ["input_ids", "attention_mask"]
    model.set_attn_implementation("eager")
    plain, fused = setting.folder / "plain.onnx", setting.folder / "fp32.onnx"
    example = (torch.ones((2, 8), dtype=torch.long), torch.tril(torch.ones((2, 8)), 5).long())
    axes = {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(model, example, plain, input_names=names, dynamic_axes=axes, dynamo=False)
    sizes = (model.config.num_attention_heads, model.config.hidden_size)
    optimized = optimize_model(str(plain), "bert", *sizes, opt_level=0)
    if not optimized.get_fused_operator_statistics()["Attention"]:
        raise RuntimeError("ONNX Runtime did not fuse attention, so it would not be at its best")
    optimized.save_model_to_file(str(fused))
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(fused, setting.folder / "int8.onnx", extra_options=options)


def _onnx(setting: Setting, batch_size: int, *, precision: str, single: bool) -> Work:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = os.cpu_count() or 1
    session = onnxruntime.InferenceSession(setting.folder / f"{precision}.onnx", options)
    score = partial(_score, _tokenizer(setting), lambda inputs: session.run(None, inputs)[0])
    texts = setting.cleaned
    groups = [[text] for text in texts[: COUNTS["single"]]] if single else [texts]
    return lambda: np.concatenate([score(group, batch_size) for group in groups])


def _onnx_peers(*, single: bool) -> dict[str, Callable[[Setting, int], Work]]:
    return {
        f"ONNX Runtime {precision}": partial(_onnx, precision=precision, single=single)
        for precision in ("fp32", "int8")
    }


JOBS: dict[str, dict[str, Callable[[Setting, int], Work]]] = {
    "scoring": {"hatekeras": partial(_ours, single=False), "transformers": _torch}
    | _onnx_peers(single=False),
    "single": {"hatekeras": partial(_ours, single=True), "transformers pipeline": _pipeline}
    | _onnx_peers(single=True),
    "training": {"hatekeras": _our_training, "transformers": _torch_training},
}
