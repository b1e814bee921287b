"""`--group-column` keeps the rows of one author or thread together."""

import logging

import numpy as np
import pandas as pd
import pytest

from hatekeras import HatekerasError
from hatekeras.data.ids import read_ids
from hatekeras.data.loading import load_data
from hatekeras.data.readiness import ready_for_training, without_held_out_copies
from hatekeras.data.splits import assign_folds
from hatekeras.files.tables.table import DataOptions, FrameSource

BY_AUTHOR = DataOptions(group_column=("author",))


def posts(count=2000, authors=150, seed=0):
    """A few authors write most posts, and each has a rate of hate of their own."""
    rng = np.random.default_rng(seed)
    activity = 1 / np.arange(3, authors + 3)
    author = rng.choice(authors, count, p=activity / activity.sum())
    is_hateful = rng.random(count) < rng.beta(1, 3, authors)[author]
    texts = [f"post {seed} number {n}" for n in range(count)]
    labels = np.where(is_hateful, "hate", "ok")
    return pd.DataFrame({"text": texts, "label": labels, "author": author})


def load(*frames, options=BY_AUTHOR, trained_with=None):
    sources = [FrameSource(frame, number) for number, frame in enumerate(frames)]
    return load_data(sources, options, "standard", trained_with=trained_with)


def most_parts_of_a_group(groups, parts):
    return pd.Series(parts).groupby(np.asarray(groups)).nunique().max()


def test_each_group_is_in_one_split_and_the_shares_are_kept():
    frame = posts()
    corpus = load(frame)
    assert most_parts_of_a_group(frame["author"], corpus.splits) == 1
    assert most_parts_of_a_group(frame["author"], load(frame, options=DataOptions()).splits) == 3
    for split in ("validation", "test"):
        shares = corpus.split(split).class_counts() / corpus.class_counts()
        assert shares == pytest.approx(0.1, abs=0.01)
    assert load(frame[::-1]).splits[::-1].tolist() == corpus.splits.tolist()


def test_each_group_is_in_one_fold_and_the_folds_are_even():
    rows = load(posts()).split("train")
    folds = assign_folds(rows, 5)
    assert most_parts_of_a_group(rows.groups, folds) == 1
    assert np.bincount(folds) / len(rows) == pytest.approx(0.2, abs=0.02)


def test_a_group_in_two_tables_is_one_group_and_a_gap_is_none():
    first, second = posts(), posts(seed=1)
    # The gaps turn this table's authors into floats.
    second["author"] = second["author"].mask(second.index < 300)
    corpus, authors = load(first, second), pd.concat([first, second])["author"]
    assert most_parts_of_a_group(authors, corpus.splits) == 1
    assert set(corpus.splits[authors.isna()]) == {"train", "validation", "test"}


def test_a_file_with_gaps_has_the_authors_of_one_without(tmp_path, caplog):
    first, second = posts(300, authors=20), posts(300, authors=20, seed=1)
    second["author"] = second["author"].mask(second.index < 30)
    paths = [str(tmp_path / name) for name in ("jan.csv", "feb.csv")]
    first.to_csv(paths[0], index=False)
    second.to_csv(paths[1], index=False)
    with caplog.at_level(logging.INFO, "hatekeras"):
        corpus = load_data(paths, BY_AUTHOR, "standard")
    assert most_parts_of_a_group(pd.concat([first, second])["author"], corpus.splits) == 1
    assert caplog.text.count("; 20 groups in 'author'") == 2
    assert "Together, the tables have 20 groups." in caplog.text


def test_spellings_of_one_id_are_equal_and_other_ids_are_not():
    assert set(read_ids([7, 7.0, "7", " 7.0", "7,00", np.float32(7), "7e+00"], "It")) == {"7"}
    assert read_ids(["-7.0", "1e+05", f"{2**60 + 1}.0"], "It") == ["-7", "100000", str(2**60 + 1)]
    assert set(read_ids(["1,500", "1.500", "1\xa0500"], "It")) == {"1500"}
    assert read_ids([None, "NA", "NaN", "Nan"], "It") == ["", "", "", "Nan"]
    with pytest.raises(HatekerasError, match="may mean 250 or 250000"):
        read_ids(["250,000"], "It")
    others = ["7", "007", "70", "7.5", "7e0", "v7.0", str(2**60), str(2**60 + 1)]
    assert read_ids(others, "It") == others


@pytest.mark.parametrize("rounded", [float(2**53 + 1), float(2**60), "1.23457E+11", "1,2E+17"])
def test_an_id_that_was_rounded_is_refused(rounded):
    with pytest.raises(HatekerasError, match=r"'author' of dataframe has the id .* dtype=str"):
        load(posts(20).assign(author=rounded))


def test_a_text_that_many_authors_post_does_not_join_them_or_leak():
    frame = posts()
    frame.loc[::4, "text"] = "lol"
    corpus = without_held_out_copies(load(frame))
    assert len(corpus.split("test")) == pytest.approx(200, abs=20)
    assert "lol" in corpus.split("test").texts
    assert "lol" not in corpus.split("train").texts


def test_ones_own_split_loses_the_training_rows_of_held_out_groups():
    frame = posts().assign(split=["test"] * 20 + ["train"] * 1980)
    corpus = without_held_out_copies(load(frame))
    assert len(corpus.split("test")) == 20
    assert set(corpus.split("train").groups).isdisjoint(corpus.split("test").groups)


def test_a_models_own_data_is_split_as_in_training_without_the_flag():
    frame, plain = posts(), DataOptions()
    assert load(frame, options=plain, trained_with=BY_AUTHOR).fingerprint() == (
        load(frame).fingerprint()
    )
    assert load(frame.drop(columns="author"), options=plain, trained_with=BY_AUTHOR).groups is None


def test_the_flag_reads_a_nested_field(cli, tmp_path):
    frame = posts(200).assign(author=[1, 2] * 100)
    frame.assign(user=[{"id": n} for n in frame.pop("author")]).to_json(
        tmp_path / "posts.jsonl", orient="records", lines=True
    )
    finished = cli("train", "--model=ngrams", "--data=posts.jsonl", "--group-column=user.id")
    assert "groups in 'user.id'" in finished.stderr
    assert "is in only 2 group(s)" in finished.stderr
    assert finished.returncode == 2


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (posts().rename(columns={"author": "authors"}), "--group-column. Did you mean 'authors'"),
        (posts().assign(author=None), "'author' of dataframe is empty"),
        (posts(authors=5).assign(split=["test", "train"] * 1000), "--split-column none"),
    ],
)
def test_groups_that_cannot_work_are_refused(frame, message):
    with pytest.raises(HatekerasError, match=message):
        without_held_out_copies(ready_for_training(load(frame)))


def test_a_named_dataset_has_no_groups():
    with pytest.raises(HatekerasError, match="is for your own tables"):
        load_data(["sample"], BY_AUTHOR, "standard")
