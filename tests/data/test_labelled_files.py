"""The layouts in which labelled files come, and what their labels mean."""

import json
import logging
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from hatekeras import HatekerasError
from hatekeras.data.loading import load_data
from hatekeras.files.tables.table import DataOptions, FrameSource

NAN = np.nan


@pytest.fixture
def load(tmp_path, caplog):
    """Returns a function that reads a table's text, or records saved as JSON Lines."""
    caplog.set_level(logging.INFO)

    def corpus(content, name="posts.csv", **options):
        if not isinstance(content, str):
            content, name = "\n".join(map(json.dumps, content)), "posts.jsonl"
        (tmp_path / name).write_text(content)
        return load_data([str(tmp_path / name)], DataOptions(**options), "standard")

    return corpus


def classes(corpus):
    names = (corpus.task.classes[label] for label in corpus.labels)
    return dict(zip(corpus.texts, names, strict=True))


def hateful(corpus):
    return "".join(corpus.texts[corpus.is_hateful]), len(corpus)


def assert_attributes(corpus, **expected):
    assert corpus.attributes.keys() == expected.keys()
    for name, shares in expected.items():
        np.testing.assert_allclose(corpus.attributes[name], shares, rtol=1e-6)


def test_a_column_for_each_kind(load, caplog):
    corpus = load("comment_text,toxic,obscene,identity_hate\na,1,0,1\nb,1,-1,0\nc,-1,-1,-1\nd,0,,0")
    assert classes(corpus) == {"a": "hateful", "b": "not_hateful", "d": "not_hateful"}
    assert_attributes(
        corpus, identity_attack=[1, 0, 0], toxicity=[1, 1, 0], profanity=[0, NAN, NAN]
    )
    assert "labels in 'identity_hate'" in caplog.text
    assert "no label: 1 (line 4)" in caplog.text


def test_civil_comments_shares(load):
    corpus = load(
        "target,comment_text,severe_toxicity,identity_attack,muslim,toxicity_annotator_count\n"
        "0.9,a,0.1,0.5,1.0,10\n0.8,b,0.0,0.49,0.0,10\n"
    )
    assert hateful(corpus) == ("a", 2)
    assert_attributes(
        corpus, identity_attack=[0.5, 0.49], toxicity=[0.9, 0.8], severe_toxicity=[0.1, 0]
    )


@pytest.mark.parametrize(
    "content",
    [
        "text;isHate\na;1.0\nb;0,5\nc;0.4\nd;0",
        "text,hate\na,100%\nb,50%\nc,40%\nd,0%",
        "text,hate,raters\na,3,3\nb,2,4\nc,1,3\nd,0,3\ne,0,0",
        "text,hate,offensive,neither\na,3,0,0\nb,2,1,0\nc,1,2,0\nd,0,0,3\ne,1,1,1",
        "text,hate,offensive,neither\na,1,0,0\nb,1,0,0\nc,0,1,0\nd,0,0,1",
        "text,hate,insult,clean\na,1,1,0\nb,1,0,0\nc,0,1,0\nd,0,0,1",
        "text,rater_1,rater_2\na,hate,hate\nb,,hate\nc,ok,ok\nd,ok,\ne,ok,hate",
        "text,label,worker_id\na,hate,1\na,hate,2\na,ok,3\nb,hate,1\nc,ok,1\nd,ok,1",
        "text,label\na,\"['hate', 'hate', 'ok']\"\nb,['hate']\nc,['ok']\nd,ok",
        "text,label\na,hate#insult\nb,hate\nc,insult\nd,ok",
    ],
)
def test_shares_counts_and_raters(load, content):
    assert hateful(load(content)) == ("ab", 4)


def test_a_raters_repeated_rows_are_one_vote(load):
    rows = ["a,1,w1", "a,1,w2", *["a,0,w3"] * 3, *["b,1,w1"] * 3, "b,0,w2", "b,0,w3"]
    # A rater's last answer counts, and rows with no rater are separate votes.
    rows += ["c,0,w1", "c,1,w1", "c,,w1", "d,1,", "d,1,", "d,0,"]
    assert hateful(load("\n".join(["text,hate,WorkerId", *rows]))) == ("acd", 4)
    twice = task("e", "Hate", "Hate", "Hate", completed_by=1)
    twice["annotations"] += task("e", "OK", "OK")["annotations"]
    assert classes(load([twice, task("f", "Hate")])) == {"e": "ok", "f": "hate"}


def test_fasttexts_format(load):
    content = "__label__hate a, b\n\n__label__ok c\nd __label__ok\n"
    assert classes(load(content, "train.txt")) == {"a, b": "hate", "c": "ok", "d": "ok"}
    several = load("__label__hate __label__insult a\n__label__insult b\n__label__ok c", "a.txt")
    assert hateful(several) == ("a", 3)


def test_a_table_of_labels_with_a_file_for_each_text(tmp_path):
    (tmp_path / "labels.csv").write_text("file_id,user_id,label\n7_1,3,hate\n7_2,4,noHate\n")
    for name, text in {"all/7_1": "a\nb\n", "all/7_2": "c", "sampled/7_1": "a copy"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text)
    assert hateful(load_data([str(tmp_path)], DataOptions(), "standard")) == ("a\nb", 2)
    with pytest.raises(HatekerasError, match="give the folder that contains both"):
        load_data([str(tmp_path / "labels.csv")], DataOptions(), "standard")


def test_a_folders_tables_keep_the_splits_in_their_names(tmp_path):
    (tmp_path / "train.csv").write_text("text,label\na,hate\nb,ok")
    (tmp_path / "dev.csv").write_text("comment,label\nc,hate")
    (tmp_path / "test.jsonl").write_text('{"body": "d", "label": "ok"}')
    corpus = load_data([str(tmp_path)], DataOptions(), "standard")
    expected = {"a": "train", "b": "train", "c": "validation", "d": "test"}
    assert dict(zip(corpus.texts, corpus.splits, strict=True)) == expected


def test_a_share_of_unknown_meaning_is_not_called_hate(load):
    content = "text,label\na,0.9\nb,0.1"
    assert load(content).task.hateful == ()
    assert hateful(load(content, hateful=("1",))) == ("a", 2)
    with pytest.raises(HatekerasError, match="neither shares from 0 to 1"):
        load("text,label\n" + "\n".join(f"a,{n / 3 - 2}" for n in range(12)))


@pytest.mark.parametrize(
    "content",
    [
        "text,is_hate\na,0.2\nb,0.9\nc,about 0.5",
        "text,is_hate\na,0.2\nb,0.9\nTotal,1.1",
        "text,hate,insult\na,1,0\nb,0,1\nc,0,#DIV/0!",
    ],
)
def test_one_odd_cell_among_shares_is_named(load, content):
    with pytest.raises(HatekerasError, match=r"from 0 to 1, but also '(about|1\.1|#div)"):
        load(content)


def test_a_tick_is_a_yes_and_the_empty_cells_beside_it_are_noes(load):
    corpus = load("text,hate,insult\na,X,\nb,,x\nc,,")
    assert corpus.is_hateful.tolist() == [True, False, False]
    assert corpus.attributes["insult"].tolist() == [0, 1, 0]


def test_a_named_column_of_votes_finds_its_total(load):
    corpus = load("text,hate_votes,raters\na,2,3\nb,2,5\nc,0,3", label_column=("hate_votes",))
    assert corpus.is_hateful.tolist() == [True, False, False]


def test_minus_one_is_a_class_where_it_may_be_one(load):
    assert load("text,label\na,-1\nb,0\nc,1").task.classes == ("-1", "0", "1")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,toxic,insult\na,1,0\nb,0,0", 2),
        ("text,label,hate_score\na,hateful,0.9\nb,not_hateful,0.1", 2),
        ("a nice day\tOTHER\tOTHER\nso rude\tOFFENSE\tINSULT\nbye\tOTHER\tOTHER", 3),
    ],
)
def test_where_two_readings_are_plausible_the_flags_given_work(cli, tmp_path, content, expected):
    (tmp_path / "a.txt").write_text(content)
    refused = cli("data", "inspect", "a.txt")
    assert refused.returncode == 2
    for flags in map(shlex.split, re.findall(r"pass (--.*?)\.\s", refused.stderr)):
        found = json.loads(cli("data", "inspect", "a.txt", "--json", *flags).stdout)
    assert (found["hateful"], found["rows"]) == (1, expected)
    assert sum(found["classes"].values()) == found["rows"]


@pytest.mark.parametrize("column", ["verdict", "input_label"])
def test_our_own_answers_are_not_the_truth(load, column):
    content = f"text,{column},label,hate_score,decision\na,hate,ok,0.1,allow\nb,ok,hate,0.9,block"
    assert hateful(load(content)) == ("a", 2)


def test_several_label_columns_become_attributes(load):
    content = "text,spam,hate,kind\na,yes,1,Slur\nb,no,0,none\nc,,0,threat"
    corpus = load(content, label_column=("spam", "hate", "kind", "absent"))
    assert hateful(corpus) == ("a", 3)
    assert_attributes(corpus, spam=[1, 0, NAN], slur=[1, 0, 0], threat=[0, 0, 1])


def test_prodigys_answers(load):
    def asked(text, label, answer):
        return {"text": text, "label": label, "answer": answer}

    rows = [
        asked("a", "HATE", "accept"),
        asked("b", "HATE", "reject"),
        asked("c", "HATE", "ignore"),
    ]
    assert classes(load(rows)) == {"a": "hate", "b": "not_hate"}
    corpus = load([*rows, asked("b", "SPAM", "accept")])
    assert hateful(corpus) == ("a", 2)
    assert_attributes(corpus, spam=[NAN, 1])
    chosen = [("a", ["HATE"], "accept"), ("b", ["OK"], "accept"), ("c", ["HATE"], "reject")]
    rows = [dict(zip(("text", "accept", "answer"), row, strict=True)) for row in chosen]
    assert classes(load(rows)) == {"a": "hate", "b": "ok"}


def task(text, *choices, question="kind", **more):
    results = [[{"from_name": question, "value": {"choices": [choice]}}] for choice in choices]
    annotations = [{"result": result, **more} for result in results]
    return {"data": {"text": text}, "annotations": annotations, "predictions": annotations}


def test_label_studios_annotations(load, caplog):
    tasks = [task("a", "Hate", "Hate", "OK"), task("b", "OK"), task("c"), task("d", "Hate", "OK")]
    tasks.append(task("e", "Hate", was_cancelled=True))
    assert classes(load(json.dumps(tasks), "tasks.json")) == {"a": "hate", "b": "ok"}
    assert "a tie between raters: 1 (record 4)" in caplog.text
    tasks.append(task("f", "Sad", question="mood"))
    with pytest.raises(HatekerasError, match="--label-column kind or --label-column mood"):
        load(tasks)
    assert len(load(tasks, label_column=("kind",))) == 2
    flat = "annotation_id,annotator,lead_time,kind,text\n1,7,2.5,Hate,a\n2,7,1.5,OK,b"
    assert hateful(load(flat)) == ("a", 2)


def test_doccanos_lists(load):
    def rows(*labels):
        return [{"text": text, "label": each} for text, each in zip("abc", labels, strict=True)]

    assert classes(load(rows(["hate"], ["ok"], []))) == {"a": "hate", "b": "ok"}
    corpus = load(rows(["hate", "insult"], ["insult"], []))
    assert hateful(corpus) == ("a", 3)
    assert_attributes(corpus, hate=[1, 0, 0], insult=[1, 1, 0])
    several = rows(["slur", "spam"], ["ok"], [])
    with pytest.raises(HatekerasError, match="Name each that is hateful with --hateful"):
        load(several)
    assert hateful(load(several, hateful=("slur",))) == ("a", 2)


def test_hatexplains_tokens_and_votes(load):
    def post(text, *votes):
        return {"post_tokens": text.split(), "annotators": [{"label": vote} for vote in votes]}

    posts = {
        "p1": post("go away", "hatespeech", "normal", "hatespeech"),
        "p2": post("good day", "normal", "normal", "offensive"),
        "p3": post("who knows", "normal", "hatespeech", "offensive"),
    }
    found = classes(load(json.dumps(posts), "dataset.json"))
    assert found == {"go away": "hatespeech", "good day": "normal"}


def test_a_dotted_path_reaches_into_records_and_lists(load):
    rows = [
        {"post": {"words": "a"}, "reviews": [{"said": "ok"}, {"said": "hate"}, {"said": "hate"}]},
        {"post": {"words": "b"}, "reviews": [{"said": "ok"}]},
    ]
    text = {"text_column": ("post.words",)}
    assert classes(load(rows, label_column=("reviews.said",), **text)) == {"a": "hate", "b": "ok"}
    assert classes(load(rows, label_column=("reviews.0.said",), **text)) == {"a": "ok", "b": "ok"}


def test_a_dataframe_with_arrays_in_its_cells():
    frame = pd.DataFrame({"text": ["a", "b"], "hate": [np.array([1, 1, 0]), np.array([0, 0, 1])]})
    assert hateful(load_data([FrameSource(frame)], DataOptions(), "standard")) == ("a", 2)


def test_attributes_follow_their_rows_through_several_files(tmp_path):
    (tmp_path / "a.csv").write_text("text,hate,insult\na,1,1\nb,0,0")
    (tmp_path / "b.csv").write_text("text,hate,threat\nc,1,0\nd,0,1")
    corpus = load_data(
        [str(tmp_path / "a.csv"), str(tmp_path / "b.csv")], DataOptions(), "standard"
    )
    assert_attributes(corpus.take(np.array([3, 0])), insult=[NAN, 1], threat=[1, NAN])
