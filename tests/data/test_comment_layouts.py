import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from hatekeras.data.catalog import load_dataset
from hatekeras.data.comment_layouts import detokenised
from hatekeras.data.corpus import UNLABELLED
from hatekeras.data.layouts import LAYOUTS


def read(layout, folder, **files):
    paths = [folder / name.replace("_", ".") for name in files]
    for path, columns in zip(paths, files.values(), strict=True):
        pd.DataFrame(columns).to_csv(path, sep="\t" if path.suffix == ".tsv" else ",", index=False)
    return list(LAYOUTS[layout](paths))


@pytest.mark.parametrize(
    ("published", "text"),
    [
        (' rt : well , is it late ? " " "', "well, is it late?"),
        ('a " fine day " " ( for some ) .', 'a "fine day" (for some).'),
        ("the ( ( ( owls ) ) ) aren't ' wise '", "the (((owls))) aren't 'wise'"),
        ("Rtl is a channel.", "Rtl is a channel."),
    ],
)
def test_a_tokenisers_spaces_are_removed(published, text):
    assert detokenised(published) == text


def test_a_comment_in_two_jigsaw_files_keeps_its_six_labels_and_others_have_one(tmp_path):
    six = dict.fromkeys(["toxic", "severe_toxic", "obscene", "insult", "identity_hate"], 0)
    rows = read(
        "jigsaw",
        tmp_path,
        a_csv={"threat": [1], "original_text": ['"\nsee ""you"" soon"'], **six},
        b_csv={"comment_text": ['see "you"  soon', "nice edit"], "labels": [1, 0]},
    )
    assert [(row["text"], row["toxic"], row["threat"]) for row in rows] == [
        ('see "you" soon', "0", "1.0"),
        ("nice edit", "0", ""),
    ]


def test_cad_has_its_line_breaks_and_a_column_for_each_label(tmp_path):
    text, labels = (
        "[linebreak] one [linebreak]  [linebreak] two",
        "CounterSpeech,PersonDirectedAbuse",
    )
    (row,) = read("cad", tmp_path, a_tsv={"text": [text], "labels": [labels]})
    assert row["text"] == "one\ntwo"
    assert [row[name] for name in ("PersonDirectedAbuse", "IdentityDirectedAbuse")] == ["1", "0"]


def test_hatexplain_loses_its_tags(tmp_path):
    (row,) = read("hatexplain", tmp_path, a_csv={"comment": ["<user> has <number> cats"]})
    assert row["text"] == "@user has cats"


def test_toxichat_leaves_out_what_language_models_wrote(tmp_path):
    thread = {
        "reddit_thread": [{"text": " Title: Tea \n Milk first? ", "offense_label": "Safe"}],
        "final_gpt3_response": {"text": "Never.", "offense_label": "Offensive"},
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(thread))
    rows = list(LAYOUTS["toxichat"]([tmp_path / "a.jsonl"]))
    assert rows == [{"text": "Tea \n Milk first?", "offensive": "0"}]


def test_convabuse_has_a_row_for_each_text_with_its_raters_shares(tmp_path):
    votes = {"is_abuse.-1": [1, 0], "is_abuse.-2": [0, 1], "is_abuse.-3": 0}
    rows = read("convabuse", tmp_path, a_csv={"user": "NA", **votes, "type.sex_harassment": [0, 1]})
    assert rows == [{"text": "NA", "abuse": "1.0", "type.sex_harassment": "0.5"}]


def test_sbic_leaves_out_davidsons_tweets(tmp_path):
    rows = read("sbic", tmp_path, a_csv={"post": ["a", "b"], "dataSource": ["t/davidson", "Gab"]})
    assert [row["post"] for row in rows] == ["b"]


def test_a_writers_posts_share_a_split_even_where_their_list_is_cut_off(tmp_path):
    users = [f"user-{number}" for number in range(40)]
    posts = """['I baked\\xe2\\x80\\xa6 bread', "It's raining", 'and th"""
    rows = read("cssrs", tmp_path, a_csv={"User": users, "Post": posts, "Label": "Indicator"})
    assert [row["text"] for row in rows[:3]] == ["I baked  bread", "It's raining", "and th"]
    assert {row["at_risk"] for row in rows} == {"0"}
    assert len({(row["id"].rpartition("-")[0], row["split"]) for row in rows}) == len(users)
    assert {row["split"] for row in rows} == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("name", "sizes", "hateful", "fingerprint"),
    [
        ("implicit-hate", (17184, 2148, 2148), 8189, "d965c22c1b30"),
        ("ghc", (17628, 2204, 2204), 1941, "b9ea1bc4639d"),
        ("cad", (12225, 1359, 4526), 1791, "c400d9b6a9ba"),
        ("hatexplain", (16087, 2011, 2011), 6484, "ee676c3dd745"),
        ("toxichat", (3211, 708, 704), 0, "13b57cb7ff40"),
        ("convabuse", (2329, 292, 292), 0, "5b02cadf9a8c"),
        ("sbic", (7035, 879, 879), 0, "701cd8bfe6a9"),
        ("cssrs", (6982, 933, 1222), 0, "887098a8a7c1"),
    ],
)
def test_the_splits_never_change(public_data, name, sizes, hateful, fingerprint):
    # The ready models learn from these training rows, and are measured on the others.
    corpus = load_dataset(name)
    assert Counter(corpus.splits) == dict(zip(("train", "validation", "test"), sizes, strict=True))
    assert (corpus.is_hateful.sum(), corpus.fingerprint()[:12]) == (hateful, fingerprint)


def test_a_label_that_jigsaw_lacks_is_missing_and_not_a_no(public_data):
    jigsaw = load_dataset("jigsaw")
    is_missing = np.isnan(jigsaw.attribute("threat"))
    assert (len(jigsaw), is_missing.sum()) == (28452, 18956)
    assert ((jigsaw.labels == UNLABELLED) == is_missing).all()
    assert jigsaw.fingerprint()[:12] == "91c412dd0bbe"
