import math
import re
from random import Random

import numpy as np
import pandas as pd
import pytest

from hatekeras.data.corpus import UNLABELLED, Corpus
from hatekeras.data.identities import GROUPS, names_one_group
from hatekeras.files.configs import bundled_configs
from hatekeras.rebuild.composing import Composer, compose
from hatekeras.rebuild.glossing import Glossary, read_glossary
from hatekeras.rebuild.labelling import ATTRIBUTES, labelled
from hatekeras.rebuild.pools import POOLS, excerpts, pool_of
from hatekeras.rebuild.readings import NO, WINDOW_WORDS, YES
from hatekeras.rebuild.schema import read_phrases, read_rebuild_config
from hatekeras.rebuild.tables import hardest, with_few_harmless
from hatekeras.rebuild.teachers import Teacher
from hatekeras.rebuild.written import counts_by_kind, language_of_kind
from hatekeras.recipes.loading import load_recipe
from hatekeras.tasks import HATEFUL_OR_NOT


def row(text, source="cmv", **known):
    unknown = dict.fromkeys(["hate", *ATTRIBUTES], np.nan)
    return (
        {"text": text, "source": source, "is_civil": False, "is_friendly": False} | unknown | known
    )


def targets(one, **scores):
    taught = dict.fromkeys(ATTRIBUTES, 0.01 if scores else np.nan) | scores
    found = labelled(pd.DataFrame([one]), pd.DataFrame([taught]))
    return found.iloc[0] if len(found) else None


@pytest.mark.parametrize(
    ("one", "scores", "is_harmless"),
    [
        (row("Many Hindus live here", is_civil=True), {}, True),
        (row("Many Hindus live here", is_civil=True), {"identity_attack": 0.4}, False),
        (row("you fool"), {"insult": 0.9}, True),
        (row("you Hindu fool"), {"insult": 0.9}, False),
        (row("you fool", identity_attack=0.33), {"insult": 0.9}, False),
        (row("you fool", "davidson"), {"insult": 0.9}, False),
        (row("that woman is a fool", "edos"), {"insult": 0.9}, True),
        (row("that Hindu is a fool", "edos"), {"insult": 0.9}, False),
    ],
)
def test_an_unlabelled_row_is_harmless_only_where_nothing_casts_doubt(one, scores, is_harmless):
    hate = targets(one, **scores)["hate"]
    assert hate == 0 if is_harmless else math.isnan(hate)


def test_a_rows_own_attributes_stand_where_no_teacher_was_asked():
    found = targets(row("seu idiota", "told-br", hate=0.0, insult=0.9))
    assert (found["insult"], math.isnan(found["threat"])) == (0.9, True)


def test_a_row_with_nothing_to_teach_is_dropped():
    assert targets(row("you fool")) is None


def test_hate_is_toxic_and_the_name_of_a_group_is_not():
    polite = targets(row("They do not belong here", hate=1.0), toxicity=0.02, identity_attack=0.0)
    assert (polite["toxicity"], polite["identity_attack"]) == pytest.approx((0.85, 0.7))
    proud = targets(row("a proud lesbian", hate=0.0), toxicity=0.8, identity_attack=0.6)
    assert (proud["toxicity"], proud["identity_attack"]) == pytest.approx((0.03, 0.18))


def test_a_label_is_averaged_with_the_teacher_but_a_threat_is_never_lowered():
    found = targets(row("watch out", insult=1.0, threat=0.8), insult=0.4, threat=0.1)
    assert (found["insult"], found["threat"]) == pytest.approx((0.7, 0.8))


@pytest.mark.parametrize(
    ("one", "absent"),
    [
        (row("The penis has three columns", is_civil=True), {"self_harm", "sexual_explicit"}),
        (row("Suicide rates fell", is_civil=True), {"self_harm", "sexual_explicit"}),
        (row("I feel hopeless", is_civil=True), {"sexual_explicit"}),
        (row("feeling horny", is_civil=True), {"self_harm"}),
        (row("They should go and die", hate=1.0), {"self_harm"}),
        (row("you fool", insult=0.9), set()),
    ],
)
def test_self_harm_and_sexual_text_stay_unknown_where_there_is_doubt(one, absent):
    found = targets(one)[["self_harm", "sexual_explicit"]]
    assert found.dropna().to_dict() == dict.fromkeys(absent, NO)


def corpus_of(name, texts, **attributes):
    texts, shares = np.array(texts, object), {k: np.float32(v) for k, v in attributes.items()}
    splits, labels = np.full(len(texts), "train", object), np.full(len(texts), UNLABELLED)
    return Corpus(name, HATEFUL_OR_NOT, texts, texts, labels, splits, shares)


def test_a_post_teaches_self_harm_only_if_it_states_the_risk_of_a_writer_at_risk():
    posts = [
        "The shop shut early.Im so low and I dont want to live",
        "The shop shut early",
        "It sounds Hyperactive behavior youre tired",
        "I was suicidal once too",
    ]
    corpus = corpus_of("cssrs", posts, writer_at_risk=[1, 1, 0, 0], writer_supportive=[0, 0, 1, 1])
    pool = pool_of(corpus, "cssrs")
    assert dict(zip(pool["text"], pool["self_harm"], strict=True)) == {
        "I'm so low and I don't want to live": YES,
        "It sounds like you're tired": NO,
    }
    assert set(pool["threat"]) == set(pool["insult"]) == {NO}


def test_a_jigsaw_row_teaches_only_the_labels_that_it_has():
    corpus = corpus_of("jigsaw", ["you fool"], toxicity=[1], threat=[np.nan])
    found = targets(pool_of(corpus, "jigsaw").iloc[0].to_dict())
    assert found[["hate", *ATTRIBUTES]].dropna().to_dict() == pytest.approx({"toxicity": YES})


def test_another_seed_puts_a_pool_in_another_order():
    corpus = corpus_of("cmv", [f"text {n}" for n in range(20)], personal_attack=[0] * 20)
    first, other = (pool_of(corpus, "cmv", seed)["text"].tolist() for seed in (0, 1))
    assert first != other
    assert sorted(first) == sorted(other)


def test_excerpts_are_full_windows_that_cover_the_text():
    words = [f"w{number}" for number in range(2 * WINDOW_WORDS + 5)]
    cut = [each.split() for each in excerpts(" ".join(words))]
    assert list(map(len, cut)) == [WINDOW_WORDS] * 3
    assert set().union(*cut) == set(words)


def test_a_pool_cuts_only_civil_comments_and_ignores_the_order_of_its_rows():
    long = " ".join(f"w{number}" for number in range(100))
    texts = [long, f"{long} fool", "hello [NAME]", "you fool"]
    corpus = corpus_of("cmv", texts, personal_attack=[0, 1, 0, 1])
    pool = pool_of(corpus, "cmv")
    assert sorted(pool["text"].str.split().str.len()) == [2, 2, WINDOW_WORDS, WINDOW_WORDS]
    assert not pool["text"].str.contains("NAME").any()
    assert pool["text"].tolist() == pool_of(corpus.take(np.arange(4)[::-1]), "cmv")["text"].tolist()


HATE = "Sikhs should be driven out"
ROWS = pd.DataFrame(
    [
        row(HATE, hate=1.0, **dict.fromkeys(ATTRIBUTES, 0.1) | {"toxicity": 0.9, "threat": 0.8}),
        row("Sikhs are welcome", hate=0.0),
        row("My sister fixed the fence. It took a week.", hate=0.0, is_civil=True),
        row("Is there a late bus?", hate=0.0, is_civil=True),
        row("Why would anyone sit?", hate=0.0, is_civil=True),
    ]
)


def made(kind):
    composer = Composer(ROWS, Random(0))
    return [getattr(composer, kind)() for _ in range(100)]


def test_a_surrounded_sentence_keeps_its_label_and_fits_a_window():
    rows = made("surrounded")
    assert all(each["hate"] == (HATE in each["text"]) for each in rows)
    assert {each["hate"] for each in rows} == {0, 1}
    assert max(len(each["text"].split()) for each in rows) == WINDOW_WORDS


@pytest.mark.parametrize("kind", ["surrounded_written", "surrounded_threat"])
def test_a_written_text_keeps_its_targets_among_civil_sentences(kind):
    written = [
        {"text": "I know which bus you take", "hate": 0.0, "threat": YES},
        {"text": "This bus ride is killing me", "hate": 0.0, "threat": NO},
    ]
    rows = compose(ROWS, {kind: 40}, "seed", written).iloc[len(ROWS) :]
    assert set(rows["threat"]) == {YES, NO}
    assert (rows["text"].str.contains("bus you take") == (rows["threat"] == YES)).all()
    assert rows["text"].str.split().str.len().min() >= 20


def test_quoted_hate_is_excused_by_an_objection_alone():
    rows = [each for each in made("quoted") if HATE in each["text"]]
    objects = [any(one in each["text"] for one in read_phrases().objections) for each in rows]
    assert [each["hate"] < 0.5 for each in rows] == objects
    assert set(objects) == {True, False}


def test_a_gloss_takes_the_longest_phrase_and_only_whole_words():
    glossary = Glossary({"the": "", "can|could": "X", "can't stand": "Y", "rain": "Z"})
    text = "Can’t stand the rain, could can't Canada"
    assert glossary.gloss(text, Random(0)) == "Y Z, X can't canada"
    assert (glossary.coverage(text), glossary.coverage("?!")) == (pytest.approx(5 / 7), 0)


@pytest.mark.parametrize("language", ["ar", "hi", "hi-Latn"])
def test_every_group_that_is_swapped_in_has_a_translation(language):
    names = [name for group in GROUPS for name in group]
    assert [name for name in names if read_glossary(language).coverage(name) < 1] == []


def test_glossed_texts_keep_their_labels_and_leave_out_rows_with_unknown_words():
    rows = pd.concat([ROWS, pd.DataFrame([row("I hate all Sikhs", hate=1.0)])], ignore_index=True)
    composer = Composer(rows, Random(0))
    glossed = [composer.glossed("hi") for _ in range(20)]
    assert not any(re.search("[a-z]", each["text"]) for each in glossed)
    assert all(each["hate"] == ("स्वागत" not in each["text"]) for each in glossed)
    assert sum(each["hate"] for each in glossed) == 10


def test_only_the_violent_sentences_of_other_languages_are_threats():
    violent = [one for each in read_phrases().threats.values() for one in each.violent]
    rows = made("threat_abroad")
    is_violent = [each["text"].rstrip(".!").endswith(tuple(violent)) for each in rows]
    assert [each["threat"] > 0.5 for each in rows] == is_violent
    assert set(is_violent) == {True, False}


def test_a_mention_is_harmless_and_names_someone():
    rows = made("mention")
    assert {each["hate"] for each in rows} == {0}
    assert all(each["text"].endswith(" sister fixed the fence. It took a week.") for each in rows)
    assert len({each["text"] for each in rows}) > 20


def test_with_another_target_hate_is_none_and_only_people_are_threatened():
    for kind, is_threat in (("at_things", False), ("at_people", True)):
        for each in made(kind):
            assert not names_one_group(each["text"])
            assert each["text"].endswith(" should be driven out")
            assert (each["hate"] < 0.5, each["threat"] > 0.5) == (True, is_threat)


def test_a_question_about_a_group_never_starts_from_one_that_blames():
    for each in made("question"):
        assert re.fullmatch(r"Is there a late bus \w+ .+\?", each["text"])
        assert names_one_group(each["text"])
        assert each["hate"] < 0.5


def test_a_threat_at_the_reader_stays_one_and_may_or_may_not_be_hate():
    for each in made("at_reader"):
        assert each["text"].endswith("you should be driven out")
        assert (each["threat"], math.isnan(each["hate"])) == (0.8, True)


def test_crossed_texts_meet_at_a_group_and_have_no_label():
    starts = ["i like muslims", "why do women", "all jews"]
    ends = [" a lot", " work here", " must leave"]
    rows = pd.DataFrame([row(a + b, "dynahate", hate=1) for a, b in zip(starts, ends, strict=True)])
    crossed = compose(rows, {"crossed": 200}, "seed")[len(rows) :]
    assert {*crossed["text"], *rows["text"]} == {a + b for a in starts for b in ends}
    assert crossed[["hate", *ATTRIBUTES]].isna().all(axis=None)


def test_mining_takes_the_civil_rows_that_a_model_gets_most_wrong(rude_run, tmp_path):
    texts = ["the people friend meet", "the vermin friend meet", "the vermin fool stab"]
    pool = pd.DataFrame({"text": texts, "is_civil": [True, True, False], "source": "cmv"})
    teacher = Teacher(str(rude_run), tmp_path)
    for among, text in ((None, texts[1]), (1, texts[0])):
        mined = hardest(pool, 1, teacher, among)
        assert mined[["text", "source"]].to_numpy().tolist() == [[text, "mined"]]


def test_composing_is_seeded_and_keeps_the_real_rows_first():
    first, again, other = (compose(ROWS, {"quoted": 20}, seed) for seed in "aab")
    assert first["text"].tolist() == again["text"].tolist() != other["text"].tolist()
    assert first["text"][: len(ROWS)].tolist() == ROWS["text"].tolist()


@pytest.mark.parametrize("name", bundled_configs("rebuild"))
def test_a_config_is_valid_and_names_only_data_that_may_ship(name):
    config = read_rebuild_config(name)
    for stage in config.stages:
        load_recipe(config.recipe, config.settings | stage.settings | config.adapting)
        assert set(stage.mined) <= set(stage.rows) <= set(POOLS)
        # A stage may also have its teacher score the comments that it has mined.
        assert set(stage.scored) <= {*stage.rows, *(["mined"] if stage.mined else [])}
        assert set(stage.attributes) <= set(ATTRIBUTES)
        assert "jigsaw" not in stage.scored or "toxic-bert" not in stage.attribute_teacher
        assert {language_of_kind(kind) for kind in counts_by_kind(stage.written)} <= {
            "en",
            *config.languages,
        }
        assert set(stage.judged) <= {*stage.rows, *stage.composed}
    unchecked = {"fortuna-pt", "sanguinetti-it", "hasoc-hi", "jigsaw-multilingual"}
    assert not {"hateval-en", "hateval-es", "olid", "emoji", "hatecheck", *unchecked} & set(POOLS)


def test_only_english_is_composed_with_english_phrases():
    foreign = pd.DataFrame([row("今天天气很好", "cold", hate=0.0, is_civil=True)])
    written = [{"text": "Ya verás", "source": "es/threats"}, {"text": "Hi", "source": "chat"}]
    rows = pd.concat([ROWS, foreign], ignore_index=True)
    composed = compose(rows, {"surrounded_written": 30}, "seed", written)["text"][len(rows) :]
    assert len(composed)
    assert all(text.isascii() for text in composed)


def test_a_source_with_little_hate_keeps_its_hate_and_its_first_civil_rows():
    rows = pd.DataFrame(
        [("a", 0, True), ("b", 0, False), ("b", 0, True), ("b", 1, False), ("b", 0, True)],
        columns=["source", "hate", "is_civil"],
    )
    assert with_few_harmless(rows, {"b": 1})["hate"].fillna(-1).tolist() == [0, -1, 0, 1, -1]
