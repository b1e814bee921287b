import pytest

from hatekeras.data.catalog import load_dataset
from hatekeras.data.splits import duplicate_key


def test_the_sample_is_large_varied_and_marked():
    sample = load_dataset("sample")
    assert len({duplicate_key(text) for text in sample.texts}) == len(sample) >= 600
    assert sample.task.classes == ("hateful", "offensive", "neither")
    assert sample.class_counts().min() >= 150
    assert "model-written and model-labelled" in sample.caveats[0]


def test_davidson_is_whole_and_split_by_class(public_data):
    davidson = load_dataset("davidson")
    assert davidson.class_counts().tolist() == [1430, 19190, 4163]
    assert "African-American English" in davidson.caveats[0]
    keys = {}
    for role, share in (("train", 0.8), ("validation", 0.1), ("test", 0.1)):
        split = davidson.split(role)
        assert split.class_counts() == pytest.approx(share * davidson.class_counts(), abs=1)
        keys[role] = set(map(duplicate_key, split.texts))
    assert sum(map(len, keys.values())) == len(set.union(*keys.values()))


def test_davidsons_split_never_changes(public_data):
    # Published figures and stored predictions rest on this very split.
    assert (
        load_dataset("davidson").fingerprint()
        == "6212c60e8245a71da83ee9df2bb7210976a088dc9fde894e2eaf11b635ab0315"
    )
