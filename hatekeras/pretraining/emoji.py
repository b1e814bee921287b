"""Trains DeepMoji's network to predict the emoji that was removed from a text."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import keras

from hatekeras.encoders.deepmoji import deepmoji_encoder, write_deepmoji
from hatekeras.models.scorer import cleaned
from hatekeras.pretraining.corpus import Texts, require_enough
from hatekeras.pretraining.job import Job, Outcome
from hatekeras.pretraining.objectives import PretextClassification
from hatekeras.pretraining.spool import Spool
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.counting import commonest, count_tokens, tokens_of
from hatekeras.text.preprocessor import Preprocessor
from hatekeras.text.words import DeepMojiSplitter
from hatekeras.training.strategies import make_strategy, model_scope

logger = logging.getLogger(__name__)

_EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]")
# This matches variation selectors and skin tones, which are removed so that variants of an emoji
# share one class.
_MODIFIERS = re.compile("[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")
_CLASSES, _VOCABULARY, _MAX_WORDS, _DROPOUT = 64, 50_000, 64, 0.2
_SPECIAL = ["CUSTOM_MASK", "CUSTOM_UNKNOWN", "CUSTOM_AT", "CUSTOM_URL", "CUSTOM_NUMBER"]


def learn_emoji(job: Job, checkpoints: Checkpoints) -> Outcome:
    strategy, cleaner = make_strategy(job.strategy), Cleaner(CleaningSettings(unescape_html=True))
    training, held_out = (Spool(_emoji_examples(part, cleaner)) for part in job.texts[:2])
    counts = Counter(emoji for _, emoji in training)
    classes = {emoji: index for index, (emoji, _) in enumerate(counts.most_common(_CLASSES))}
    classes = classes if len(classes) > 1 else {}
    texts = Texts(_with_class_ids(training, classes), _with_class_ids(held_out, classes))
    require_enough(texts, "texts with a choice of emoji", "Add some, or pass --corpus emoji.")

    counted, split = itertools.tee(text for text, _ in texts.training)
    frequencies = count_tokens(counted, tokens_of(split, DeepMojiSplitter()), job.texts.min_texts)
    words = commonest(frequencies, _VOCABULARY, job.options["min_count"])
    vocabulary = list(dict.fromkeys([*_SPECIAL, *words]))[:_VOCABULARY]
    logger.info("Predicting %d emoji from %s words", len(classes), f"{len(vocabulary):,}")
    with model_scope(job.settings, strategy):
        encoder = deepmoji_encoder(vocabulary, job.options["width"], job.options["units"], _DROPOUT)
        softmax = keras.layers.Dense(len(classes), name="softmax")
        network = keras.Model(encoder.inputs, softmax(encoder.encoded.pooled))
    preprocessor = Preprocessor(Cleaner(CleaningSettings()), encoder.tokenizer, _MAX_WORDS)
    objective = PretextClassification(texts, job.settings, preprocessor, network)

    def write(folder: Path) -> None:
        layers = {layer.name: layer.get_weights() for layer in (*encoder.pretrained, softmax)}
        write_deepmoji(folder, vocabulary, layers)

    return objective.learn(strategy, checkpoints, write, accuracy_by_majority=objective.majority)


def _emoji_examples(texts: Spool, cleaner: Cleaner) -> Iterator[list[str]]:
    """Yields `[text without emoji, emoji]` for each distinct emoji of each text."""
    for text in cleaned((text for (text,) in texts), cleaner):
        text = _MODIFIERS.sub("", text)
        if rest := _EMOJI.sub(" ", text).strip():
            yield from ([rest, emoji] for emoji in dict.fromkeys(_EMOJI.findall(text)))


def _with_class_ids(examples: Spool, classes: Mapping[str, int]) -> Spool:
    return Spool([text, classes[emoji]] for text, emoji in examples if emoji in classes)
