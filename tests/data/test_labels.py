import pytest

from hatekeras.data.labels import class_key, class_name, infer_hateful


@pytest.mark.parametrize(
    "spellings",
    [
        ["Hate", "hate ", "HATE", "hate.", "\u00a0hate\u200b"],
        [1, 1.0, "1", "1.0", " 1,0", "+1", "1e0"],
        [0, "0.0", "-0"],
        [10, "10.00"],
        [True, "TRUE"],
        ["not_hate", "Not hate", "NOT-HATE", "nothate"],
    ],
)
def test_spellings_of_one_class(spellings):
    assert len({class_key(label) for label in spellings}) == 1


def test_different_classes_stay_apart():
    labels = [1, -1, 10, 1.5, 15, "1-2", "12", "none"]
    assert [class_key(label) for label in labels] == list(map(str, labels))


@pytest.mark.parametrize("label", [None, "", " ", "NA", "#N/A", "null", float("nan"), [], [1, 2]])
def test_a_gap_is_no_class(label):
    assert class_name(label) is None


@pytest.mark.parametrize(
    ("classes", "column", "hateful"),
    [
        ("hate,not hate", "label", "hate"),
        ("hateful,non-hateful", "label", "hateful"),
        ("hate speech,no_hate_speech,spam", "label", "hate speech"),
        ("hate,hate-free", "label", "hate"),
        ("hate,offensive,normal", "label", "hate"),
        ("racism,sexism,none", "label", "racism,sexism"),
        ("toxic,non-toxic", "label", "toxic"),
        ("0,1", "is_hate", "1"),
        ("no,yes", "Hateful", "yes"),
        ("0,1", "not_hate", ""),
        ("0,1", "label", ""),
        ("0,1,2", "hate", ""),
        ("racism,religion,none", "label", ""),
        ("keep,remove", "label", ""),
        ("hate,hate - false positive,ok", "label", ""),
        ("hate?,ok", "label", ""),
        ("office,ok", "label", ""),
    ],
)
def test_hateful_classes_are_inferred_only_where_plain(classes, column, hateful):
    assert ",".join(infer_hateful(classes.split(","), column)) == hateful
