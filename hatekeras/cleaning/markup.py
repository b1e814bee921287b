"""Turns Markdown, HTML and BBCode into the text that a reader sees."""

import re

from hatekeras.cleaning.markers import ASIDE
from hatekeras.cleaning.strings import Strings, Texts

# Only known tags with well-formed attributes are removed. Otherwise a writer could hide a sentence
# from the model by putting it in brackets.
_INLINE = "a|abbr|b|big|code|del|em|font|i|ins|kbd|mark|s|small|span|strike|strong|sub|sup|u|wbr"
_BLOCK = "br|center|dd|div|dl|dt|h[1-6]|hr|img|li|ol|p|pre|table|tbody|td|th|thead|tr|ul"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?"""
_BBCODE = "b|center|code|color|font|i|img|list|s|size|spoiler|sub|sup|u|url"
_OPTION = r"""(?:="[^"\]]*"|=[^\s\]]*)?"""

_QUOTE_TAG = rf"(?i)(?:<blockquote({_ATTRIBUTES})>|\[quote({_OPTION})\])\s*"
_BLOCK_TAG = rf"(?i)</?(?:{_BLOCK})({_ATTRIBUTES})()>"
_INLINE_TAG = rf"(?i)</?(?:{_INLINE})({_ATTRIBUTES})>|\[/?(?:{_BBCODE})({_OPTION})\]"
_LINK_TARGET = r"\((https?://[^\s)]*)\)"
_LINK = rf"!?\[([^\[\]\n]+)\]{_LINK_TARGET}"

# Each rule is a pattern and its replacement. The rules apply in order.
_RULES = (
    # A quoted passage gets quotation marks, so that the model can tell it from the reply.
    (r"(?m)^ {0,3}(?:(?:>|&gt;) ?)+(\pL[^\r\n]*)", r'"\1"'),
    (_QUOTE_TAG, ' "'),
    (r"(?i)\s*(?:</blockquote>|\[/quote\])", '" '),
    (_BLOCK_TAG, " "),
    (_INLINE_TAG, ""),
    (r"<a?(:\w+:)\d+>", r" \1 "),  # Discord's own emoji
    (_LINK, r"\1"),
    *(
        (rf"{re.escape(mark)}(\pL(?:[^\n{mark[0]}]*[^\s{mark[0]}])?){re.escape(mark)}", r"\1")
        for mark in ("**", "__", "~~", "||", "`")
    ),
    # Single stars mark italics, but the stars in "d*mn this sh*t" must not match as a pair.
    (r"\*(\pL+)\*|\B\*(\pL[^*\n]*[^\s*])\*\B", r"\1\2"),
)
# Some rules also drop a tag's attributes or a link's target. This maps each such rule to a pattern
# whose two groups capture what it drops.
_DROPPED = {
    _QUOTE_TAG: _QUOTE_TAG,
    _BLOCK_TAG: _BLOCK_TAG,
    _INLINE_TAG: rf"(?i)\[(?:color|font|size)=#?\w+\]|{_INLINE_TAG}",
    _LINK: rf"\[[^\[\]\n]+\](){_LINK_TARGET}",
}
_STYLING = "align|class|colou?r|dir|face|height|id|lang|rel|size|style|target|type|width"
_CONTENT = r"alt|cite|href|name|src|srcset|title|data-\w+|[b-hj-z]"
# These patterns remove, in order, one-word styling values, the usual attribute names, and quotes.
# Any other attribute name is kept, since a message could be written in the names.
_NOT_VALUES = (
    rf"""(?i)\s(?:{_STYLING})=(?:"#?\w+"|'#?\w+'|#?\w+{ASIDE})|\bno(?:follow|opener|referrer)\b""",
    rf"""(?i)[\s{ASIDE}](?:{_STYLING}|{_CONTENT})=['"]?""",
    rf"""(?:{ASIDE}=|=["'])['"]?|"|'(?:\s|/?{ASIDE})""",
)
# This quick check lets most texts skip the rules, since no rule applies unless it matches.
_MARKED = r"(?s).*(?:[<>\[*~`]|__|\|\||&gt;).*"


def drop_markup(strings: Strings, texts: Texts, *, keep_values: bool = False) -> Texts:
    """Removes markup. Call it before sanitising, as it needs the line breaks.

    Args:
        keep_values: Whether to append the dropped attribute values and link targets to the text,
            each after an `ASIDE` marker.
    """

    def apply_rules(texts: Texts) -> Texts:
        values = ASIDE
        for pattern, replacement in _RULES:
            # Removing one tag may complete another, so values are collected before each rule.
            if keep_values and (dropped := _DROPPED.get(pattern)):
                values += strings.replace(texts, f"{dropped}|(?s:[^<\\[]+|.)", rf"\1\2{ASIDE}")
            texts = strings.replace(texts, pattern, replacement)
        return texts + _separated(strings, values) if keep_values else texts

    is_marked = strings.is_match(texts, _MARKED)
    return strings.where(is_marked, strings.only_if(is_marked, texts, apply_rules), texts)


def _separated(strings: Strings, values: Texts) -> Texts:
    """Reduces the collected attributes to their values, each after one `ASIDE`.

    A value that contains spaces also gets a space after its `ASIDE`. That keeps `readings.py` from
    parsing it as an address.
    """
    for pattern in _NOT_VALUES:
        values = strings.replace(values, pattern, ASIDE)
    values = strings.replace(values, rf"[\s/]*(?:{ASIDE}[\s/]*)+", ASIDE)
    values = strings.replace(
        values, rf"{ASIDE}([^{ASIDE}]*(?:[\pZ\s]|&#\w+;|&nbsp;))", rf"{ASIDE} \1"
    )
    return strings.replace(values, f"{ASIDE}$", "")
