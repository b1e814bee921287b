"""Trains ELMo's two language models, and writes them in AllenAI's format."""

import itertools
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import keras
import numpy as np
import tensorflow as tf

from hatekeras.encoders.elmo.layer import ElmoEncoder
from hatekeras.encoders.elmo.pretrained import ElmoConfig, allenai_name
from hatekeras.limits import to_bytes
from hatekeras.models.scorer import TEXT_SPEC, cleaned
from hatekeras.pretraining.job import Job, Outcome
from hatekeras.pretraining.objectives import (
    Inputs,
    PretrainingObjective,
    mean_by_row,
    prediction_metrics,
)
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.counting import commonest, tokens_of
from hatekeras.text.preprocessor import Preprocessor
from hatekeras.text.words import CharacterTokenizer, WordSplitter, WordTokenizer
from hatekeras.training.strategies import make_strategy, model_scope

_MAX_WORDS, _CHARACTERS = 64, 50
_COUNTED_BATCHES = 1000


def _options(width: int, units: int) -> dict[str, Any]:
    """Returns the network's architecture in the format of AllenAI's options.json."""
    shares = {1: 0.25, 2: 0.25, 3: 0.5, 4: 0.5, 5: 0.5}
    return {
        "char_cnn": {
            "activation": "relu",
            "embedding": {"dim": 16},
            "filters": [[span, max(1, int(share * width))] for span, share in shares.items()],
            "max_characters_per_token": _CHARACTERS,
            "n_characters": 262,
            "n_highway": 1,
        },
        "lstm": {
            "cell_clip": 3,
            "dim": units,
            "n_layers": 2,
            "proj_clip": 3,
            "projection_dim": width,
            "use_skip_connections": True,
        },
    }


class _LanguageModels(keras.Model):
    """ELMo's forward and backward language models, with a shared softmax layer.

    The output has the forward model's logits for every unpadded word, followed by the backward
    model's.
    """

    def __init__(self, config: ElmoConfig, vocabulary_size: int) -> None:
        super().__init__(name="language_models")
        self.elmo = ElmoEncoder(**config.model_dump(), name="elmo")
        self.elmo.build((None, None, _CHARACTERS))
        self.softmax = keras.layers.Dense(vocabulary_size, name="softmax")
        self.softmax.build((None, config.width))
        self.built = True

    def call(self, character_ids: Any, padding_mask: Any) -> Any:
        ahead, behind = tf.split(self.elmo.with_boundaries(character_ids, padding_mask)[-1], 2, -1)
        places = tf.where(padding_mask)
        # With the start and end tokens added, word i is at position i + 1. It is predicted from the
        # forward state at i and from the backward state at i + 2.
        states = [tf.gather_nd(ahead[:, :-2], places), tf.gather_nd(behind[:, 2:], places)]
        return self.softmax(tf.concat(states, axis=0))


class _LanguageModelling(PretrainingObjective):
    def __init__(self, job: Job, network: _LanguageModels, words: WordTokenizer) -> None:
        super().__init__(job.texts, job.settings)
        self.network, cleaner = network, Cleaner(CleaningSettings())
        spelt = Preprocessor(cleaner, CharacterTokenizer(_CHARACTERS), _MAX_WORDS)
        numbered = Preprocessor(cleaner, words, _MAX_WORDS)
        self._encode = tf.function(
            lambda text: (spelt.first_windows(text), numbered.first_windows(text)["token_ids"]),
            [TEXT_SPEC],
            autograph=False,
        )

    def encode(self, records: Sequence[Any], rng: np.random.Generator) -> tuple[Inputs, Any]:
        return self._encode(tf.constant([to_bytes(text) for (text,) in records]))

    def measure(self, inputs: Inputs, targets: Any, training: bool) -> dict[str, tf.Tensor]:
        places = tf.tile(tf.where(inputs["padding_mask"]), [2, 1])
        logits = self.network(inputs["character_ids"], inputs["padding_mask"])
        metrics = prediction_metrics(logits, tf.gather_nd(targets, places))
        return mean_by_row(metrics, places[:, 0], tf.shape(targets)[0])

    def unigram_baseline(self, size: int) -> tuple[np.ndarray, float]:
        """Returns unigram log probabilities, and their held-out log-likelihood as a baseline."""
        counts = np.ones(size)
        for batch in itertools.islice(self.batches(0, 0), _COUNTED_BATCHES):
            np.add.at(counts, batch.targets[batch.inputs["padding_mask"]], 1)
        logs = np.log(counts / counts.sum())
        inputs, targets = self.encode(list(self.texts.held_out), np.random.default_rng(0))
        mask = inputs["padding_mask"].numpy()
        by_row = (logs[targets] * mask).sum(axis=1) / np.maximum(mask.sum(axis=1), 1)
        return logs, float(by_row.mean())


def learn_elmo(job: Job, checkpoints: Checkpoints) -> Outcome:
    strategy = make_strategy(job.strategy)
    options = _options(job.options["width"], job.options["units"])
    texts = cleaned((text for (text,) in job.texts.training), Cleaner(CleaningSettings()))
    # These words are only the softmax's targets. The list is not saved with the model, so rare
    # words from private texts cannot leak, and they need not be filtered out.
    counts = Counter(itertools.chain.from_iterable(tokens_of(texts, WordSplitter())))
    words = WordTokenizer(commonest(counts, job.options["vocabulary"], 2))
    with model_scope(job.settings, strategy):
        network = _LanguageModels(ElmoConfig.model_validate(options), words.size)
    objective = _LanguageModelling(job, network, words)
    logs, by_frequency = objective.unigram_baseline(words.size)
    # Initialise the bias to the unigram frequencies, so that the LSTMs need not learn them.
    network.softmax.bias.assign(logs)

    def write(folder: Path) -> None:
        (folder / "options.json").write_text(json.dumps(options, indent=2))
        with h5py.File(folder / "weights.hdf5", "w") as file:
            for weight in network.elmo.weights:
                value = weight.numpy()
                file[allenai_name(weight.path)] = value[None] if value.ndim == 3 else value

    return objective.learn(strategy, checkpoints, write, log_likelihood_by_frequency=by_frequency)
