"""From `--data` and its flags to a corpus that is ready for training."""

import logging
from collections import Counter

import pytest
from support.tables import posts, write_csv

from hatekeras import HatekerasError
from hatekeras.data.corpus import sources_of
from hatekeras.data.loading import load_data
from hatekeras.data.readiness import ready_for_training
from hatekeras.files.tables.table import DataOptions
from hatekeras.recipes.loading import load_recipe
from hatekeras.server.feedback import Feedback
from hatekeras.training.planning import make_plan

WITH_SPLIT = ("text", "label", "Split")


@pytest.fixture
def save(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    return lambda rows, name="posts.csv", **more: write_csv(tmp_path / name, rows, **more)


def load(*sources, protocol="standard", **options):
    return ready_for_training(load_data(sources, DataOptions(**options), protocol))


def in_splits(*splits):
    return [(*row, split) for split in splits for row in posts("hate", "ok", topic=split)]


def test_a_messy_file_gives_the_clean_files_corpus(save, tmp_path):
    clean = load(save(posts("hate", "not hate")))
    spellings = ["Hate", "NOT HATE", "hate ", "not_hate", "HATE", " not hate"]
    lines = [f"{text}\t{spellings[n % 6]}" for n, (text, _) in enumerate(posts("a", "b"))]
    content = "\r\n".join(["March", "", " Comment \tCLASS", *lines])
    (tmp_path / "posts.txt").write_bytes(content.encode("utf-16"))
    assert load(str(tmp_path / "posts.txt")).fingerprint() == clean.fingerprint()
    assert (clean.task.classes, clean.task.hateful) == (("hate", "not hate"), ("hate",))
    assert Counter(clean.splits) == {"train": 16, "validation": 2, "test": 2}


def test_rows_left_out_are_counted_with_their_place(save, caplog):
    odd = [("", "ok"), ("a", ""), ("b", "N/A"), ("x" * 100_001, "ok"), ("NA", "ok"), ("12", "ok")]
    corpus = load(save([*odd, *posts("hate", "ok")]))
    assert (corpus.texts[:2].tolist(), corpus.ids[0], len(corpus)) == (["NA", "12"], "posts:4", 22)
    for report in ("no text: 1 (line 2)", "no label: 2 (line 3, line 4)", "bytes: 1 (line 5)"):
        assert report in caplog.text


def test_a_malformed_row_stops_training_until_it_is_skipped(save, caplog):
    path = save([("a", " b", "ok"), *posts("hate", "ok")])
    with pytest.raises(HatekerasError, match=r"line 2 has 3 cells.*--skip-bad-rows.*1 of 21"):
        load(path)
    assert len(load(path, skip_bad_rows=True)) == 20
    assert "being malformed: 1 (line 2)" in caplog.text


@pytest.mark.parametrize(
    ("given", "protocol", "test_topic", "sizes"),
    [
        (("Train", "dev", "TEST"), "standard", "TEST", (20, 20, 20)),
        (("train", "dev", "test"), "zhou", "dev", (18, 2, 20)),
        (("train", "val"), "standard", "train", (18, 20, 2)),
        (("train", "val"), "zhou", "val", (18, 2, 20)),
        (("train", "test"), "standard", "test", (18, 2, 20)),
        (("train",), "standard", "train", (16, 2, 2)),
    ],
)
def test_a_split_column_is_honoured_and_completed(save, given, protocol, test_topic, sizes):
    corpus = load(save(in_splits(*given), header=WITH_SPLIT), protocol=protocol)
    assert tuple(len(corpus.split(split)) for split in ("train", "validation", "test")) == sizes
    assert {text.split()[0] for text in corpus.split("test").texts} == {test_topic}
    assert any("serves as the test" in c for c in corpus.caveats) == (test_topic in ("dev", "val"))


def test_an_unknown_split_is_named(save):
    path = save(in_splits("train", "March"), header=WITH_SPLIT)
    with pytest.raises(HatekerasError, match=r"line 22 has 'March'.*--split-column none"):
        load(path)
    assert len(load(path, split_column=("none",))) == 40


def test_numbers_need_hateful(save):
    path = save(posts(0, "1.0", 1, 2, 10))
    with pytest.raises(HatekerasError, match=r"'0', '1', '2', '10', do not say.*--hateful"):
        load(path)
    assert load(path, hateful=("10,1.0",)).task.hateful == ("1", "10")


def test_three_texts_of_a_class_are_enough(save):
    corpus = load(save(posts("ok") + posts("hate", each=3, topic="rare")))
    assert set(corpus.splits[corpus.labels == 0]) == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "has no rows"),
        (posts("hate"), {}, "only one class"),
        ([*posts("ok"), ("a", "hate"), ("b", "hate"), ("B!", "hate")], {}, "'hate'.*too small"),
        (posts(*range(101), each=1), {}, "limit of 100 classes"),
        (posts(""), {}, "Every row .* 10 for having no label"),
        (posts("hate", "racism"), {}, "Every class"),
        (posts("hate", "ok"), {"hateful": ("hte",)}, "Did you mean 'hate'"),
        (posts("hate", "ok"), {"map": ("hte=a",)}, "Did you mean 'hate'"),
        (posts("hate", "ok"), {"map": ("hate",)}, "FROM=TO"),
        (posts("hate", "ok"), {"label_column": ("text",)}, "cannot be both"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(save, rows, options, message):
    with pytest.raises(HatekerasError, match=message):
        load(save(rows), **options)


def test_several_sources_need_a_map_and_keep_their_splits(save):
    path = save(posts("Hate", "fine"))
    with pytest.raises(HatekerasError, match=r"posts has 'fine', 'hate'.*--map FROM=TO"):
        load("sample", path)
    both = load("sample", path, map=("hate=hateful", "posts:fine=neither"))
    assert (both.name, both.task) == ("sample+posts", load("sample").task)
    assert both.class_counts().tolist() == [190, 270, 280]
    assert both.splits.tolist() == [*load("sample").splits, *load(path).splits]


def test_one_sources_held_out_text_is_not_learnt_from_another(save, caplog):
    first = save(in_splits("train", "dev", "test"), "a.csv", header=WITH_SPLIT)
    rows = [("TEST number 0!", "hate", "train"), *in_splits("training", "val", "testing")]
    corpus = load(first, save(rows, "b.csv", header=WITH_SPLIT))
    assert len(corpus) == 120
    assert "b:0" not in corpus.ids
    assert "other data holds their text out: 1" in caplog.text


def test_files_with_one_name_get_different_ids(save):
    corpus = load(save(posts("hate", "ok")), save(posts("hate", "ok", topic="b"), "posts.txt"))
    assert len(set(corpus.ids)) == 40


def test_hatecheck_is_never_trained_on(public_data):
    for sources in (["hatecheck"], ["mhs", "hatecheck"]):
        with pytest.raises(HatekerasError, match="'hatecheck' is for testing only"):
            load(*sources)
    with pytest.raises(HatekerasError, match="'hatecheck-de' is for testing only"):
        load("gahd", "hatecheck-de")
    with pytest.raises(HatekerasError, match="for testing only"):
        load(str(public_data / "hatecheck" / "test_suite_cases.csv"))
    cases = set(load_data(["hatecheck"], DataOptions(), "standard").duplicate_keys)
    dynahate = load("dynahate")
    assert 41_050 < len(dynahate) < 41_115
    assert cases.isdisjoint(dynahate.split("train").duplicate_keys)


def test_files_named_after_splits_are_those_splits(save):
    files = [
        save(posts("hate", "ok", topic=split), f"my_{split}.csv") for split in ("train", "test")
    ]
    assert load(*files).split("test").ids.tolist() == [f"my_test:{row}" for row in range(20)]
    assert len(load(*files, split_column=("none",)).split("test")) == 4


@pytest.mark.parametrize(
    "others",
    [
        ["train.csv", "extra.csv"],
        ["extra.csv"],
        ["extra.csv", "with_column.csv"],
        ["train.csv", "more_train.csv", "sample"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize(
    ("name", "split"), [("test", "test"), ("ForumTestSet", "test"), ("dev", "validation")]
)
def test_a_held_out_file_keeps_its_role_whatever_else_is_named(save, others, name, split):
    def source(name):
        if name == "with_column.csv":
            return save([(*row, "train") for row in rows(name)], name, header=WITH_SPLIT)
        return name if name == "sample" else save(rows(name), name)

    def rows(topic):
        return posts("hateful", "offensive", "neither", topic=topic)

    corpus = load(*map(source, [*others, f"{name}.csv"]))
    sources = sources_of(corpus.ids)
    assert corpus.splits[sources == name].tolist() == [split] * 30
    assert set(sources[corpus.splits == split]) - {"sample"} == {name}


def test_a_copy_of_a_held_out_text_is_not_learnt(save, tmp_path):
    def plan(rows):
        return make_plan(load_recipe("cnn0"), [save(rows, header=WITH_SPLIT)], None, tmp_path)

    rows = [("RT Test number 0!", "hate", "train"), *in_splits("train", "dev", "test")]
    assert plan(rows).training_rows.ids.tolist() == [f"posts:{row}" for row in range(1, 21)]
    with pytest.raises(HatekerasError, match="Every training text of class 'hate' is also"):
        plan([row for row in rows if not (row[0].startswith("train") and row[1] == "hate")])


def test_of_a_verdict_that_was_reversed_the_last_counts(tmp_path):
    feedback = Feedback(tmp_path / "feedback.jsonl")
    for text, value in (("one", 1), ("two", 1), ("one", 0)):
        feedback.append(text, "IDENTITY_ATTACK", value)
    corpus = load_data([str(feedback.path)], DataOptions(), "standard")
    assert (corpus.texts.tolist(), corpus.is_hateful.tolist()) == (["two", "one"], [True, False])


def test_a_column_that_mixes_ways_of_saying_yes(save):
    corpus = load(save(posts("TRUE", 1, "yes", "no", 0), header=("text", "is_hate")))
    assert (corpus.class_counts().tolist(), corpus.task.hateful) == ([20, 30], ("1",))
