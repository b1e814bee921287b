"""Times hatekeras and its peers in turn, on one encoder and the same Davidson tweets.

Needs the extra `bench`. Usage: python benchmarks/speed.py [--jobs scoring single training]
"""

import argparse
import json
import multiprocessing
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import speed_systems as systems

from hatekeras.records import text_table

# In a worker process: the one system that it times.
_prepared: list[systems.Work] = []


def _prepare(job: str, name: str, folder: Path, batch_size: int) -> None:
    _prepared[:] = [systems.JOBS[job][name](systems.Setting.read(folder), batch_size)]


def _time() -> tuple[float, Any, float]:
    started = time.perf_counter()
    scores = _prepared[0]()
    seconds = time.perf_counter() - started
    # Idle threads spin for a while, which would slow the next system.
    time.sleep(0.3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, scores, peak * (1 if sys.platform == "darwin" else 1024)


def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _best_batch_size(job: str, name: str, folder: Path) -> int:
    if job != "scoring" or name == "hatekeras":
        return systems.TRAINING_BATCH if job == "training" else 1
    seconds = {}
    with _worker() as worker:
        for size in (8, 16, 32, 64):
            worker.submit(_prepare, job, name, folder, size).result()
            seconds[size] = worker.submit(_time).result()[0]
    return min(seconds, key=seconds.__getitem__)


def compare(job: str, folder: Path, rounds: int, limit: float) -> None:
    setting = systems.Setting.read(folder)
    sizes = {name: _best_batch_size(job, name, folder) for name in systems.JOBS[job]}
    workers = {name: _worker() for name in sizes}
    for name, worker in workers.items():
        worker.submit(_prepare, job, name, folder, sizes[name]).result()
    timings: dict[str, list[Any]] = {name: [] for name in workers}
    for _ in range(1 + rounds):
        for name, worker in workers.items():
            timings[name].append(worker.submit(_time).result())
    for worker in workers.values():
        worker.shutdown()

    count = systems.COUNTS[job]
    operations = setting.operations(count) * (3 if job == "training" else 1)
    # The first round warms up.
    medians = {name: statistics.median(t[0] for t in timed[1:]) for name, timed in timings.items()}
    rows = []
    for name, seconds in medians.items():
        _, scores, peak = timings[name][-1]
        ours = timings["hatekeras"][-1][1]
        rows.append(
            [
                name,
                "own" if (job, name) == ("scoring", "hatekeras") else str(sizes[name]),
                f"{count / seconds:.1f}",
                f"{seconds / medians['hatekeras']:.2f}",
                f"{operations / seconds / limit:.0%}",
                f"{peak / 1e9:.2f}",
                "" if scores is None else f"{np.abs(scores - ours).max():.0e}",
            ]
        )
    header = ["batch", "texts/s", "our lead", "of the limit", "peak GB", "score gap"]
    print(text_table([job, *header], rows))
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=systems.JOBS, default=list(systems.JOBS))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--encoder", default="minilm")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Frozen, so that the peers need only the last layer's weights to give the same scores.
        recipe = ["--model", "bert", "--encoder", arguments.encoder, "--set", "encoder.frozen=true"]
        quick = ["--data", "sample", "--epochs", "1", "--name", systems.RUN, "--workdir", name]
        train = [sys.executable, "-m", "hatekeras", "train", *recipe, *quick]
        subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
        with _worker() as worker:
            setting = worker.submit(systems.describe, folder, arguments.encoder).result()
        (folder / "setting.json").write_text(json.dumps(setting))
        limits = []
        for step in (systems.tensorflow_limit, systems.torch_limit):
            with _worker() as worker:
                limits.append(worker.submit(step).result())
        if arguments.jobs != ["training"]:
            with _worker() as worker:
                worker.submit(systems.write_onnx, systems.Setting.read(folder)).result()
        tokens = np.mean(setting["lengths"])
        print(f"Limit {max(limits) / 1e9:.0f} GFLOP/s; {tokens:.1f} tokens a tweet\n", flush=True)
        for job in arguments.jobs:
            compare(job, folder, arguments.rounds, max(limits))


if __name__ == "__main__":
    main()
