"""Builds the model that a recipe describes."""

import json
from collections.abc import Mapping
from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

from hatekeras.cleaning.emoji_naming import emoji_names
from hatekeras.data.corpus import Corpus
from hatekeras.data.langid_ngrams import ngram_profiles
from hatekeras.encoders.base import CountTokens, PretrainedEncoder
from hatekeras.encoders.embeddings.vectors import PretrainedVectors
from hatekeras.encoders.sources import ENCODERS
from hatekeras.encoders.transformer.pretrained import PretrainedTransformer
from hatekeras.errors import HatekerasError
from hatekeras.models.bases import open_base
from hatekeras.models.features import build_features, write_feature_assets
from hatekeras.models.heads import HEADS
from hatekeras.models.outputs import ATTRIBUTES, OUTPUTS
from hatekeras.models.text_model import TextModel
from hatekeras.pretrained.weights import LORA_WEIGHTS
from hatekeras.recipes.schema import CleaningSettings, Recipe
from hatekeras.runs.assets import (
    DICTIONARY,
    EMOJI,
    LANGUAGES,
    LEARNT_TASK,
    WORD_PAIRS,
    Assets,
    write_list,
)
from hatekeras.runs.run import Run
from hatekeras.tasks import Task
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.counting import count_tokens, tokens_of
from hatekeras.text.dictionary import common_pairs, rank_words
from hatekeras.text.languages import LanguageDetector
from hatekeras.text.preprocessor import Preprocessor

Weights = Mapping[str, NDArray[np.float32]]


def write_assets(
    recipe: Recipe,
    encoder: PretrainedEncoder,
    names: PretrainedVectors | None,
    rows: Corpus,
    assets: Path,
) -> None:
    """Writes every file except the weights that is needed to rebuild the model offline.

    Args:
        names: The vectors for substrings of user names, if the recipe has `features.names`.
        rows: The rows to build vocabularies from, labelled with the network's classes.
    """
    length = recipe.text.max_length
    if (most := encoder.max_tokens(recipe.encoder, length)) < length:
        raise HatekerasError(
            f"text.max_length is {length}, but '{recipe.encoder.source}' reads at most {most} "
            f"tokens at once. Pass --set text.max_length={most} or less: longer texts are scored "
            "in windows."
        )
    write_learnt_task(rows.task, assets)
    texts, min_texts = rows.texts.tolist(), recipe.text.min_texts

    def counter(clean: Cleaner) -> CountTokens:
        return lambda split: count_tokens(
            texts, tokens_of(texts, lambda batch: split(clean(batch))), min_texts
        )

    if recipe.text.needs_dictionary:
        write_list(assets / DICTIONARY, rank_words(texts, encoder.vocabulary, min_texts))
    if recipe.text.mend_spelling:
        write_list(assets / WORD_PAIRS, common_pairs(texts, min_texts))
    if recipe.text.name_emoji:
        names_json = json.dumps(emoji_names(), ensure_ascii=False, separators=(",", ":"))
        (assets / EMOJI).write_text(names_json, encoding="utf-8")
    if recipe.text.detect_language:
        (assets / LANGUAGES).write_text(ngram_profiles().model_dump_json(), encoding="utf-8")
    encoder.write_assets(recipe.encoder, counter(_cleaner(recipe, assets)), assets)
    write_feature_assets(recipe.features, names, counter(Cleaner(CleaningSettings())), assets)


def write_learnt_task(task: Task, assets: Path) -> None:
    (assets / LEARNT_TASK).write_text(task.model_dump_json(), encoding="utf-8")


def build_model(recipe: Recipe, task: Task, assets: Path, lora_rank: int = 0) -> TextModel:
    """Returns a model of one network, with untrained weights."""
    learnt = Assets(assets).learnt_task
    if lora_rank:
        encoder = PretrainedTransformer.build(recipe.encoder, assets, lora_rank)
    else:
        encoder = ENCODERS[recipe.encoder.type].build(recipe.encoder, assets)
        for layer in encoder.pretrained:
            layer.trainable = not recipe.encoder.frozen
    vector = HEADS[recipe.head.type](recipe.head, encoder.encoded)
    features = {feature.ids.name: feature for feature in build_features(recipe.features, assets)}
    if features:
        vector = keras.ops.concatenate([vector, *(each.vector for each in features.values())], -1)
    inputs = encoder.inputs | {name: feature.ids for name, feature in features.items()}
    feature_tokenizers = {name: feature.tokenizer for name, feature in features.items()}
    outputs = OUTPUTS[recipe.output.type](recipe.output, vector, learnt)
    if task.attributes:
        logits = keras.layers.Dense(len(task.attributes), dtype="float32", name=ATTRIBUTES)
        outputs = [outputs, logits(vector)]
    return TextModel(
        task,
        Preprocessor(
            _cleaner(recipe, assets), encoder.tokenizer, recipe.text.max_length, feature_tokenizers
        ),
        (keras.Model(inputs, outputs),),
        learnt,
        resources=tuple(encoder.resources),
        pretrained=frozenset(
            weight.path for layer in encoder.pretrained for weight in layer.weights
        ),
        detector=LanguageDetector(Assets(assets).profiles) if recipe.text.detect_language else None,
    )


def _cleaner(recipe: Recipe, assets: Path) -> Cleaner:
    return Cleaner(recipe.text, *Assets(assets).lexicon(recipe.text))


def with_weights(
    recipe: Recipe,
    task: Task,
    assets: Path,
    weights: Weights,
    base: PretrainedEncoder | None = None,
) -> TextModel:
    """Builds a network for each fold, and loads `weights`, keyed as in `named_weights`.

    Any LoRA updates are merged into their kernels. A LoRA run does not store the frozen pretrained
    weights, so those are loaded from `base`.
    """
    folds = [build_model(recipe, task, assets) for _ in range(recipe.training.folds)]
    model = TextModel.averaging(folds)
    named, down, up = model.named_weights, *LORA_WEIGHTS
    full_weights = {name for name in weights if not name.endswith(LORA_WEIGHTS)}
    lacking = (weight.path for name, weight in named.items() if name not in full_weights)
    if not full_weights <= set(named) or not set(lacking) <= (model.pretrained if base else set()):
        raise ValueError("the weights have other names")
    if base:
        base.load_weights([weight for name, weight in named.items() if name not in full_weights])
    for name in full_weights:
        named[name].assign(weights[name])
    for layer in (name.removesuffix(down) for name in weights if name.endswith(down)):
        named[f"{layer}kernel"].assign_add(weights[layer + down] @ weights[layer + up])
    return model


def restore_model(run: Run) -> TextModel:
    """Returns the trained model of a run that is not an ensemble."""
    assets, weights = run.checked_assets(), run.read_weights()
    base = open_base(run.manifest.adapter_base) if run.manifest.adapter_base else None
    try:
        return with_weights(run.recipe, run.manifest.task, assets, weights, base)
    except (KeyError, ValueError, FileNotFoundError) as error:
        raise HatekerasError(
            f"The files in {run.folder} do not fit its run.json: one of them was changed. "
            "Restore the folder from a copy, or train again."
        ) from error
