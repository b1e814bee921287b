import numpy as np
import pytest

from hatekeras.data.catalog import load_dataset
from hatekeras.data.duplicates import duplicate_key
from hatekeras.data.splits import assign_splits, stratified_subset

TEXTS = [f"post number {number}" for number in range(300)]
LABELS = np.arange(300) % 3


def test_a_retweet_is_a_duplicate():
    assert duplicate_key("RT @ana: Cats &amp; dogs! http://t.co/x") == duplicate_key("cats & dogs")
    assert duplicate_key("cats") != duplicate_key("dogs")
    assert duplicate_key("🙂") != duplicate_key("😡")


def test_duplicates_stay_on_one_side_even_with_other_labels():
    retweets = [f"RT @ana: {text.upper()}!" for text in TEXTS]
    splits = assign_splits(TEXTS + retweets, np.concatenate([LABELS, np.roll(LABELS, 1)]))
    assert splits[:300].tolist() == splits[300:].tolist()
    assert set(splits) == {"train", "validation", "test"}


def test_the_order_of_rows_does_not_matter():
    forwards, backwards = assign_splits(TEXTS, LABELS), assign_splits(TEXTS[::-1], LABELS[::-1])
    assert forwards.tolist() == backwards[::-1].tolist()
    assert np.bincount(LABELS[forwards == "test"]).tolist() == [10, 10, 10]


@pytest.mark.parametrize(
    ("size", "counts"), [(3, [1, 1, 1]), (80, [20, 30, 30]), (9999, [180, 270, 270])]
)
def test_a_subset_keeps_the_class_shares(size, counts):
    assert stratified_subset(load_dataset("sample"), size).class_counts().tolist() == counts
