import numpy as np
import pytest

from hatekeras.data.dialect import DialectTagger

COUNTS = {"finna": [899, 0], "the": [99, 99], "whilst": [0, 899], "rt": [2, 2]}
TAGGER = DialectTagger(COUNTS, np.array(list(COUNTS.values()), float))


def test_a_shared_word_leans_to_the_dialect_of_the_words_around_it():
    assert TAGGER.share("the") == pytest.approx(0.5)
    # Beside one sure word, "the" has odds of 2 to 1.
    assert TAGGER.share("finna the") == pytest.approx((1 + 2 / 3) / 2, abs=0.002)
    assert TAGGER.share("whilst the") == pytest.approx((1 / 3) / 2, abs=0.002)


def test_names_links_and_unknown_words_say_nothing():
    texts = ["RT @whilst: FINNA zzz https://whilst.example", "@finna whilst", "zzz", ""]
    assert TAGGER.is_african_american(texts).tolist() == [True, False, False, False]


def test_the_published_counts_tell_the_dialect(public_data):
    texts = ["he finna be at my crib, ion even kno", "The committee will meet on Tuesday."]
    assert DialectTagger.published().is_african_american(texts).tolist() == [True, False]
