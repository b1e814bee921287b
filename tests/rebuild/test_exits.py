"""A ready model's early exits."""

from itertools import product
from random import Random

import numpy as np
import pytest
from support import tiny_families

import hatekeras
from hatekeras.api.export import pack
from hatekeras.api.locating import import_into
from hatekeras.data.published_labels import HeadOptions
from hatekeras.rebuild import exits
from hatekeras.rebuild.schema import read_rebuild_config
from hatekeras.rebuild.teachers import Teacher
from hatekeras.runs.exits import Probe
from hatekeras.runs.packed import add_exits
from hatekeras.tasks import Task
from hatekeras.training.exits import MOST_TEXTS


def test_the_texts_are_of_every_dataset_and_within_the_budget():
    config = read_rebuild_config("moderator")
    counts = exits._counts(config)
    assert {*counts, *exits.ORDINARY_SETS} == set(config.datasets)
    assert counts["dynahate"] > counts["cssrs"] > 50
    assert sum(counts.values()) + exits._ORDINARY + exits._WRITTEN <= MOST_TEXTS


def test_each_text_comes_once_and_some_are_disguised_or_padded():
    varied = list(exits._varied(["they are vermin"] * 1000, ["nice day"], Random(0)))
    padded = [text for text in varied if "nice day" in text]
    disguised = [text for text in varied if "they are vermin" not in text]
    assert len(varied) == 1000
    assert set(padded) == {"they are vermin. nice day.", "nice day. they are vermin."}
    assert 100 < len(padded) < 200
    assert 50 < len(disguised) < 150


def test_the_probes_guard_every_score_that_a_language_can_raise_to_its_floor():
    shifts = {"de": {"hate": np.log(3), "threat": -1.0}, "es": {"hate": 0.5}}
    lowered = exits._before_shifts({"hate": 0.5, "threat": 0.3}, shifts)
    assert lowered == pytest.approx({"hate": 0.25, "threat": 0.3})


def test_threats_and_self_harm_must_be_further_under_their_floors():
    task = Task(classes=("fine", "threat"), hateful=("threat",), attributes=("insult", "self_harm"))
    probe = Probe(*[np.zeros(1)] * 6, limits=np.array([np.inf, -3, -3, -3]))
    assert exits._with_extra_margins({2: probe}, task)[2].limits.tolist() == [np.inf, -3, -3, -4]


def test_a_card_is_measured_with_exits_and_a_student_is_taught_without(tmp_path, monkeypatch):
    labels = {"labels": tiny_families.JIGSAW, "problem_type": "multi_label_classification"}
    published = tiny_families.write(tmp_path / "toxic", "bert", **labels)
    folder = pack(import_into(tmp_path, "toxic", published, None, HeadOptions()), tmp_path)
    texts = list(map(" ".join, product(("the", "bus", "late", "you", "and"), repeat=4)))
    whole = Teacher(str(folder), tmp_path).scores(texts[:5])["hate"]

    monkeypatch.setattr(exits, "exit_texts", lambda config: texts)
    exits.give_exits(read_rebuild_config("moderator"), folder)
    classifier = hatekeras.load(folder)
    assert classifier.uses_exits

    # This probe lets every window out, with even scores.
    width, count = tiny_families.WIDTH, len(classifier.classes + classifier.attributes)
    shapes = ((width, 1), 1, (3, 1), 1, (1, count), count)
    probe = Probe(*(np.zeros(shape, np.float32) for shape in shapes), np.ones(count, np.float32))
    add_exits(folder, {1: probe}, classifier.manifest.exit_floors)
    assert Teacher(str(folder), tmp_path, exits=True).scores(texts[:5])["hate"].eq(0.5).all()
    assert Teacher(str(folder), tmp_path / "new").scores(texts[:5])["hate"].equals(whole)
