"""Extracts the words from a link, an e-mail address or an @mention (each an "address" here).

Cleaning drops addresses, but one such as `@go_back_home` can carry a message. Random ids and
people's names carry none, so they give no words.
"""

import math
from collections.abc import Sequence

from hatekeras.cleaning.segmenting import MAX_LETTERS, cost_of_rank, split_at_capitals
from hatekeras.cleaning.strings import Step, Strings, Texts
from hatekeras.data.obfuscation import LETTERS, SIGNS

_SITES = (
    "amazon|bit|discord|example|facebook|fb|github|gmail|goo|google|imgur|instagram|ow|reddit|t"
    "|tiktok|tinyurl|tumblr|twitch|twitter|vine|wikipedia|x|youtu|youtube"
)
_DOMAINS = r"(?:\.(?:com|org|net|edu|gov|info|example|co|io|ly|gl|tv|uk|de|es|fr|br|ru|ca|au))+"
# Standard parts of an address, such as "https://www." and ".com", are removed. Only fixed names are
# listed, so that a message cannot be hidden in what is removed.
_BOILERPLATE = (
    rf"(?i)^(?:https?://)?(?:(?:www|m|en|i|pic|old)\.)*(?:(?:{_SITES})\.(?:com|org|net|[a-z]{{2}})\b)?"
    rf"|@(?:{_SITES}){_DOMAINS}$|{_DOMAINS}(?:/|$)|\.(?:html?|php|aspx?|jpe?g|png|gif|pdf)\b"
    r"|/(?:wiki|watch|status|comments|r|u|p|dp)[/?]"
    r"|[?&](?:utm_(?:source|medium|campaign|term|content)|\w|id|ref|si|[fg]b?clid|query|search|title)="
)
_NOT_IN_WORDS = r"[^\pL\pM\pN'’]+"
_CAPITALISED_WORDS = r"(?:\p{Lu}?[\p{Ll}\p{Lo}\pM'’]{2,}|\p{Lu}{3,}|[AI])+\d*"
_RUN_TOGETHER = "[a-zA-Z][a-z]{6,}|[A-Z]{7,}"
# Without a dictionary, a token counts as a word if it does not mix cases after its first letter and
# is not all consonants.
_ONE_CASE, _CONSONANTS = r"\pL[\p{Ll}\p{Lo}\pM'’]*|[\p{Lu}'’]+", "(?i)[b-df-hj-np-tv-xz]+"
# A dictionary has many rare words of one or two letters, which would match pieces of any id. So a
# word that short counts only if it is among the 400 commonest.
_SHORT_LETTERS, _SHORT_RANKS, _COMMON_RANKS = 2, 400, 1500

# The patterns below match a text in which each word has been replaced by a one-letter code for its
# kind: "c" for a common word, "s" for a common short one, "w" for any other known word, and "?" for
# the rest.
_ALL_WORDS = "[ s]*(?:[cw][ s]*){2,}"
# Nearly any name can be split into dictionary words, but its first two are seldom both common.
_STARTS_COMMONLY = " ?[cs] [cs].*"
_ANY_WORD = ".*[cw].*"
# Most user names contain some word. A name counts as a message only if it is one word, two words of
# which one is common, or a longer phrase.
_PLAIN_NAME = "[cw]|c [csw]|[sw] c"
_PLAIN_NAME_BY_SHAPE = "w|w w"
_PHRASE = r"(?:[csw] ){2,}[csw]|.*(?:c .*[cs] \S|[cs] .*c \S|\S [cs] .*c|\S c .*s|c \S .*c).*"


def address_reader(strings: Strings, ranked_words: Sequence[str], cost: Step) -> Step:
    """Returns a step that maps an address to its words, or to "" if it carries no message.

    Args:
        ranked_words: Lower-case words, commonest first. If the list is empty, words are recognised
            by their pattern of letters alone.
        cost: The lookup of word costs that `segmenting.word_costs` returns.
    """
    kind = _kind_by_rank(strings, cost) if ranked_words else _kind_by_shape(strings)
    plain_name = _PLAIN_NAME if ranked_words else _PLAIN_NAME_BY_SHAPE
    kinds, unescape = strings.rewriter(r"\S+", kind, in_words=True), _percent_decoder(strings)

    def words_of_token(tokens: Texts) -> Texts:
        is_unknown = kind(tokens) == "?"
        unknown = strings.where(is_unknown, tokens, "")
        return strings.where(is_unknown, words_within(unknown), tokens) + " "

    def words_within(tokens: Texts) -> Texts:
        parts = strings.replace(split_at_capitals(strings, tokens), r"\pN+", " ")
        # If the split gives no known words, a token that looks like an id is dropped, and one that
        # looks like capitalised words is kept.
        unknown = strings.where(strings.is_match(tokens, _CAPITALISED_WORDS), parts, "")
        is_run = strings.is_match(tokens, _RUN_TOGETHER)
        if ranked_words:
            words = strings.segment(strings.where(is_run, tokens, ""), cost)
            parts = strings.where(is_run, words, parts)
        found = kinds(parts)
        is_likely = strings.where(is_run, strings.is_match(found, _STARTS_COMMONLY), True)
        return strings.where(strings.is_match(found, _ALL_WORDS) & is_likely, parts, unknown)

    words_of_tokens = strings.rewriter(rf"\S{{1,{MAX_LETTERS}}}", words_of_token, in_words=True)

    def read(addresses: Texts) -> Texts:
        tokens = strings.replace(strings.normalise(unescape(addresses)), _BOILERPLATE, " ")
        words = words_of_tokens(strings.replace(tokens, _NOT_IN_WORDS, " "))
        words = strings.strip(strings.replace(words, "  +", " "))
        found = kinds(words)
        # People add digits to a user name that is taken, so a final digit marks a mere name.
        is_plain = strings.is_match(found, plain_name) & strings.is_match(addresses, r".*[^\d_]")
        # Two capitalised words are mostly a first name and a surname, unless both are common.
        is_person = strings.is_match(addresses, ".(?:[A-Z][a-z]+){2}") & (found != "c c")
        is_plain = strings.where(is_person, False, is_plain) if ranked_words else is_plain
        is_name = strings.is_match(addresses, "[@＠][^@＠]*")
        is_message = strings.where(is_name, is_plain | strings.is_match(found, _PHRASE), True)
        return strings.where(is_message & strings.is_match(found, _ANY_WORD), words, "")

    return read


def _kind_by_rank(strings: Strings, cost: Step) -> Step:
    # Some signs can stand for several letters. The first letter in `SIGNS` wins, so "1" is "i".
    alike = [*reversed(SIGNS.items()), *LETTERS.items()]
    to_letters = strings.translator({sign: letter for letter, signs in alike for sign in signs})

    def kind(tokens: Texts) -> Texts:
        tokens = strings.replace(tokens, r"['’]|^\d+$", "")
        as_typed, undisguised = (cost(strings.lower(each)) for each in (tokens, to_letters(tokens)))
        costs = strings.where(as_typed < math.inf, as_typed, undisguised)
        short = strings.where(costs <= cost_of_rank(_SHORT_RANKS), "s", "?")
        rare = strings.where(costs < math.inf, "w", "?")
        long = strings.where(costs <= cost_of_rank(_COMMON_RANKS), "c", rare)
        return strings.where(strings.length(tokens) <= _SHORT_LETTERS, short, long)

    return kind


def _kind_by_shape(strings: Strings) -> Step:
    def kind(tokens: Texts) -> Texts:
        known = strings.where(strings.length(tokens) <= _SHORT_LETTERS, "s", "w")
        known = strings.where(strings.is_match(tokens, _CONSONANTS), "?", known)
        return strings.where(strings.is_match(tokens, _ONE_CASE), known, "?")

    return kind


def _percent_decoder(strings: Strings) -> Step:
    """Returns a step that decodes a URL's percent escapes, such as `%20`.

    Control characters become spaces, because `rewriter` cannot handle all of them.
    """
    characters = {f"%{byte:02x}": chr(byte) if byte >= ord(" ") else " " for byte in range(256)}
    character_of = strings.table(characters, "")
    each_byte = strings.rewriter("%..", lambda escapes: character_of(strings.lower(escapes)))
    return strings.rewriter("(?:%[[:xdigit:]]{2})+", lambda runs: strings.redecode(each_byte(runs)))
