"""Turns Markdown, HTML and BBCode into the text that a reader sees."""

import re

from hatekeras.cleaning.markers import ASIDE
from hatekeras.cleaning.strings import Strings, Texts

# Only known tags with well-formed attributes go, so that brackets cannot hide a sentence.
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

# Each pattern, and what takes its place. They apply in order.
_RULES = (
    # A reader tells a quoted passage from the reply, so that keeps its marks.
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
    # Not from one starred word to the next, as in "d*mn this sh*t".
    (r"\*(\pL+)\*|\B\*(\pL[^*\n]*[^\s*])\*\B", r"\1\2"),
)
# For each rule that drops more than a tag's name, a pattern whose two groups are what it drops.
_DROPPED = {
    _QUOTE_TAG: _QUOTE_TAG,
    _BLOCK_TAG: _BLOCK_TAG,
    _INLINE_TAG: rf"(?i)\[(?:color|font|size)=#?\w+\]|{_INLINE_TAG}",
    _LINK: rf"\[[^\[\]\n]+\](){_LINK_TARGET}",
}
_STYLING = "align|class|colou?r|dir|face|height|id|lang|rel|size|style|target|type|width"
_CONTENT = r"alt|cite|href|name|src|srcset|title|data-\w+|[b-hj-z]"
# These go in order: a style of one word, the usual names of attributes, and quotes.
# Any other name stays, since a message could be written in the names.
_NOT_VALUES = (
    rf"""(?i)\s(?:{_STYLING})=(?:"#?\w+"|'#?\w+'|#?\w+{ASIDE})|\bno(?:follow|opener|referrer)\b""",
    rf"""(?i)[\s{ASIDE}](?:{_STYLING}|{_CONTENT})=['"]?""",
    rf"""(?:{ASIDE}=|=["'])['"]?|"|'(?:\s|/?{ASIDE})""",
)
# Every rule needs one of these, and most texts have none.
_MARKED = r"(?s).*(?:[<>\[*~`]|__|\|\||&gt;).*"


def drop_markup(strings: Strings, texts: Texts, *, keep_values: bool = False) -> Texts:
    """Takes valid UTF-8 that still has its line breaks.

    Args:
        keep_values: Whether to append what tags and links contained, with `ASIDE` before each.
    """

    def apply_rules(texts: Texts) -> Texts:
        values = ASIDE
        for pattern, replacement in _RULES:
            # Dropping one tag may complete another, so each rule's values are taken in its turn.
            if keep_values and (dropped := _DROPPED.get(pattern)):
                values += strings.replace(texts, f"{dropped}|(?s:[^<\\[]+|.)", rf"\1\2{ASIDE}")
            texts = strings.replace(texts, pattern, replacement)
        return texts + _separated(strings, values) if keep_values else texts

    is_marked = strings.is_match(texts, _MARKED)
    return strings.where(is_marked, strings.only_if(is_marked, texts, apply_rules), texts)


def _separated(strings: Strings, values: Texts) -> Texts:
    """Leaves out quotes and the usual names. A value with spaces gets one after its `ASIDE`."""
    for pattern in _NOT_VALUES:
        values = strings.replace(values, pattern, ASIDE)
    values = strings.replace(values, rf"[\s/]*(?:{ASIDE}[\s/]*)+", ASIDE)
    values = strings.replace(
        values, rf"{ASIDE}([^{ASIDE}]*(?:[\pZ\s]|&#\w+;|&nbsp;))", rf"{ASIDE} \1"
    )
    return strings.replace(values, f"{ASIDE}$", "")
