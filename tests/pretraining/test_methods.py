"""Each method on made-up text with a planted signal: the words of a topic go together."""

import csv
import random

import numpy as np
import pytest
from support import tiny_bert
from support.commands import refusal

from hatekeras.data.catalog import load_dataset
from hatekeras.data.duplicates import duplicate_key
from hatekeras.encoders.sources import find_encoder
from hatekeras.errors import UnavailableError
from hatekeras.files.tables.table import TableOptions
from hatekeras.pretraining.corpus import read_texts
from hatekeras.pretraining.name_histories import read_histories
from hatekeras.pretraining.spool import Spool
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.runs.pretraining import read_record

pytestmark = pytest.mark.usefixtures("plain_graphs")

TOPICS = {"🐶": "a b c d e f", "🍕": "g h i j k l", "🌊": "m n o p q r", "🔥": "s t u v w x"}
TAGS = dict(zip(TOPICS, ["#año", "#two", "#three", "#four"], strict=True))


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


@pytest.fixture
def pretrain(cli, tmp_path):
    rng, rows = random.Random(0), []
    for emoji in list(TOPICS) * 300:
        words = TOPICS[emoji].split()
        text = " ".join(rng.choices(words, k=7))
        label = "hate" if emoji == "🔥" else "ok"
        rows.append([text, f"{text} {TAGS[emoji]} {emoji}", " ".join(words[:3]), label])
    write(tmp_path / "plain.csv", ["text", "description"], [row[::2] for row in rows])
    write(tmp_path / "tweets.csv", ["text", "label"], [row[1::2] for row in rows])

    def run(kind, *flags):
        finished = cli("pretrain", kind, *flags)
        assert finished.returncode == 0, finished.stderr
        folder = tmp_path / "pretrained" / kind
        return read_record(folder).metrics, find_encoder(str(folder))

    return run


def test_word2vec_and_then_hashtags(pretrain):
    metrics, vectors = pretrain("word2vec", "--corpus=tweets.csv", "--width=16", "--epochs=20")
    assert metrics["accuracy"] > 0.75
    assert "#año" in vectors.vocabulary
    metrics, network = pretrain(
        "hashtags", "--corpus=tweets.csv", "--data=tweets.csv", "--epochs=2"
    )
    assert metrics["accuracy"] > 0.9 > 0.5 > metrics["accuracy_by_majority"]
    assert (network.type, network.vocabulary) == ("hashtags", vectors.vocabulary)
    assert np.abs(network.vectors - vectors.vectors).max() > 1e-3


@pytest.mark.slow
def test_the_mentions_of_a_named_dataset_stand_in_for_histories(public_data):
    texts = read_histories(["hateval-es"], TableOptions(), None)
    assert "stand-in" in texts.caveats[0]
    user, *pieces = next(record for record in texts.training if record[0].count(" "))
    assert "".join(pieces) == "".join(filter(str.isalnum, user)).lower()


def test_names(pretrain, tmp_path):
    rng = random.Random(0)
    kinds = [[f"{kind}ñ{letter}" for letter in "abcde"] for kind in "PQRSTU"]
    rows = [(user, "".join(rng.sample(kinds[user % 6], 2))) for _ in "ab" for user in range(900)]
    write(tmp_path / "names.csv", ["User ID", "Screen Name"], rows)
    metrics, pieces = pretrain("names", "--corpus=names.csv", "--width=8", "--epochs=60")
    assert metrics["accuracy"] > 0.75
    assert set(pieces.vocabulary) == {piece.lower() for kind in kinds for piece in kind}


def test_emoji(pretrain):
    flags = ["--width=8", "--units=4", "--epochs=3", "--set=training.learning_rate=0.03"]
    metrics, network = pretrain("emoji", "--corpus=tweets.csv", *flags)
    assert metrics["accuracy"] > 0.9 > 0.5 > metrics["accuracy_by_majority"]
    assert (network.type, network.units) == ("deepmoji", 4)
    assert not set(TOPICS) & set(network.vocabulary)


def test_elmo_learns_without_seeing_the_word_that_it_guesses(pretrain):
    flags = ["--width=16", "--units=16", "--epochs=3", "--set=training.learning_rate=0.02"]
    metrics, network = pretrain("elmo", "--corpus=plain.csv", *flags)
    # Knowing the topic leaves a choice of six words, and no model can honestly do better.
    assert metrics["log_likelihood_by_frequency"] + 0.7 < metrics["log_likelihood"] < -np.log(6)
    assert network.type == "elmo"


def test_bert_loses_nothing_on_the_disk(pretrain, tmp_path):
    tiny_bert.write_google(tmp_path / "google")
    flags = ["--corpus=plain.csv", "--set=training.learning_rate=0.01"]
    metrics, _ = pretrain("bert", *flags, "--encoder=google", "--epochs=2")
    assert metrics["log_likelihood"] > metrics["log_likelihood_before"] + 1
    again, _ = pretrain("bert", *flags, "--encoder=pretrained/bert")
    assert again["log_likelihood_before"] == pytest.approx(metrics["log_likelihood"], abs=1e-4)
    assert (tmp_path / "pretrained/bert@1").is_dir()


def test_bert_learns_masked_words_and_authors(pretrain):
    try:
        find_encoder("bert-tiny")
    except UnavailableError:
        pytest.skip("needs bert-tiny from Hugging Face")
    flags = ["--corpus=plain.csv", "--match=description", "--set=training.learning_rate=0.001"]
    metrics, _ = pretrain("bert", *flags, "--encoder=bert-tiny", "--epochs=3")
    assert metrics["match_accuracy"] > 0.95 > 0.8 > metrics["match_accuracy_before"]
    # Guessing by frequency gives log(1 / 24), which is -3.2.
    assert metrics["log_likelihood"] > -2.5


@pytest.mark.parametrize(
    ("kind", "flags", "file"),
    [
        ("word2vec", [], None),
        pytest.param(
            "emoji", ["--width=4", "--units=2"], "deepmoji_weights.hdf5", marks=pytest.mark.slow
        ),
    ],
)
def test_resuming(cli, pretrain, monkeypatch, tmp_path, kind, flags, file):
    flags = ["--corpus=tweets.csv", "--epochs=2", "--checkpoint-minutes=0", *flags]
    original = Checkpoints.write

    def write_and_stop(*arguments):
        original(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "write", write_and_stop)
        assert cli("pretrain", kind, *flags).returncode == 130
    assert "'corpus'" in refusal(cli("pretrain", kind, *flags, "--corpus=plain.csv", "--resume"))
    assert "Going on from step" in cli("pretrain", kind, *flags, "--resume").stderr
    resumed = read_record(tmp_path / "pretrained" / kind)
    assert len(resumed.history) == 2
    # gensim's threads make its result vary a little.
    assert not file or pretrain(kind, *flags)[0] == resumed.metrics


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("elmo --corpus=plain.csv --name=../runs", "cannot name"),
        ("elmo --corpus=plain.csv --limit=30", "has 30 usable rows"),
        ("emoji --corpus=plain.csv", "0 texts with a choice of emoji"),
        ("names --corpus=plain.csv --text-column=text", "needs a column named user_id"),
        ("hashtags --corpus=plain.csv --data=tweets.csv", "pretrain word2vec --corpus"),
        (
            "hashtags --corpus=plain.csv --data=tweets.csv --vectors=v.txt",
            "0 texts with the chosen",
        ),
        ("bert --corpus=tweets.csv --match=name --encoder={}", "needs a column named screen_name"),
        ("word2vec --corpus=plain.csv --min-count=9999", "lower --min-count"),
        ("elmo --corpus=plain.csv --set=training.epoch=1", "Did you mean 'training.epochs'"),
    ],
)
def test_bad_input(cli, pretrain, encoder_folder, tmp_path, arguments, message):
    (tmp_path / "v.txt").write_text("a 1 2\n")
    assert message in refusal(cli("pretrain", *arguments.format(encoder_folder).split()))
    assert not list(tmp_path.glob("pretrained/*"))


@pytest.mark.slow
def test_named_datasets_give_no_text_that_any_dataset_holds_out(public_data):
    texts = read_texts(["hateval-en", "sample"], TableOptions())
    keys = {duplicate_key(text) for part in texts[:2] for (text,) in part}
    assert len(keys) > 9000
    for name in ("hateval-en", "olid", "sample"):
        corpus = load_dataset(name)
        assert keys.isdisjoint(corpus.split("test").duplicate_keys)
    assert keys.isdisjoint(load_dataset("hateval-en").split("validation").duplicate_keys)
    assert "stand-in" in texts.caveats[0]


@pytest.mark.parametrize("count", [1, 2, 30, 97])
def test_a_shuffle_gives_each_record_once(count):
    spool = Spool(range(count))
    assert sorted(spool.shuffled([0], 0, 7) + spool.shuffled([0], 7, 999)) == list(range(count))
