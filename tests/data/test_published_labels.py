import pytest
from support.tiny_families import JIGSAW

from hatekeras.data.published_labels import HeadOptions, read_head
from hatekeras.errors import HatekerasError
from hatekeras.tasks import HATEFUL_OR_NOT

NO_FLAGS = HeadOptions()


def test_jigsaws_labels_become_our_six_attributes():
    head = read_head("it", JIGSAW, None, NO_FLAGS)
    assert (head.activation, head.classes) == ("sigmoid", [5])
    assert dict(zip(head.task.attributes, head.attributes, strict=True)) == {
        "toxicity": 0,
        "severe_toxicity": 1,
        "profanity": 2,
        "threat": 3,
        "insult": 4,
        "identity_attack": 5,
    }


@pytest.mark.parametrize(
    ("names", "asked", "answer", "hateful"),
    [
        (["LABEL_0", "LABEL_1"], "--labels", HeadOptions(["hateful", "normal"]), "hateful"),
        (["NEGATIVE", "POSITIVE"], "--hateful", HeadOptions(hateful=["negative"]), "negative"),
        (["hate", "spam", "rude"], "--activation", HeadOptions(activation="softmax"), "hate"),
    ],
)
def test_a_doubt_asks_for_the_flag_that_settles_it(names, asked, answer, hateful):
    with pytest.raises(HatekerasError, match=asked):
        read_head("it", names, None, NO_FLAGS)
    assert read_head("it", names, None, answer).task.hateful == (hateful,)


def test_a_regression_is_no_classifier():
    with pytest.raises(HatekerasError, match="not probabilities"):
        read_head("it", ["hate"], "regression", NO_FLAGS)


def test_the_newer_known_attributes_keep_the_place_that_stored_models_gave_them():
    task = HATEFUL_OR_NOT.with_attributes(["spam", "sexual_explicit", "abuse", "threat"])
    assert task.attributes == ("threat", "abuse", "sexual_explicit", "spam")
