"""Replays `edos` as a site's traffic, with its labels as the verdicts, and learns from the store.

Usage: python benchmarks/learning.py [--verdicts N] [--later SPLIT] [--workdir DIR]

The training split is the traffic, and another split stands for the comments that come later.
`moderator` has already learnt from some of that training split.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import requests
from load import serving

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.review.finding import read_queue
from hatekeras.review.store import Store
from hatekeras.review.verdicts import give_verdict
from hatekeras.sections import FORMATS

COMMENTS_AT_ONCE = 50


def replay(place: Path, wanted: int) -> None:
    """The moderator clears the queue and the spot checks after each batch of comments."""
    rows = load_dataset("edos").split("train")
    order, given, sent = np.random.default_rng(0).permutation(len(rows)).tolist(), 0, 0
    with serving("moderator", "--store", str(place)) as port, Store(place) as store:
        while given < wanted and (batch := order[sent : sent + COMMENTS_AT_ONCE]):
            sent += len(batch)
            body = {"comments": [{"text": rows.texts[row], "id": row} for row in batch]}
            url = f"http://127.0.0.1:{port}/v1/classify"
            requests.post(url, json=body, timeout=60).raise_for_status()
            for spot_checks in (False, True):
                while waiting := read_queue(store, spot_checks=spot_checks).records[
                    : wanted - given
                ]:
                    for each in waiting:
                        reason = "hate" if rows.is_hateful[int(each["id"])] else "fine"
                        give_verdict(store, each["number"], reason, "edos", each["changes"])
                    given += len(waiting)
    print(f"{sent:,} comments gave {given:,} verdicts", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=1000)
    parser.add_argument("--later", default="test")
    parser.add_argument("--workdir", type=Path, help="Keep the store and the run here.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, started = arguments.workdir or Path(temporary), time.monotonic()
        replay(place := folder / "review.db", arguments.verdicts)
        run = hatekeras.fit(data=place, start_from="moderator", name="site", workdir=folder)
        tests = {"The newest verdicts": (place, None), "Later comments": ("edos", arguments.later)}
        for title, (data, split) in tests.items():
            found = hatekeras.compare(["moderator", run.path], data, split=split)
            print(f"{title}\n{FORMATS['table'](found.decisions.sections())}\n", flush=True)
        print(f"In all: {(time.monotonic() - started) / 60:.1f} minutes")


if __name__ == "__main__":
    main()
