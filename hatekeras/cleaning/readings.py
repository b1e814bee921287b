"""Builds a text's readings: the versions of it that are scored. The highest score counts.

The first reading is the cleaned text, and most texts have no other. Further readings contain the
words of the links, mentions and tags that cleaning drops, or the text without filler. So a message
cannot be hidden in what is dropped, and dropped text can only raise the score.
"""

from collections.abc import Sequence

from hatekeras.cleaning.addresses import address_reader
from hatekeras.cleaning.colours import without_possible_codes
from hatekeras.cleaning.displaying import as_displayed
from hatekeras.cleaning.expansion import without_padding
from hatekeras.cleaning.filler import FILLED, LONG_HASHTAG, without_filler
from hatekeras.cleaning.markers import ASIDE, CITED, CLOSE, MARKERS, NEXT, OPEN
from hatekeras.cleaning.markup import drop_markup
from hatekeras.cleaning.sanitising import drop_invisible
from hatekeras.cleaning.steps import EMAIL, URL, Steps, single_spaced
from hatekeras.cleaning.strings import Step, Strings, Texts

# `URL` stops at an apostrophe or an accented letter. This pattern goes on, so that a sentence
# written into a link is matched whole.
_WHOLE_URL = rf"{URL}(?:['’\p{{Latin}}][-\w.~:/?#@!$&*+,;=%]*)*"
_AT_WORD = r"[@＠](?:\pL[\p{Ll}\p{Lo}\pM]*|\p{Lu}+)(?:['’]\pL+)?"
_MENTIONS = rf"\B(?:{_AT_WORD}\pP* ?)+{_AT_WORD}(?:[^\pL\pN_@]|$)|\B[@＠][\pL\pM\pN_]+"
# A retweet or a "via @name" credits a real account, so that name is not read as a message.
_CREDITED = r'(?:\bRT |["“])@[a-zA-Z0-9]{1,15}_?:|\bvia @[a-zA-Z0-9]{1,15} ?$'
# Short t.co links and numbered user names carry no message. They are common, so skipping them saves
# time.
_IDS = r"https?://t\.co/[a-zA-Z0-9]{10}|@_*[a-zA-Z][a-z]*(?:(?:_?[A-Z]|_)[a-z]*)?_?\d+"
# Long comments cite articles whose URLs contain headlines about hate. Such a headline would be a
# false alarm if scored alone, so it is scored only inside its comment.
_ARTICLE = r"(?i)(?:https?://|www\.)(?:\S*\.wikipedia\.org/.*|\S*/\S*(?:\d{4}|\.s?html?\b).*)"
_LEAST_WORDS_TO_CITE = 40
# An address's words are also scored inside the text if they may be part of a sentence: a cited
# article, a single word, words in mid-sentence, or words before one of these verbs. A name of
# several words that only opens a reply is none of those.
_VERBS = "is|are|were|r|should|must|need|deserve|es|son|ist|sind|é|são|è|sono|est|sont"
_NEEDS_CONTEXT = (
    rf".*(?:{CITED}|{OPEN}[^ {CLOSE}]*{CLOSE}|(?:\p{{Ll}}|\p{{Lu}}{{3}}),? {OPEN}"
    rf"|{CLOSE} (?i:{_VERBS}) ).*"
)
# Each reading costs a forward pass, so if a text has more phrases than this, they share one.
_MOST_READ_ALONE = 32


def reader(steps: Steps) -> Step:
    """Returns a step from raw bytes to their readings, one per line. Readings may repeat."""
    strings, settings = steps.strings, steps.settings
    sequence = _with_readings(steps)

    def read(data: Texts) -> Texts:
        raw = as_displayed(strings, without_padding(strings, strings.decode(data)))
        texts = strings.replace(raw, f"[{MARKERS}]", " ")
        if not settings.is_off:
            other = without_possible_codes(strings, texts)
            texts = strings.where(other == "", texts, texts + f"\n{NEXT}\n" + other)
        if settings.drop_markup:
            texts = drop_markup(strings, texts, keep_values=True)
        texts = drop_invisible(strings, texts)
        for step in sequence:
            texts = step(texts)
        lines = strings.replace(single_spaced(strings, texts), f" ?(?:{NEXT} ?)+", "\n")
        return steps.raw_if_erased(strings.strip(lines), raw)

    return read


def _with_readings(steps: Steps) -> list[Step]:
    """Lists the cleaning steps, plus one that marks dropped words and one that builds readings."""
    strings, settings = steps.strings, steps.settings
    sequence: list[Step] = []
    for name, step in steps.by_name.items():
        if name == "drop_urls":
            sequence += _marking(steps)
        elif name == "name_emoji" and not settings.is_off:
            sequence.append(_dividing(strings, splits_hashtags=settings.split_hashtags))
        if step:
            sequence.append(step)
    return sequence


def _marking(steps: Steps) -> Sequence[Step]:
    """Returns the step, if one is needed, that inserts each address's words before the address.

    The words stand between markers. The address itself is left for the later steps to drop.
    """
    strings, settings = steps.strings, steps.settings
    patterns = {
        f"{ASIDE}[^ {ASIDE}]+": settings.drop_markup,
        _WHOLE_URL: settings.drop_urls,
        EMAIL: settings.drop_emails,
        _MENTIONS: settings.drop_mentions,
    }
    if not (chosen := [pattern for pattern, is_on in patterns.items() if is_on]):
        return []
    words_of = address_reader(strings, steps.lexicon.words, steps.cost)

    def mark(matches: Texts) -> Texts:
        addresses = strings.replace(matches, f"^(?:{_CREDITED}|{_IDS})$|{ASIDE}", "")
        words = strings.only_if(addresses != "", addresses, words_of)
        start = strings.where(strings.is_match(addresses, _ARTICLE), f" {CITED}", f" {OPEN}")
        span = strings.where(words == "", "", start + words + f"{CLOSE} ")
        return strings.where(strings.is_match(matches, f"{ASIDE}.*"), ASIDE + span, span + matches)

    return [strings.rewriter("|".join((_CREDITED, *chosen)), mark)]


def _dividing(strings: Strings, *, splits_hashtags: bool) -> Step:
    """Returns a step that turns a marked text into its readings, with `NEXT` between them."""
    filled = FILLED if splits_hashtags else f"{FILLED}|{LONG_HASHTAG}"

    def readings(texts: Texts) -> Texts:
        is_long = strings.is_match(texts, rf"(?:[^ {ASIDE}]* ){{{_LEAST_WORDS_TO_CITE}}}.*")
        texts = strings.where(is_long, texts, strings.replace(texts, CITED, OPEN))
        body = strings.replace(texts, f"{ASIDE}.*", "")
        divided = strings.replace(body, f"[{OPEN}{CITED}][^{CLOSE}]*{CLOSE}", " ")
        for other in (_in_context(strings, texts), _alone(strings, texts), unfilled(texts)):
            divided += f" {NEXT} " + other
        return strings.replace(divided, f"[{OPEN}{CITED}{CLOSE}{ASIDE}]", " ")

    def unfilled(texts: Texts) -> Texts:
        texts = single_spaced(strings, strings.replace(texts, f"[{OPEN}{CITED}{CLOSE}]", " "))
        is_filled = strings.is_match(texts, f".*(?:{filled}).*")
        texts = strings.replace(strings.where(is_filled, texts, ""), ASIDE, NEXT)
        return without_filler(strings, texts)

    def divide(texts: Texts) -> Texts:
        texts = strings.replace(texts, "  +", " ")
        has_more = strings.is_match(texts, f".*(?:[{CLOSE}{ASIDE}]|{filled}).*")
        return strings.where(has_more, strings.only_if(has_more, texts, readings), texts)

    return divide


def _in_context(strings: Strings, texts: Texts) -> Texts:
    """Returns the reading with each address's words in place, or "" if that is not needed."""
    texts = strings.replace(texts, f"{ASIDE}(?: ({CITED}[^{CLOSE}]*))?[^{ASIDE}]*", r" \1")
    return strings.where(strings.is_match(texts, _NEEDS_CONTEXT), texts, "")


def _alone(strings: Strings, texts: Texts) -> Texts:
    """Makes each dropped phrase a reading of its own, so that other words do not dilute it."""
    texts = strings.replace(texts, f"{ASIDE} {CITED}[^{ASIDE}]*", "")
    # An address of one word says too little to be judged alone.
    phrase = f"{OPEN}[^ {CLOSE}]+ [^{CLOSE}]*"
    pieces = strings.replace(texts, f"({phrase}|{ASIDE}.*)|{OPEN}|[^{OPEN}{ASIDE}]+", r"\1")
    separate = strings.replace(pieces, f"({ASIDE}[^{ASIDE}]*)|{OPEN}", rf" {NEXT} \1")
    is_few = strings.length(strings.replace(separate, f"[^{NEXT}]+", "")) <= _MOST_READ_ALONE
    # The tags' values are also read together, since a sentence may be spread over several tags.
    together = strings.replace(pieces, f"^[^{ASIDE}]+", "")
    return strings.where(is_few, together + separate, pieces)
