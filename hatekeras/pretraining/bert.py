"""Further pre-training of a BERT: masked words, and whether a text is by a given author."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from hatekeras.errors import HatekerasError
from hatekeras.limits import to_bytes
from hatekeras.models.encoders.bert_builder import bert_tokenizer
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.pretrained.bert import BertCheckpoint
from hatekeras.pretraining.bert_network import PretrainingBert
from hatekeras.pretraining.job import Job, Learnt
from hatekeras.pretraining.objective import Inputs, Objective, guessed, mean_by_row
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.text.sanitising import sanitise
from hatekeras.training.strategies import building, make_strategy

_MOST_TOKENS, _MASKED_SHARE, _UNMASKED = 128, 0.15, -1
_DRAWS_FOR_A_STRANGER = 100


class MaskedWords(Objective):
    """A record is a text, with its author's description or screen name if those are matched."""

    def __init__(self, job: Job, checkpoint: BertCheckpoint, network: PretrainingBert) -> None:
        super().__init__(job.texts, job.settings)
        self.network, self._size = network, len(checkpoint.vocabulary)
        pieces = bert_tokenizer(checkpoint.config, checkpoint.vocabulary)
        self._tokenize = tf.function(lambda t: pieces(sanitise(t)), [TEXT_SPEC], autograph=False)
        self._start, self._end = pieces.boundaries
        self._mask = checkpoint.vocabulary.index("[MASK]")
        self._length = min(_MOST_TOKENS, checkpoint.config.max_position_embeddings)
        self._matches = len(job.texts.training[0]) == 2

    def encode(self, records: Sequence[Any], rng: np.random.Generator) -> tuple[Inputs, Any]:
        records = [list(record) for record in records]
        is_own = np.ones(len(records), np.int32)
        for row in np.flatnonzero(rng.random(len(records)) < 0.5 * self._matches):
            records[row][1], is_own[row] = self._of_a_stranger(records[row][1], rng), 0
        columns = (
            tf.constant(list(map(to_bytes, column))) for column in zip(*records, strict=True)
        )
        room = self._length // len(records[0]) - 2
        rows = [
            [[*part[:room], self._end] for part in parts]
            for parts in zip(*(self._tokenize(texts).to_list() for texts in columns), strict=True)
        ]

        def padded(lists: Sequence[list[int]], value: int) -> np.ndarray:
            return keras.utils.pad_sequences(lists, padding="post", value=value)

        ids = padded([sum(parts, [self._start]) for parts in rows], _UNMASKED)
        is_real = ids != _UNMASKED
        is_second = is_real & (np.arange(ids.shape[1]) > [[len(parts[0])] for parts in rows])
        is_word = is_real & (ids != self._start) & (ids != self._end)
        # At least one word of each row, as its lowest draw always counts.
        draws = np.where(is_word, rng.random(ids.shape), 1)
        chosen = is_word & (draws <= np.maximum(draws.min(axis=1, keepdims=True), _MASKED_SHARE))
        # As in BERT: eight in ten are hidden, one is swapped and one is kept.
        fate = rng.random(ids.shape)
        swapped = rng.integers(self._size, size=ids.shape)
        shown = np.select([fate < 0.8, fate < 0.9], [self._mask, swapped], ids)
        inputs = {
            "token_ids": np.where(chosen, shown, ids.clip(0)).astype(np.int32),
            "padding_mask": is_real,
            "is_second": is_second,
        }
        return inputs, (np.where(chosen, ids, _UNMASKED), is_own)

    def _of_a_stranger(self, own: str, rng: np.random.Generator) -> str:
        for row in rng.integers(len(self.texts.training), size=_DRAWS_FOR_A_STRANGER):
            if (other := self.texts.training[int(row)][1]) != own:
                return str(other)
        raise HatekerasError(
            "Nearly every row of the corpus has the same author, so there is nothing to match. "
            "Add other authors' texts, or leave out --match."
        )

    def measure(self, inputs: Inputs, targets: Any, training: bool) -> dict[str, tf.Tensor]:
        words, is_own = targets
        places = tf.where(words != _UNMASKED)
        word_logits, match_logits = self.network(inputs, places, training=training)
        figures = guessed(word_logits, tf.gather_nd(words, places))
        figures = mean_by_row(figures, places[:, 0], tf.size(is_own))
        if self._matches:
            # BERT's class 0 is "belongs together".
            match = guessed(match_logits, 1 - is_own)
            figures["log_likelihood"] += match["log_likelihood"]
            figures["match_accuracy"] = match["accuracy"]
        return figures


def learn_bert(job: Job, checkpoints: Checkpoints, checkpoint: BertCheckpoint) -> Learnt:
    strategy = make_strategy(job.strategy)
    with building(job.settings, strategy):
        network = PretrainingBert(checkpoint)
    learnt = MaskedWords(job, checkpoint, network).learn(strategy, checkpoints, network.write)
    return learnt._replace(caveats=checkpoint.caveats)
