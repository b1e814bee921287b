"""Converts a Hugging Face sequence classifier, with its trained head, into a run."""

import tempfile
import time
import uuid
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from hatekeras.data.published_labels import HeadOptions, read_head
from hatekeras.encoders.transformer.pretrained import PretrainedTransformer, open_transformer
from hatekeras.encoders.transformer.weights import read_classifier
from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.atomic import explain_write_errors
from hatekeras.files.tables.table import DataOptions
from hatekeras.limits import to_bytes
from hatekeras.models.assembly import build_model, write_learnt_task
from hatekeras.models.bases import base_of
from hatekeras.models.outputs import ATTRIBUTES
from hatekeras.models.scorer import probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.pretrained.tokenizer_settings import as_published
from hatekeras.pretrained.vocabularies import read_json
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.costs import Cost, installed_versions
from hatekeras.runs.manifests import RunManifest, TrainingData
from hatekeras.runs.run import Run
from hatekeras.text.scripts import learnt_scripts

_TIMED_TEXTS = ["The council meets on Tuesday to talk about the new bridge and its cost."] * 32
_MAX_TOKENS = 512


def import_classifier(
    source: str, folder: Path, name: str, workdir: Path, options: HeadOptions
) -> Run:
    """Reads the classifier in `folder`, and stores it as the run `runs/<name>`.

    Args:
        source: The name that the user gave, such as `hf://owner/name`, for messages and the recipe.
        options: The user's flags that say which of the classifier's labels are hateful.
    """
    started, encoder = time.monotonic(), open_transformer(folder)
    if not encoder.is_classifier:
        raise HatekerasError(
            f"{source} is an encoder with no head for classifying texts. Train one on it with "
            f"'hatekeras train --model bert --encoder {source}'."
        )
    encoder = _as_published(encoder, source)
    kernel, bias = read_classifier(encoder.weights, encoder.config)
    config = read_json(folder / "config.json")
    names = [str(config.get("id2label", {}).get(str(i), f"LABEL_{i}")) for i in range(len(bias))]
    head = read_head(source, names, config.get("problem_type"), options)
    length = min(encoder.config.max_position_embeddings, _MAX_TOKENS)
    recipe = Recipe.model_validate(
        {
            "name": "imported",
            "description": f"The published classifier {source}",
            "text": {"max_length": length},
            "encoder": {"source": source, "type": encoder.type},
            "output": {"type": head.activation},
            # These two sections apply only if the run is later fine-tuned with `train --from`.
            "sampling": {"sorted_batches": 8},
            "training": {"class_weight_power": 0.5, "batch_size": 16},
        }
    )
    with tempfile.TemporaryDirectory() as assets:
        with explain_write_errors(assets):
            write_learnt_task(head.task, Path(assets))
            encoder.write_assets(recipe.encoder, lambda split: Counter(), Path(assets))
        model = build_model(recipe, head.task, Path(assets))
        encoder.load_weights(model.network.weights)
        for layer, columns in (("classes", head.classes), (ATTRIBUTES, head.attributes)):
            if columns:
                model.network.get_layer(layer).set_weights([kernel[:, columns], bias[columns]])
        manifest = RunManifest(
            run_id=uuid.uuid4().hex,
            name=name,
            origin="imported",
            task=head.task,
            caveats=(
                f"The training data of {source} is not known, and may hold public test sets.",
            ),
            # The model's training texts are unknown, so the writing systems that it can read, such
            # as Latin or Cyrillic, are inferred from its vocabulary.
            scripts=learnt_scripts([to_bytes(token) for token in encoder.vocabulary]),
            base=base_of(encoder, source),
            recipe=recipe,
            data=TrainingData(
                name="its authors' data", sources=(), options=DataOptions(), fingerprint="", rows={}
            ),
            cost=Cost.since(started, model.network.count_params(), _speed(model, source)),
            versions=installed_versions(),
        )
        weights = {path: weight.numpy() for path, weight in model.named_weights.items()}
        return Run.write(workdir, manifest, assets=Path(assets), weights=weights, metrics={})


def _as_published(encoder: PretrainedTransformer, source: str) -> PretrainedTransformer:
    """Restores the published tokenizer settings, so that scores match those of transformers."""
    vocabulary = encoder.subwords or encoder.vocabulary
    try:
        return replace(
            encoder, config=as_published(encoder.config, encoder.weights.parent, vocabulary)
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise HatekerasError(
            f"{source} would not give the scores of transformers here: {first_line(error)}. Choose "
            "another classifier, or train on its encoder with "
            f"'hatekeras train --model bert --encoder {source}'."
        ) from error


def _speed(model: TextModel, source: str) -> float:
    """Returns how many texts the model scores in a second, after checking that it gives numbers."""
    # The first call traces the graph, so it is not timed.
    if not np.isfinite(probabilities_of(model.score, _TIMED_TEXTS[:1])).all():
        raise HatekerasError(f"{source} gives no valid scores. Download it again.")
    started = time.monotonic()
    probabilities_of(model.score, _TIMED_TEXTS)
    return len(_TIMED_TEXTS) / (time.monotonic() - started)
