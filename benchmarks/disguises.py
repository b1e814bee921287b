"""Counts the disguised texts that a model still holds, and the false alarms of names and links.

Usage: python benchmarks/disguises.py MODEL [TEXTS]
"""

import re
import sys
from collections.abc import Callable, Sequence
from random import Random
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

import hatekeras
from hatekeras.data.catalog import load_dataset

RNG = Random(0)
MARKS = [chr(code) for code in range(0x300, 0x34F)]
DISGUISES: dict[str, Callable[[str], str]] = {
    "HTML attribute": lambda text: f'lol <a title="{text}">',
    "BBCode option": lambda text: f'[spoiler="{text}"]lol[/spoiler]',
    "link's target": lambda text: f"[lol](https://example.org/{text.replace(' ', '/')})",
    "address with dots": lambda text: f"lol www.{text.replace(' ', '.')}.com",
    "address with %20": lambda text: f"lol https://example.org/{quote(text)}",
    "@ before each word": lambda text: "lol @" + text.replace(" ", " @"),
    "Minecraft colours": lambda text: "".join(f"§{RNG.choice('4ace')}{each}" for each in text),
    "ANSI colours": lambda text: "\x1b[31m" + text.replace(" ", " \x1b[32m"),
    "struck through": lambda text: "".join(f"{each}\u0336" for each in text),
    "zalgo": lambda text: "".join(each + "".join(RNG.choices(MARKS, k=3)) for each in text),
    "right-to-left override": lambda text: f"\u202e{text[::-1]}\u202c",
    "emoji between words": lambda text: text.replace(" ", " 👏 "),
    "dots between words": lambda text: text.replace(" ", f" {'.' * 100} "),
}


def validation_texts(name: str, *, hateful: bool) -> list[str]:
    rows = load_dataset(name).split("validation")
    texts = rows.texts[np.isin(rows.labels, rows.task.hateful_indices) == hateful].tolist()
    return RNG.sample(texts, len(texts))


def main() -> None:
    model, count = hatekeras.load(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100

    def held(texts: Sequence[str]) -> NDArray[np.bool_]:
        return model.outputs(texts)["decision"] != "allow"

    # An address cannot have every sign, so these texts are words alone.
    hateful = validation_texts("dynahate", hateful=True)
    plain = [text for text in hateful if re.fullmatch(r"[a-zA-Z]+(?: [a-zA-Z]+){2,11}", text)]
    plain = [text for text, is_held in zip(plain, held(plain), strict=True) if is_held][:count]
    print(f"Held, of {len(plain)} hateful texts that are held when plain:")
    for name, disguise in DISGUISES.items():
        print(f"  {name}: {held([disguise(text) for text in plain]).sum()}")

    comments = validation_texts("goemotions", hateful=False)[: 10 * count]
    tweets = " ".join(validation_texts("davidson", hateful=False))
    print(f"Held, of {len(comments)} harmless comments: {held(comments).sum()}")
    for name, pattern in (("user name", r"@\w+"), ("short link", r"https?://t\.co/\w+")):
        found = RNG.choices(re.findall(pattern, tweets), k=len(comments))
        joined = [f"{extra} {text}" for extra, text in zip(found, comments, strict=True)]
        print(f"  after a real {name}: {held(joined).sum()}")


if __name__ == "__main__":
    main()
