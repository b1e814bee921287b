"""Reads a share as people write it."""

from hatekeras.errors import HatekerasError


def parse_share(text: str, flag: str) -> float:
    """Takes `0.9` or `90%`. A bare number over 1 can only be a percentage."""
    try:
        share = float(text.strip().removesuffix("%"))
    except ValueError:
        share = -1
    share /= 100 if "%" in text or share > 1 else 1
    if not 0 <= share <= 1:
        raise HatekerasError(f"{flag} got {text!r}. Give a share such as 0.9 or 90%.")
    return share
