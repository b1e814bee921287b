"""Skip-gram vectors with gensim, for words and phrases, or for the pieces of names."""

import itertools
import logging
import time
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from gensim.models import Phrases, Word2Vec
from gensim.utils import RULE_DEFAULT, RULE_DISCARD

from hatekeras.encoders.embeddings.vectors import write_vectors
from hatekeras.errors import HatekerasError
from hatekeras.models.scorer import score_batches
from hatekeras.pretraining.job import Job, Outcome
from hatekeras.pretraining.spool import Spool
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.reports.progress import StepProgress, format_duration
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.runtime import usable_cores
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.counting import count_tokens
from hatekeras.text.words import WordSplitter

logger = logging.getLogger(__name__)


_WINDOW, _NEGATIVES, _PHRASE_PASSES = 10, 15, 2
_PHRASE_THRESHOLD = 10.0
_MIN_WORDS = 10


def learn_words(job: Job, checkpoints: Checkpoints) -> Outcome:
    parts = [Spool(words_of(text for (text,) in part)) for part in job.texts[:2]]
    for _ in range(_PHRASE_PASSES):
        phrases = Phrases(parts[0], job.options["min_count"], _PHRASE_THRESHOLD).freeze()
        parts = [Spool(phrases[words] for words in part) for part in parts]
    return _skip_gram(job, checkpoints, *parts)


def learn_names(job: Job, checkpoints: Checkpoints) -> Outcome:
    return _skip_gram(job, checkpoints, *(Spool(pieces for _, *pieces in p) for p in job.texts[:2]))


def _skip_gram(job: Job, checkpoints: Checkpoints, training: Spool, held_out: Spool) -> Outcome:
    settings, min_count = job.settings, job.options["min_count"]
    model = Word2Vec(
        vector_size=job.options["width"],
        window=_WINDOW,
        negative=_NEGATIVES,
        sg=1,
        min_count=min_count,
        seed=settings.seed,
        workers=usable_cores(),
    )
    # A word enters the vocabulary only if enough distinct texts contain it, so that the vocabulary
    # cannot leak a private word. When training on names, `record[0]` is the user instead of a text,
    # so distinct users are counted.
    shared = count_tokens(
        (record[0] for record in job.texts.training), training, job.texts.min_texts
    )
    model.build_vocab(
        training, trim_rule=lambda word, *_: RULE_DEFAULT if word in shared else RULE_DISCARD
    )
    if len(model.wv) < _MIN_WORDS:
        raise HatekerasError(
            f"Only {len(model.wv)} words of the corpus occur {min_count} times or more, and in "
            f"{job.texts.min_texts} distinct rows, too few to learn from. Give a larger corpus, or "
            "lower --min-count."
        )
    state, restored = checkpoints.read()
    if restored:
        model.wv.vectors[:], model.syn1neg[:] = restored["weights"]
    rates = np.linspace(settings.learning_rate, model.min_alpha, settings.epochs + 1)
    with StepProgress(len(training), settings.epochs, state.total_steps) as shown:
        for epoch in range(len(state.history), settings.epochs):
            started = time.monotonic()
            alphas = {"start_alpha": rates[epoch], "end_alpha": rates[epoch + 1]}
            sentences = _with_progress(training, shown)
            model.train(sentences, total_examples=len(training), epochs=1, **alphas)
            accuracy, seconds = _neighbour_accuracy(model, held_out), time.monotonic() - started
            logger.info(
                "Epoch %d/%d: held-out accuracy %.4f, %s",
                epoch + 1,
                settings.epochs,
                accuracy,
                format_duration(seconds),
            )
            state.history.append({"epoch": epoch + 1, "validation_accuracy": accuracy})
            state.total_steps += len(training)
            state.seconds += seconds
            checkpoints.write(state, {"weights": [model.wv.vectors, model.syn1neg]})
    metrics = {"accuracy": state.history[-1]["validation_accuracy"], "accuracy_by_chance": 0.5}
    write = partial(write_vectors, words=model.wv.index_to_key, vectors=model.wv.vectors)
    return Outcome(metrics, state.history, write)


def _with_progress(sentences: Spool, progress: StepProgress) -> Iterator[list[str]]:
    for sentence in sentences:
        progress.advance()
        yield sentence


def _neighbour_accuracy(model: Word2Vec, held_out: Spool) -> float:
    """Returns how often the model ranks a held-out word's true next word above a random word."""
    index = model.wv.key_to_index
    known = ([index[word] for word in words if word in index] for words in held_out)
    pairs = np.array([pair for ids in known for pair in itertools.pairwise(ids)], int).reshape(
        -1, 2
    )
    if not len(pairs):
        return 0.5
    own, other = (
        np.einsum("ij,ij->i", model.wv.vectors[pairs[:, 0]], model.syn1neg[neighbours])
        for neighbours in (pairs[:, 1], np.random.default_rng(0).permutation(pairs[:, 1]))
    )
    return float(np.mean(np.sign(own - other)) + 1) / 2


def word_cleaner() -> Cleaner:
    return Cleaner(CleaningSettings(unescape_html=True, drop_urls=True, lowercase=True))


def words_of(texts: Iterable[str]) -> Iterator[list[str]]:
    clean, split = word_cleaner(), WordSplitter()
    for batch in score_batches(lambda text: {"words": split(clean(text))}, texts):
        yield from ([word.decode() for word in words] for words in batch["words"])
