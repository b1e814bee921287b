"""Says when two texts are the same."""

import hashlib
import html
import re

_RETWEET_NOISE = re.compile(r"https?://\S+|@\w+|\brt\b")


def duplicate_key(text: str) -> str:
    """Returns what is left of a text without links, mentions, "RT", case and punctuation."""
    content = _RETWEET_NOISE.sub("", html.unescape(text).casefold())
    return "".join(filter(str.isalnum, content)) or text


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
