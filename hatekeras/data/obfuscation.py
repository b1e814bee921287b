"""Obfuscation and typos, which change a word's spelling but not its meaning."""

import re
from collections.abc import Callable
from random import Random

# These are look-alikes (homoglyphs) from the Cyrillic, Greek, Armenian and phonetic alphabets.
# Styled letters, such as bold ones, are not listed, because Unicode normalisation undoes them.
LETTERS = {
    "a": "аАαΑɑᴀ",
    "b": "ВьЬβΒʙв",
    "c": "сСϲᴄ",
    "d": "ԁᴅ",
    "e": "еЕεΕєᴇ",
    "f": "ꜰƒ",
    "g": "ɡɢց",
    "h": "һНнΗʜհ",
    "i": "іІιΙıɪ",
    "j": "јЈᴊ",
    "k": "кКκΚᴋ",
    "l": "ӏʟł",
    "m": "мМΜᴍ",
    "n": "ηΝпɴո",
    "o": "оОοΟσøᴏօ",
    "p": "рРρΡᴘ",
    "q": "ԛǫ",
    "r": "гʀ",
    "s": "ѕЅꜱ",
    "t": "тТτΤᴛ",
    "u": "υμᴜս",
    "v": "νѵᴠ",
    "w": "ԝωшᴡ",
    "x": "хХχΧ",
    "y": "уУγΥүʏ",
    "z": "Ζᴢ",
}
# These digits and symbols replace letters in leetspeak.
SIGNS = {
    "a": "4@",
    "b": "8",
    "e": "3€",
    "g": "9",
    "i": "1!",
    "l": "1|",
    "o": "0",
    "s": "5$",
    "t": "7",
}


Change = Callable[[str, Random], str]

_WORD = re.compile(r"\b[a-zA-Z]{4,}\b")
_TO_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("A"), ord("z") + 1)}


def respell(text: str, change: Change, rng: Random, words: int) -> str:
    """Applies `change` to `words` random words of four letters or more, favouring longer ones."""
    found = list(_WORD.finditer(text))
    # Sorting by exponential draws samples without replacement, with length squared as the weight.
    drawn = sorted(found, key=lambda word: rng.expovariate(len(word[0]) ** 2))[:words]
    # The words are replaced from right to left, so that the offsets of the others stay valid.
    for word in sorted(drawn, key=lambda word: -word.start()):
        text = text[: word.start()] + change(word[0], rng) + text[word.end() :]
    return text


def _replacing(table: dict[str, str]) -> Change:
    def change(word: str, rng: Random) -> str:
        letters = list(word)
        places = [place for place, letter in enumerate(word) if letter in table]
        for place in rng.sample(places, (len(places) + 1) // 2):
            letters[place] = rng.choice(table[word[place]])
        return "".join(letters)

    return change


def typo(word: str, rng: Random) -> str:
    """Drops, repeats or transposes a letter, as a typing mistake would."""
    place = rng.randrange(1, len(word) - 1)
    first, second = word[place], word[place + 1]
    typed = rng.choice([second, first * rng.randint(2, 4) + second, second + first])
    return word[:place] + typed + word[place + 2 :]


def _starred(word: str, rng: Random) -> str:
    place = rng.randrange(1, len(word) - 1)
    return f"{word[:place]}*{word[place + 1 :]}"


OBFUSCATIONS: dict[str, Change] = {
    "look-alike letters": _replacing(LETTERS),
    "digits for letters": _replacing(SIGNS),
    "zero-width characters": lambda word, rng: "\u200b".join(word),
    "spaced letters": lambda word, rng: rng.choice("  .-").join(word),
    "full-width letters": lambda word, rng: word.translate(_TO_FULL_WIDTH),
    "starred letters": _starred,
}
