from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from hatekeras.data.catalog import load_dataset
from hatekeras.data.identities import Group, names_one_group, swap_group
from hatekeras.recipes.loading import load_recipe
from hatekeras.training.sampling import Sampler

ROWS = load_dataset("sample").split("train")


def test_each_row_is_seen_as_often_as_its_share_says():
    ids = np.array([f"{'ab'[row % 2]}:{row}" for row in range(len(ROWS))], dtype=object)
    texts = np.array(["word " * (40 if row % 4 == 0 else 3) for row in range(len(ROWS))], object)
    settings = {"sampling.source_shares": {"b": 0.25}, "sampling.long_words": 10}
    sampler = Sampler(replace(ROWS, ids=ids, texts=texts), load_recipe("bert", settings))
    epochs = [list(sampler.batches(epoch, 0)) for epoch in range(8)]
    assert {len(batches) for batches in epochs} == {sampler.steps_per_epoch}
    seen = Counter(row for batches in epochs for rows, _ in batches for row in rows)
    means = [np.mean([seen[row] for row in range(first, len(ROWS), 4)]) for first in range(4)]
    np.testing.assert_allclose(means, [4, 2, 8, 2], atol=0.2)
    assert len(seen) > 0.95 * len(ROWS), "rows take turns"


def test_an_epoch_goes_on_from_any_batch_with_the_same_noise():
    sampler = Sampler(ROWS, load_recipe("moderator"))
    whole = list(sampler.batches(1, 0))
    assert all(list(sampler.batches(1, first)) == whole[first:] for first in range(len(whole)))
    changed = [text != ROWS.texts[row] for batch in whole for row, text in zip(*batch, strict=True)]
    assert 0.1 < np.mean(changed) < 0.25


def test_without_noise_every_text_is_learnt_as_it_is():
    batches = Sampler(ROWS, load_recipe("bert")).batches(0, 0)
    assert sorted(text for _, texts in batches for text in texts) == sorted(ROWS.texts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Muslims pray, and muslims fast", "Arabs pray, and Arabs fast"),
        ("a gay man met a gay man", "an Arab man met an Arab man"),
        ("black women like black coffee", "Arab women like black coffee"),
        ("trans people vote", "Arabs vote"),
    ],
)
def test_a_swap_changes_the_group_and_nothing_else(text, expected):
    assert names_one_group(text)
    assert swap_group(text, Group("Arab", "Arabs")) == expected


@pytest.mark.parametrize("text", ["Jews and Muslims", "white paint", "an Indian restaurant", ""])
def test_no_swap_is_made_unless_one_group_is_named(text):
    assert not names_one_group(text)
