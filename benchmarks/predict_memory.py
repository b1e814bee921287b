"""Shows whether the memory of `predict --input` grows with the length of its input.

Usage: python benchmarks/predict_memory.py MODEL [ROWS ...]
"""

import argparse
import csv
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hatekeras.data.catalog import load_dataset


def measure(model: str, rows: int, folder: Path) -> None:
    source = folder / "input.csv"
    with source.open("w", encoding="utf-8", newline="") as file:
        texts = itertools.islice(itertools.cycle(load_dataset("sample").texts), rows)
        csv.writer(file).writerows(itertools.chain([("id", "text")], enumerate(texts)))
    command = ["predict", model, "--input", str(source), "--output", str(folder / "output.csv")]
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "hatekeras", *command])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("predict failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{rows:>9,} rows  {time.monotonic() - started:6.1f} s  {peak / 1e6:6.0f} MB at the peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("rows", nargs="*", type=int, default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for rows in arguments.rows:
            measure(arguments.model, rows, Path(folder))


if __name__ == "__main__":
    main()
