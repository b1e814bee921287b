import numpy as np
import pytest

from hatekeras.data.corpus import Corpus
from hatekeras.data.entries import read_entry
from hatekeras.rebuild.pools import pool_of


def taught(name, text, labels):
    """Returns the outputs that a row is a positive for and a negative for, or None if unused."""
    entry, texts = read_entry(name), np.array([text, "ok"], object)
    shares = {each: np.float32([each in labels, 0]) for each in entry.attributes}
    label, split = np.array([int("hateful" in labels), 0]), np.full(2, "train", object)
    pool = pool_of(Corpus(name, entry.task, texts, texts, label, split, shares), name)
    pool = pool[pool["text"] == text]
    if pool.empty:
        return None
    targets = pool.iloc[0][["hate", "toxicity", "insult"]].astype(float)
    return " ".join(targets.index[targets > 0.5]), " ".join(targets.index[targets < 0.5])


CIVIL = ("", "hate toxicity insult")


@pytest.mark.parametrize(
    ("name", "text", "labels", "expected"),
    [
        ("offenseval-tr", "Köpek parkta koşuyor", "", CIVIL),
        ("offenseval-tr", "Defol git buradan", "toxicity", ("toxicity", "")),
        ("offenseval-tr", "Sen tam bir Şerefsizsin", "toxicity", ("toxicity insult", "")),
        ("cold", "这些外地人真懒", "toxicity", ("hate toxicity", "")),
        ("cold", "说外地人懒就是歧视", "toxicity", ("toxicity", "")),
        ("cold", "天气好" * 40, "", CIVIL),
        ("cold", "天气好" * 50, "", None),
        ("kmhas", "댓글", "toxicity identity_attack", ("hate toxicity", "")),
        ("kmhas", "댓글", "toxicity affiliation_attack", ("toxicity insult", "hate")),
        ("uli", "तू बेवकूफ है", "", None),
        ("uli", "तू बेवकूफ है", "toxicity gendered_abuse", ("toxicity insult", "")),
        ("uli", "ये चुड़ैल है", "toxicity gendered_abuse", ("hate toxicity insult", "")),
        ("arabic-comments", "يا غبي", "toxicity", ("toxicity insult", "hate")),
        ("arabic-comments", "تعليق", "toxicity hateful", ("hate toxicity", "")),
        ("mlma-fr", "le train est en retard", "toxicity hateful", None),
        ("mlma-fr", "quel abruti", "toxicity hateful", ("toxicity insult", "")),
        ("toxifrench", "Les femmes ont gagné le match", "", CIVIL),
        ("toxifrench", "Un conseil : dégage", "toxicity", ("toxicity", "")),
    ],
)
def test_an_offensive_text_is_hate_or_an_insult_only_with_more_evidence(
    name, text, labels, expected
):
    assert taught(name, text, labels.split()) == expected
