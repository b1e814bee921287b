import math

import pandas as pd
import pytest

from hatekeras import HatekerasError
from hatekeras.data.corpus import Corpus
from hatekeras.rebuild import written
from hatekeras.rebuild.leaks import HeldOutTexts
from hatekeras.rebuild.written import (
    counts_by_kind,
    read_written,
    relabelled_rows,
    text_hash,
    written_rows,
)
from hatekeras.tasks import HATEFUL_OR_NOT

HATE, CIVIL = "Blorgs should all be driven out", "The bus was late"
ROWS = pd.DataFrame(
    {"text": [HATE, CIVIL], "source": "dynahate", "hate": [1, 0], "is_civil": [False, True]}
)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(written, "FOLDER", tmp_path)

    def write(name, rows, columns=("pair", "label", "text")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pd.DataFrame(rows, columns=columns).to_csv(tmp_path / name, index=False)

    return write


def twins(first, second):
    return [(n, label, f"{text} {n}") for n in range(80) for label, text in (first, second)]


def held_out(*texts, source="cad"):
    return HeldOutTexts(pd.DataFrame({"text": texts, "source": source}))


def test_twins_stay_in_one_split_and_test_texts_in_their_own(write):
    write("warnings.csv", twins(("threat", "watch your back"), ("harmless", "watch your step")))
    write("test/warnings.csv", [("", "harmless", "null")])
    train, validation, test = map(read_written, ("train", "validation", "test"))
    assert len(train) + len(validation) == 160
    assert 0 < len(validation) < 40
    assert set(train["pair"]).isdisjoint(validation["pair"])
    assert test["text"].tolist() == ["null"]


def test_a_file_with_an_unknown_label_or_no_labels_is_named(write):
    write("warnings.csv", [(1, "thread", "watch out")])
    with pytest.raises(HatekerasError, match=r"warnings.csv has the label 'thread'.*threat"):
        read_written("train")
    write("warnings.csv", ["watch out"], ["text"])
    with pytest.raises(HatekerasError, match=r"warnings.csv must be .* with the columns"):
        read_written("train")


def test_a_label_teaches_only_what_it_says(write):
    write("mixed.csv", twins(("threat", "watch your back"), ("self_harm", "I give up")))
    threat, distress = written_rows({"mixed": 2}, ROWS, lambda rows: rows, "").to_dict("records")
    assert threat["threat"] > 0.5 > threat["self_harm"]
    assert math.isnan(threat["insult"])
    assert distress["self_harm"] > 0.5 > max(distress["threat"], distress["insult"])
    with pytest.raises(HatekerasError, match="no training texts of the kinds 'slogans'"):
        written_rows({"slogans": 2}, ROWS, lambda rows: rows, "")


def test_a_frame_quotes_hate_and_is_put_beside_a_comment_only_when_used_again(write):
    write("quotations.csv", twins(("hate", "{quote} So true"), ("harmless", "{quote} How vile")))
    once = len(read_written("train"))
    rows = written_rows({"quotations": 2 * once + 1}, ROWS, lambda rows: rows, "")
    assert len(rows) == 2 * once + 1
    assert rows["text"].str.contains(HATE).all()
    assert (rows["text"].str.contains("So true") == (rows["hate"] == 1)).all()
    is_beside = rows["text"].str.contains(CIVIL)
    assert (is_beside[:once].any(), is_beside[once:].any()) == (False, True)


def test_a_star_stands_for_each_language_that_is_not_named(write):
    for name in ("threats", "es/threats", "ko/threats", "test/threats", "es/names"):
        write(f"{name}.csv", [("", "harmless", "text")])
    counts = counts_by_kind({"ko/threats": 1, "*/threats": 2, "threats": 3})
    assert counts == {"ko/threats": 1, "es/threats": 2, "threats": 3}
    assert read_written("test", "es").empty


def test_a_frame_quotes_hate_of_its_own_language_or_is_left_out(write):
    for code in ("zh", "nl"):
        write(f"{code}/quotations.csv", twins(("hate", "{quote} 对"), ("harmless", "{quote} 错")))
    hate, civil = "布罗格人都应该被赶出去", "公交车晚点了"
    too_long = [hate * 4, civil * 6]
    chinese = pd.concat([ROWS.assign(text=[hate, civil]), ROWS.assign(text=too_long)])
    pool = pd.concat([ROWS, chinese.assign(source="cold")], ignore_index=True)
    rows = written_rows({"*/quotations": 300}, pool, lambda rows: rows, "")
    assert rows["source"].tolist() == ["zh/quotations"] * 300
    assert set(rows["text"].str.count(hate)) == {1}
    assert set(rows["text"].str.count(civil)) == {0, 1}
    assert not rows["text"].str.contains("[a-z]").any()


def test_a_label_finds_its_text_by_hash_and_the_later_one_wins(write):
    columns = ["hash", "label"]
    write("labels/a.csv", [(text_hash(CIVIL), "hate"), (text_hash("held out"), "hate")], columns)
    write("labels/b.csv", [(text_hash(CIVIL), "threat")], columns)
    assert relabelled_rows(ROWS, ["a"])[["text", "hate"]].to_numpy().tolist() == [[CIVIL, 1]]
    assert relabelled_rows(ROWS, ["a", "b"])["hate"].tolist() == [0]
    assert relabelled_rows(ROWS, []).empty


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("I know which way you walk home at 9, Sam.", False),
        ("[USER] i know which way you walk home at sam", False),
        ("I know which way you drive home at 10, Sam", False),
        ("I know which bus goes home, Sam", True),
        ("🙂", False),
        ("🙃", True),
    ],
)
def test_a_copy_or_a_near_copy_of_a_held_out_text_is_dropped(text, is_kept):
    texts = held_out("I know which way you walk home at 9, Sam.", "🙂")
    assert len(texts.without_copies(pd.DataFrame({"text": [text], "source": "ghc"}))) == is_kept


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("@小明我知道你每天晚上走哪条路回家别忘了", False),
        ("我知道你每天早上走哪条路回家别忘了", False),
        ("我知道哪路公交车到你家", True),
        ("मुझे पता है तुम रोज़ किस रास्ते से दफ़्तर जाते हो", False),
        ("मुझे पता है बस कब आती है", True),
    ],
)
def test_near_copies_are_found_in_chinese_and_hindi(text, is_kept):
    texts = held_out("我知道你每天晚上走哪条路回家别忘了", "मुझे पता है तुम रोज़ किस रास्ते से घर जाते हो")
    assert len(texts.without_copies(pd.DataFrame({"text": [text], "source": "cold"}))) == is_kept


@pytest.mark.parametrize("text", [f"{HATE} of this town", f"{HATE} of this city"])
def test_only_dynahate_itself_may_have_the_twin_of_one_of_its_held_out_texts(text):
    rows = pd.DataFrame({"text": text, "source": ["dynahate", "hatemoji", "cad"]})
    kept = held_out(f"{HATE} of this town", source="dynahate").without_copies(rows)
    assert kept["source"].tolist() == ["dynahate"]
    assert held_out(f"{HATE} of this town").without_copies(rows).empty


def test_a_long_held_out_text_is_dropped_before_it_is_cut():
    texts = ROWS["text"].to_numpy(object)
    corpus = Corpus("cmv", HATEFUL_OR_NOT, texts, texts, ROWS["hate"].to_numpy(), texts)
    assert held_out("the BUS was late!").without_equals(corpus).texts.tolist() == [HATE]


@pytest.mark.parametrize("language", ["en", *sorted(p.name for p in written.FOLDER.glob("??"))])
def test_the_shipped_files_can_be_read_and_only_quotations_are_frames(language):
    train, validation, test = (read_written(s, language) for s in ("train", "validation", "test"))
    assert {"threat", "self_harm", "harmless"} <= set(train["label"]) & set(test["label"])
    rows = pd.concat([train, validation, test])
    is_frame = rows["text"].str.contains(written.QUOTE, regex=False)
    assert set(rows["source"][is_frame != rows["source"].str.endswith("quotations")]) == set()
