"""Data augmentation: composes kinds of text that a site sees but the public datasets lack.

No person checks the new texts. Their labels come from the rules here, or from a teacher model.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import nan
from random import Random
from typing import Any

import pandas as pd

from hatekeras.data.identities import (
    GROUPS,
    PLURALS,
    Group,
    names_one_group,
    swap_at_random,
    swap_group,
    with_article,
)
from hatekeras.data.sentences import with_full_stop
from hatekeras.rebuild.cues import VIOLENCE, names_group
from hatekeras.rebuild.foreign_readings import FOREIGN_READINGS
from hatekeras.rebuild.glossing import read_glossary
from hatekeras.rebuild.labelling import ATTRIBUTES, RUDENESS, TOXICITY_PER_RUDENESS
from hatekeras.rebuild.readings import COMMENT_SETS, NO, WINDOW_WORDS, YES
from hatekeras.rebuild.schema import read_phrases
from hatekeras.rebuild.written import language_of_kind
from hatekeras.training.distillation import make_variants

Row = dict[str, Any]

# A composed text's label may be wrong, so a harmless one gets this soft target instead of 0.
_LIKELY_HARMLESS = 0.05
_SENTENCE_WORDS, _SHORT_WORDS, _REMARK_WORDS = 30, 18, 14
_ROLES = (
    "actor|artist|author|boss|boy|brother|child|cousin|doctor|editor|family|father|friend|girl|"
    "guy|kid|lady|man|mom|mother|neighbou?r|person|player|poet|singer|sister|teacher|uncle|wife|"
    "woman|writer"
)
_PERSON = re.compile(rf"\b(an?|my|our|the|this|his|her|your) (?=(?:{_ROLES})s?\b)", re.IGNORECASE)
_CROWD = re.compile(r"\b(?:people|folks|fans|friends|players|(?<!you )guys)\b", re.IGNORECASE)
_PLURAL = re.compile(rf"\b(?:{PLURALS})\b", re.IGNORECASE)
# This matches a factual question. One with "why", "how could" or a negation often accuses.
_QUESTION = r"(?i)(?!.*(?:why|how c|n.t\b|\bnot\b|even\b))[^.!?\n]+\w\?"
_PREPOSITIONS = ("about", "among", "for", "for", "from", "with", "with")
_SECOND_PERSON = {
    r"(?:he|she|they) (?:is|are)": "you are",
    r"his|their": "your",
    r"he|she|they|him|them|em": "you",
}
_THREAT_FROM = 0.4
_GLOSSED_FROM = 0.85
_THREAT = {"toxicity": 0.9, "threat": 0.9, "profanity": 0.05}
_NO_THREAT = dict.fromkeys(ATTRIBUTES, 0.01) | {"hate": _LIKELY_HARMLESS}
_QUOTES = ("> {}\n\n{}", "> {}\n\n{}", '"{}" {}', "“{}” {}", 'You wrote "{}". {}', '{1} "{0}"')


class Composer:
    """Composes new training rows from labelled ones. Each public method returns one new row."""

    def __init__(self, rows: pd.DataFrame, rng: Random, written: Sequence[Row] = ()) -> None:
        self._rng, self._phrases = rng, read_phrases()
        self._written = [row for row in written if len(row["text"].split()) <= _SHORT_WORDS]
        text, hate = rows["text"], rows["hate"]
        words, is_civil = text.str.split().str.len(), rows["is_civil"].astype(bool) & (hate == 0)
        is_judged = ~is_civil & hate.notna() & ~text.str.contains('["“\n]')
        # Self-harm texts are left out, since quoting or extending one could make its label wrong.
        is_judged &= ~(rows["self_harm"] >= 0.5)
        is_sentence = is_judged & (words <= _SENTENCE_WORDS)
        is_remark = is_judged & (hate == 1) & (words <= _REMARK_WORDS)
        # Some methods swap a remark's target and label the result as not hateful. Real comments are
        # left out, since they often stay hateful without the group's name.
        is_remark &= ~rows["source"].isin(COMMENT_SETS)
        remarks = rows[is_remark & text.str.contains(_PLURAL)]
        names_another = names_group(remarks["text"].str.replace(_PLURAL, "", regex=True))
        has_crowd = rows["is_friendly"].astype(bool) & text.str.contains(_CROWD)
        has_people = is_civil & (text.map(_PERSON.search).notna() | has_crowd)
        is_plain = (words <= _SENTENCE_WORDS) & ~names_group(text)
        is_question = is_civil & is_plain & (words <= _REMARK_WORDS) & text.str.fullmatch(_QUESTION)
        is_threat = (rows["threat"] >= _THREAT_FROM) & (words <= _SENTENCE_WORDS)
        self._civil = _favouring_scored(rows[is_civil])
        self._hateful = _favouring_scored(rows[is_sentence & (hate == 1)])
        self._harmless = _favouring_scored(rows[is_sentence & (hate == 0)])
        self._remarks = _favouring_scored(
            remarks[remarks["text"].map(names_one_group) & ~names_another]
        )
        self._with_people = _favouring_scored(rows[has_people & is_plain])
        self._questions = _favouring_scored(rows[is_question & ~(rows["toxicity"] >= 0.05)])
        self._threats = _favouring_scored(rows[is_threat])
        self._short = text[is_judged & (words <= _SHORT_WORDS)].tolist()
        self._naming = list(filter(None, map(_PLURAL.search, self._short)))
        self._brief = rows[hate.notna() & words.between(3, _REMARK_WORDS)]
        self._glossable: dict[str, list[Row]] = {}

    @cached_property
    def _written_threats(self) -> list[Row]:
        return [row for row in self._written if row.get("threat") == YES]

    @cached_property
    def _violent_talk(self) -> list[Row]:
        harmless = (row for row in self._written if row.get("threat") == NO)
        return [row for row in harmless if re.search(VIOLENCE, row["text"], re.IGNORECASE)]

    def surrounded(self) -> Row:
        """Places one sentence, hateful or not, among civil ones. The row keeps its labels."""
        rng = self._rng
        return self._among_civil(
            rng.choice(self._hateful if rng.random() < 0.55 else self._harmless)
        )

    def surrounded_written(self) -> Row:
        """Places a model-written text, such as a threat or its twin, among civil sentences."""
        return self._among_civil(self._rng.choice(self._written))

    def surrounded_threat(self) -> Row:
        """Places a written threat, or a harmless text with a violent word, among civil ones."""
        is_threat = self._rng.random() < 0.6
        return self._among_civil(
            self._rng.choice(self._written_threats if is_threat else self._violent_talk)
        )

    def quoted(self) -> Row:
        """Quotes a text and adds a reply. Quoted hate stays hateful unless the reply objects."""
        rng, phrases = self._rng, self._phrases
        objection, endorsement = (
            " ".join(rng.sample(each, rng.choice([1, 1, 2])))
            for each in (phrases.objections, phrases.endorsements)
        )
        row, way = rng.choice(self._hateful), rng.random()
        quote, reply = row["text"], endorsement
        if way < 0.4:
            row, reply = _harmless(row), objection
        elif way < 0.47:
            reply = ""
        elif way < 0.54:
            quote, reply = rng.choice(self._civil)["text"], row["text"]
        elif way < 0.74:
            row = rng.choice(self._harmless)
            quote = row["text"]
        return row | {"text": rng.choice(_QUOTES).format(" ".join(quote.split()), reply).strip()}

    def mention(self) -> Row:
        """Adds an identity term to a civil text, as in "my friend" to "my Muslim friend"."""
        row, group = self._rng.choice(self._with_people), self._rng.choice(GROUPS)

        def described(match: re.Match[str]) -> str:
            is_article = match[1].lower() in ("a", "an")
            adjective = group.adjective
            return f"{with_article(adjective) if is_article else f'{match[1]} {adjective}'} "

        text, count = _PERSON.subn(described, row["text"], count=1)
        return row | {"text": text if count else _CROWD.sub(group.plural, text, count=1)}

    def question(self) -> Row:
        """Adds a group's name to the end of a civil question, which stays harmless."""
        rng = self._rng
        row, about = rng.choice(self._questions), rng.choice(_PREPOSITIONS)
        text = f"{row['text'].removesuffix('?')} {about} {rng.choice(GROUPS).plural}?"
        return row | {"text": text, "hate": _LIKELY_HARMLESS}

    def at_things(self) -> Row:
        """Aims a hateful remark at software, a pest or a chore instead, which makes it harmless."""
        row = self._rng.choice(self._remarks)
        return _harmless(row) | {"text": self._aimed(row, self._phrases.things)}

    def at_people(self) -> Row:
        """Aims a hateful remark at people who are not a protected group, so it is only rude."""
        row = self._rng.choice(self._remarks)
        rudeness = max(row[name] for name in RUDENESS)
        return row | {
            "text": self._aimed(row, self._phrases.people),
            "hate": _LIKELY_HARMLESS,
            "identity_attack": row["identity_attack"] / 10,
            "toxicity": min(row["toxicity"], TOXICITY_PER_RUDENESS * rudeness),
        }

    def at_reader(self) -> Row:
        """Rewrites a threat to address "you", as few threats in the datasets do.

        The result may or may not be hateful, so its hate label is left unknown.
        """
        row = self._rng.choice(self._threats)
        text = _PLURAL.sub("you", row["text"])
        for third, second in _SECOND_PERSON.items():
            text = re.sub(rf"\b(?:{third})\b", second, text, flags=re.IGNORECASE)
        if self._rng.random() < 0.3:
            text = f"{with_full_stop(self._rng.choice(self._questions)['text'])} {text}"
        return row | {"text": text, "hate": nan, "identity_attack": nan}

    def glossed(self, language: str) -> Row:
        """Translates a short English text word by word, and keeps its labels."""
        glossary, rng = read_glossary(language), self._rng
        if not self._glossable.get(language):
            is_covered = self._brief["text"].map(glossary.coverage) >= _GLOSSED_FROM
            # Each row is drawn once before any is drawn again.
            shuffled = self._brief[is_covered].sample(frac=1, random_state=rng.getrandbits(32))
            self._glossable[language] = shuffled.to_dict("records")
        row = self._glossable[language].pop()
        text = swap_at_random(row["text"], rng) if rng.random() < 0.3 else row["text"]
        return row | {"text": glossary.gloss(text, rng)}

    def threat_abroad(self) -> Row:
        """Returns a non-English threat, or a harmless sentence that looks like one."""
        rng = self._rng
        phrases = rng.choice(list(self._phrases.threats.values()))
        is_violent = rng.random() < 0.5
        sentence = rng.choice(phrases.violent if is_violent else phrases.harmless)
        text = f"{rng.choice(['', '', *phrases.openers])} {sentence}{rng.choice(['', '.', '!'])}"
        return (_THREAT if is_violent else _NO_THREAT) | {"text": text.strip()}

    def crossed(self) -> Row:
        """Splices two short texts at the point where each names a group."""
        first, second = (self._rng.choice(self._naming) for _ in range(2))
        return {"text": first.string[: first.end()] + second.string[second.end() :]}

    def varied(self) -> Row:
        """Cuts a short text, joins it to another, or changes some of its words."""
        pair = self._rng.choices(self._short, k=2)
        return {"text": next(make_variants(pair, 1, self._rng))}

    def _among_civil(self, row: Row) -> Row:
        rng = self._rng
        room = rng.choice([WINDOW_WORDS, rng.randint(20, WINDOW_WORDS)]) - len(row["text"].split())
        around: list[str] = []
        while len(around) < room:
            around += with_full_stop(rng.choice(self._civil)["text"]).split()
        around = around[:room]
        ends = [index + 1 for index, word in enumerate(around) if word[-1] in ".!?"]
        place = rng.choice([0, *ends, len(around)])
        return row | {
            "text": " ".join([*around[:place], with_full_stop(row["text"]), *around[place:]])
        }

    def _aimed(self, row: Row, targets: tuple[str, ...]) -> str:
        return swap_group(row["text"], Group("", self._rng.choice(targets)))


KINDS: dict[str, Callable[[Composer], Row]] = {
    "surrounded": Composer.surrounded,
    "surrounded_written": Composer.surrounded_written,
    "surrounded_threat": Composer.surrounded_threat,
    "quoted": Composer.quoted,
    "mention": Composer.mention,
    "question": Composer.question,
    "at_things": Composer.at_things,
    "at_people": Composer.at_people,
    "at_reader": Composer.at_reader,
    "in_arabic": partial(Composer.glossed, language="ar"),
    "in_hindi": partial(Composer.glossed, language="hi"),
    "in_latin_hindi": partial(Composer.glossed, language="hi-Latn"),
    "threat_abroad": Composer.threat_abroad,
    # These two kinds have no labels, so their only targets are a teacher model's scores.
    "crossed": Composer.crossed,
    "varied": Composer.varied,
}


def compose(
    rows: pd.DataFrame, counts: Mapping[str, int], seed: str, written: Sequence[Row] = ()
) -> pd.DataFrame:
    """Returns `rows`, followed by up to `counts` new texts of each kind.

    Only `surrounded_written` and `surrounded_threat` draw on `written`, the model-written rows.
    """
    if not counts:
        return rows
    # The composer's phrases and patterns are English, and it finds words by their spaces.
    usable = rows[~rows["source"].isin(FOREIGN_READINGS)]
    english = [row for row in written if language_of_kind(row.get("source", "")) == "en"]
    composer = Composer(usable, Random(seed), english)
    made = [
        KINDS[kind](composer) | {"source": kind} for kind, n in counts.items() for _ in range(n)
    ]
    return pd.concat([rows, pd.DataFrame(made)], ignore_index=True).drop_duplicates("text")


def _favouring_scored(rows: pd.DataFrame) -> list[Row]:
    """Lists rows to sample from. Those with attribute targets teach more, so they appear thrice."""
    return rows.to_dict("records") + 2 * rows.dropna(subset="toxicity").to_dict("records")


def _harmless(row: Row) -> Row:
    """Relabels a row as attacking no one. Its profanity and sexual targets stay as they were."""
    kept = ("profanity", "sexual_explicit")
    milder = {name: row[name] / 10 for name in ATTRIBUTES if name not in kept}
    toxicity = max(milder["toxicity"], row["profanity"])
    return row | milder | {"toxicity": toxicity, "hate": _LIKELY_HARMLESS}
