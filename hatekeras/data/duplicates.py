"""Detects duplicate texts."""

import hashlib
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.words import LINK, NOT_AT_UNSPACED_WORD
from hatekeras.files.escaping import unescape_html

# This matches an @mention. Chinese has no spaces, so a Chinese user name cannot be told from the
# sentence after it, and is matched only if a space or a colon ends it.
MENTION = rf"@(?:{NOT_AT_UNSPACED_WORD}\w)+|@\w{{1,15}}(?=[\s:：])"
_RETWEET_NOISE = re.compile(rf"{LINK}|{MENTION}|\brt\b")


def duplicate_key(text: str) -> str:
    """Returns a key that is equal for near-duplicate texts, such as a tweet and its retweet.

    The key is the text without links, mentions, "RT", case, spaces and punctuation.
    """
    content = _RETWEET_NOISE.sub("", unescape_html(text).casefold())
    return "".join(filter(str.isalnum, content)) or text


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def key_hashes(duplicate_keys: Iterable[str]) -> NDArray[np.uint64]:
    """Returns a 64-bit hash of each key, so that a run can recognise texts it does not store."""
    return np.array([int(digest(key)[:16], 16) for key in duplicate_keys], "<u8")
