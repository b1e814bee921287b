"""Prints the share of each dataset's validation texts that a model marks as unreadable."""

import sys

import hatekeras
from hatekeras.data.catalog import load_dataset

FOREIGN = ("hateval-es", "germeval2018", "gahd", "told-br")
ENGLISH = ("wikitalk", "cmv", "goemotions", "davidson")


def main() -> None:
    model = hatekeras.load(sys.argv[1])
    for name in (*FOREIGN, *ENGLISH):
        texts = load_dataset(name).split("validation").texts
        print(f"{name}: {model.outputs(texts)['unreadable'].mean():.2%} of {len(texts):,}")


if __name__ == "__main__":
    main()
