"""Prints the share of each dataset's test texts that a model marks as unreadable."""

import sys

import hatekeras
from hatekeras.data.catalog import load_dataset

DATASETS = ("hateval-es", "germeval2018", "gahd", "told-br", "davidson")


def main() -> None:
    model = hatekeras.load(sys.argv[1])
    for name in DATASETS:
        texts = load_dataset(name).split("test").texts
        print(f"{name}: {model.outputs(texts)['unreadable'].mean():.1%} of {len(texts):,}")


if __name__ == "__main__":
    main()
