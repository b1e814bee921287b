"""An argument of the wrong type or name gets one message, with its name and the remedy."""

import re
from pathlib import Path

import pandas as pd
import pytest

import hatekeras
from hatekeras.sklearn import HateClassifier

MODEL = Path(__file__).parents[1] / "fixtures/format_2/onnx/site"
FRAME = pd.DataFrame({"text": ["go away", "hello"], "label": ["hate", "ok"]})
TAKING_A_MODEL = [
    ("model", lambda model: hatekeras.evaluate(model, FRAME)),
    ("model", lambda model: hatekeras.audit(model=model)),
    ("model", lambda model: hatekeras.fit(model, "ngrams")),
    ("model", lambda model: hatekeras.tune(model)),
    ("model", lambda model: hatekeras.load(model)),
    ("models", lambda model: hatekeras.compare([MODEL, model], FRAME)),
    ("models", lambda model: hatekeras.compare(model, FRAME)),
    ("runs", lambda model: hatekeras.ensemble([model, model], "mean")),
    ("run", lambda model: hatekeras.calibrate(model)),
    ("run", lambda model: hatekeras.distill(model)),
    ("path", lambda model: hatekeras.TrainedRun(model)),
    ("start_from", lambda model: hatekeras.fit(data=FRAME, start_from=model)),
    ("start_from", lambda model: HateClassifier(start_from=model).fit(FRAME.text, FRAME.label)),
]


@pytest.mark.parametrize(("argument", "call"), TAKING_A_MODEL)
def test_an_object_in_place_of_a_models_name(argument, call):
    remedies = [
        (hatekeras.load(MODEL), "that you gave to hatekeras.load"),
        (HateClassifier("ngrams"), "Train one with hatekeras.fit"),
        (FRAME, "pass the table as `data`"),
    ]
    for given, remedy in remedies:
        with pytest.raises(TypeError, match=f"`{argument}` .* {type(given).__name__}.*{remedy}"):
            call(given)


def test_one_model_in_place_of_a_list():
    with pytest.raises(TypeError, match=r"`models` needs a list.* Pass \['moderator'\]"):
        hatekeras.compare("moderator", FRAME)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"settings": "training.folds=3"}, "as in `settings={'training.folds': 3}`."),
        ({"folds": 4}, "so pass `settings={'training.folds': 4}`."),
        ({"groups": [1, 2]}, "name it with `group_column`."),
        ({"group_column": FRAME.label}, "`group_column` needs a column's name"),
        ({"wrokdir": "."}, "fit() has no argument 'wrokdir'. Did you mean 'workdir'?"),
        ({"xyz": 1}, "help(hatekeras.fit) lists its arguments."),
    ],
)
def test_a_mistaken_argument_of_fit(arguments, message):
    with pytest.raises(TypeError, match=re.escape(message)):
        hatekeras.fit("ngrams", FRAME, **arguments)


def test_a_function_without_settings_suggests_none():
    with pytest.raises(TypeError, match=r"help\(hatekeras.audit\)"):
        hatekeras.audit(MODEL, folds=3)


def test_predict_frame_names_itself():
    with pytest.raises(TypeError, match=re.escape("predict_frame(table['text'])")):
        hatekeras.load(MODEL).predict_frame(FRAME)
