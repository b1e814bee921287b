import json
import tarfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from support.tables import write_csv

from hatekeras import HatekerasError
from hatekeras.data.catalog import load_dataset
from hatekeras.data.duplicates import duplicate_key
from hatekeras.data.layouts import LAYOUTS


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
    for split, share in (("train", 0.8), ("validation", 0.1), ("test", 0.1)):
        part = davidson.split(split)
        assert part.class_counts() == pytest.approx(share * davidson.class_counts(), abs=1)
        keys[split] = set(map(duplicate_key, part.texts))
    assert sum(map(len, keys.values())) == len(set.union(*keys.values()))


def test_davidsons_split_never_changes(public_data):
    # Published figures and stored predictions rest on this very split.
    assert (
        load_dataset("davidson").fingerprint()
        == "6212c60e8245a71da83ee9df2bb7210976a088dc9fde894e2eaf11b635ab0315"
    )


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("hateval-en", {"train": (3783, 9000), "validation": (427, 1000), "test": (1252, 2970)}),
        ("hateval-es", {"train+validation": (1857, 4500), "test": (222, 500)}),
        ("hateval-en-b", {"train+validation": (3783, 9000), "test": (427, 1000)}),
        ("hateval-es-b", {"train+validation": (1857, 4500), "test": (222, 500)}),
        ("olid", {"train+validation": (4400, 13240), "test": (240, 860)}),
        ("dynahate", {"train+validation+test": (22157, 41115)}),
        ("mhs", {"train": (10374, 20692), "validation": (233, 500), "test": (989, 2000)}),
        ("hatemoji", {"train": (2387, 4728), "validation": (270, 591), "test": (308, 593)}),
        ("edos", {"train": (3398, 14000), "validation": (486, 2000), "test": (970, 4000)}),
        ("gahd", {"train+validation+test": (4666, 10996)}),
        ("germeval2018", {"train+validation": (1022, 5009), "test": (773, 3532)}),
        ("hatecheck", {"test": (2563, 3728)}),
        ("dho", {"train+validation+test": (1430 + 3783 + 427 + 1252, 24783 + 12970 + 14100)}),
    ],
)
def test_counts_are_the_published_ones(public_data, name, sizes):
    corpus = load_dataset(name)
    for splits, counts in sizes.items():
        rows = corpus.take(np.isin(corpus.splits, splits.split("+")))
        assert (rows.class_counts()[corpus.task.hateful_indices].sum(), len(rows)) == counts
    assert len(set(corpus.ids)) == len(corpus) == sum(size for _, size in sizes.values())


@pytest.mark.parametrize(
    ("name", "rows", "attribute", "positive"),
    [
        ("edos", 20000, "sexist_threat", 443),
        ("cmv", 8987, "personal_attack", 1291),
        ("goemotions", 54263, "anger", 1960),
        ("toxic-spans", 16100, "threat", 121),
        ("germeval2018", 8541, "toxicity", 2890),
    ],
)
def test_attributes_are_read_from_each_layout(public_data, name, rows, attribute, positive):
    corpus = load_dataset(name)
    assert (len(corpus), (corpus.attribute(attribute) >= 0.5).sum()) == (rows, positive)
    assert set(corpus.splits) == {"train", "validation", "test"}


def test_the_test_comments_of_toxic_spans_are_not_trained_on(public_data):
    tested = pd.read_csv(public_data / "toxic-spans/tsd_test.csv")["text"]
    assert set(tested) == set(load_dataset("toxic-spans").split("test").texts)


def test_a_discussion_stays_in_one_split_and_a_shared_comment_counts_once(tmp_path):
    with tarfile.open(tmp_path / "threads.tar.bz2", "w:bz2") as archive:
        for number in range(80):
            link = f"t3_{number // 2}"
            names = (f"{link} first", f"{link} reply {number}")
            comments = [{"id": n, "link_id": link, "body": n, "violated_rule": 0} for n in names]
            (tmp_path / "thread").write_text("\n".join(map(json.dumps, comments)))
            archive.add(tmp_path / "thread", f"threads/{number}.json")
    rows = list(LAYOUTS["threads"]([tmp_path / "threads.tar.bz2"]))
    assert len(rows) == 40 * 3
    assert len({(row["text"].split()[0], row["split"]) for row in rows}) == 40
    assert {row["split"] for row in rows} == {"train", "validation", "test"}


def test_task_b_has_five_classes(public_data):
    dev = load_dataset("hateval-en-b").split("test")
    assert dev.class_counts().tolist() == [573, 113, 95, 110, 109]


def test_dho_has_the_class_shares_that_the_paper_implies(public_data):
    dho = load_dataset("dho")
    assert dho.class_counts() / len(dho) == pytest.approx([0.133, 0.459, 0.408], abs=0.001)
    assert set(dho.split("train").duplicate_keys).isdisjoint(dho.split("test").duplicate_keys)


def test_zhous_protocol_tests_on_dev(public_data):
    standard, zhou = load_dataset("hateval-en"), load_dataset("hateval-en", "zhou")
    assert zhou.split("test").ids.tolist() == standard.split("validation").ids.tolist()
    assert (len(zhou.split("train")), len(zhou.split("validation"))) == (8100, 900)
    assert "under Zhou's protocol" in zhou.caveats[-1]


def test_hateval_opens_in_each_form(public_data, mirror, monkeypatch, tmp_path):
    expected = load_dataset("hateval-en")
    monkeypatch.setenv("HATEKERAS_DATA", str(tmp_path))
    (tmp_path / "hateval").mkdir()
    for part in ("train", "dev"):
        lines = (public_data / "hateval" / f"{part}_en.tsv").read_text("utf-8").strip().split("\n")
        header, *rows = (line.split("\t") for line in lines)
        write_csv(tmp_path / "hateval" / f"hateval2019_en_{part}.csv", rows, header)
    from_csv = load_dataset("hateval-en")
    assert from_csv.texts.tolist() == expected.texts[:10_000].tolist()
    assert "as it has no test split here" in from_csv.caveats[-1]

    monkeypatch.delenv("HATEKERAS_DATA")
    for path in (public_data / "tweeteval" / "hate").iterdir():
        mirror.files[f"/tweeteval/hate/{path.name}"] = path.read_bytes()
    downloaded = load_dataset("hateval-en")
    # Seven of its training lines are empty, and dropping them would shift every later label.
    assert downloaded.split("train").texts.tolist().count("") == 7
    assert Counter(zip(downloaded.splits, downloaded.labels, strict=True)) == Counter(
        zip(expected.splits, expected.labels, strict=True)
    )
    assert not any("hateval/" in request for request in mirror.requests)


def test_a_supplied_file_with_a_wrong_label_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("HATEKERAS_DATA", str(tmp_path))
    (tmp_path / "hateval").mkdir()
    (tmp_path / "hateval" / "train_es.tsv").write_text("id\ttext\tHS\tTR\tAG\n1\thola\t0\t1\t0\n")
    with pytest.raises(HatekerasError, match=r"train_es.tsv is not .* row 1 has the label '010'"):
        load_dataset("hateval-es-b")
