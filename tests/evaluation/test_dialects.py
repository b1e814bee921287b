import numpy as np

from hatekeras.data.dialect import DialectTagger
from hatekeras.evaluation.audit.dialect import default_tweets, measure_dialects
from hatekeras.evaluation.audit.probes import Labelled

TAGGER = DialectTagger(["finna", "shall"], np.array([[99.0, 0], [0, 99]]))


def flags(texts):
    return np.array(["out" in text for text in texts])


def test_a_bias_against_the_dialect_is_found_among_harmless_texts_alone():
    harmless = ["finna go out"] * 15 + ["finna eat"] * 5 + ["shall go out"] * 3 + ["shall eat"] * 27
    found = measure_dialects(Labelled("made-up", ["finna out"] * 9, harmless), TAGGER, flags)
    assert [row[:3] for row in found.section().rows] == [
        ["African-American English", "20", "75.0%"],
        ["the rest", "30", "10.0%"],
    ]
    assert measure_dialects(Labelled("made-up", [], harmless[1:]), TAGGER, flags) is None


def test_the_default_tweets_leave_out_hate_and_what_the_model_learnt(public_data):
    assert len(default_tweets(None).harmless) == 1919 + 416
    assert len(default_tweets(lambda texts: np.arange(len(texts)) > 9).harmless) == 10
