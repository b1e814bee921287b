"""Masked hashtag prediction (Zarrella and Marsh 2016), as MITRE used it."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
import safetensors.numpy

from hatekeras.data.corpus import Corpus
from hatekeras.encoders.embeddings.learnt import word_encoder
from hatekeras.encoders.embeddings.vectors import (
    HASHTAG_LSTM,
    PretrainedVectors,
    with_hashtag_lstm,
    write_vectors,
)
from hatekeras.errors import HatekerasError
from hatekeras.pretraining.corpus import Texts, require_enough
from hatekeras.pretraining.job import Job, Outcome
from hatekeras.pretraining.objectives import PretextClassification
from hatekeras.pretraining.spool import Spool
from hatekeras.pretraining.word2vec import word_cleaner, words_of
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.text.preprocessor import Preprocessor
from hatekeras.text.words import FIRST_WORD_ID, WordTokenizer
from hatekeras.training.strategies import make_strategy, model_scope

logger = logging.getLogger(__name__)

_SEED_TAGS_PER_CLASS, _NEIGHBOURS, _MAX_TEXTS_PER_TAG = 15, 15, 1000
_MAX_WORDS, _DROPOUT = 64, 0.3


def learn_hashtags(
    job: Job, checkpoints: Checkpoints, labelled: Corpus, vectors: PretrainedVectors
) -> Outcome:
    strategy = make_strategy(job.strategy)
    tags = choose_tags(labelled, vectors)
    texts = Texts(masked(job.texts.training, tags), masked(job.texts.held_out, tags))
    require_enough(
        texts, "texts with the chosen hashtags", "Add tweets that have them to --corpus."
    )
    logger.info("Predicting %d hashtags from %s texts", len(tags), f"{len(texts.training):,}")
    logger.info("They are: %s", " ".join(tags))
    with model_scope(job.settings, strategy):
        tokenizer = WordTokenizer(vectors.vocabulary, phrases=True)
        encoder = with_hashtag_lstm(word_encoder(tokenizer, vectors.vectors.shape[1], _DROPOUT))
        logits = keras.layers.Dense(len(tags), name="tags")(encoder.encoded.pooled)
        network = keras.Model(encoder.inputs, logits)
    vectors.load_weights(network.weights)
    preprocessor = Preprocessor(word_cleaner(), encoder.tokenizer, _MAX_WORDS)
    objective = PretextClassification(texts, job.settings, preprocessor, network)

    def write(folder: Path) -> None:
        embedding, lstm = encoder.pretrained
        write_vectors(folder, vectors.vocabulary, embedding.get_weights()[0][FIRST_WORD_ID:])
        weights = {weight.path: weight.numpy() for weight in lstm.weights}
        (folder / HASHTAG_LSTM).write_bytes(safetensors.numpy.save(weights))

    outcome = objective.learn(strategy, checkpoints, write, accuracy_by_majority=objective.majority)
    return outcome._replace(caveats=vectors.caveats)


def choose_tags(labelled: Corpus, vectors: PretrainedVectors) -> list[str]:
    """Returns the hashtags that the network will learn to predict.

    They are the commonest hashtags of the hateful rows and of the other rows, plus the nearest
    neighbours of those in `vectors`.
    """
    is_hateful = np.isin(labelled.labels, labelled.task.hateful_indices)
    seeds: list[str] = []
    for side in (is_hateful, ~is_hateful):
        texts = words_of(labelled.texts[side])
        counts = Counter(word for words in texts for word in dict.fromkeys(words) if _is_tag(word))
        seeds += [tag for tag, _ in counts.most_common() if tag not in seeds][:_SEED_TAGS_PER_CLASS]
    if len(seeds) < 2:
        raise HatekerasError(
            f"The training rows of '{labelled.name}' have fewer than two hashtags to start from. "
            "Give --data that has hashtags, or train a recipe other than hashtag_lstm."
        )
    rows = {word: row for row, word in enumerate(vectors.vocabulary) if _is_tag(word)}
    known, directions = list(rows), vectors.vectors[list(rows.values())]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-12
    tags = list(seeds)
    for seed in filter(rows.__contains__, seeds):
        closeness = directions @ directions[known.index(seed)]
        tags += [known[at] for at in np.argsort(-closeness, kind="stable")[: 1 + _NEIGHBOURS]]
    return list(dict.fromkeys(tags))


def masked(texts: Spool, tags: Sequence[str]) -> Spool:
    """Makes a `[text, class]` example for each of `tags` in a text, with all `tags` removed."""
    classes, examples = {tag: index for index, tag in enumerate(tags)}, Spool()
    counts: Counter[str] = Counter()
    for words in words_of(text for (text,) in texts):
        rest = " ".join(word for word in words if word not in classes)
        for tag in dict.fromkeys(filter(classes.__contains__, words)):
            if rest and counts[tag] < _MAX_TEXTS_PER_TAG:
                counts[tag] += 1
                examples.append([rest, classes[tag]])
    return examples


def _is_tag(word: str) -> bool:
    # word2vec joins frequent phrases with "_", as in "#one_#two". Those are not hashtags.
    return len(word) > 1 and word.rfind("#") == 0 and "_" not in word
