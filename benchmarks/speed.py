"""Times a ready model and its peers in turn, on ordinary comments and on Davidson's tweets.

It needs the extra `bench`. With no flags it runs everything. docs/performance.md has shorter runs.
"""

import argparse
import asyncio
import math
import multiprocessing
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import load
import speed_systems as systems
from speed_systems import COUNTS, FASTEST, JOBS, Texts, Tuning

from hatekeras.sections import text_table

ENGINES = ("onnx", "tensorflow")
# In a worker process: the one system that it times.
_prepared: list[systems.Work] = []


class Job(NamedTuple):
    """A key of `JOBS`, and the number of texts in each of its rounds."""

    name: str
    size: int


def _prepare(job: Job, name: str, folder: Path, tuning: Tuning) -> None:
    _prepared[:] = [JOBS[job.name][name].prepare(Texts.read(folder), tuning)]
    _prepared[0](slice(-32, None))


def _rate(job: Job, name: str, round_number: int) -> tuple[float, float]:
    """Returns texts a second, and the peak memory so far."""
    first, count = round_number * job.size, math.ceil(JOBS[job.name][name].share * job.size)
    started = time.perf_counter()
    _prepared[0](slice(first, first + count))
    seconds = time.perf_counter() - started
    # Idle threads spin for a while, which would slow the next system.
    time.sleep(0.2)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count / seconds, peak * (1 if sys.platform == "darwin" else 1024)


def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _best_tuning(job: Job, name: str, folder: Path) -> Tuning:
    if len(tunings := JOBS[job.name][name].tunings) == 1:
        return tunings[0]
    rates = {}
    with _worker() as worker:
        for tuning in tunings:
            worker.submit(_prepare, job, name, folder, tuning).result()
            rates[tuning] = worker.submit(_rate, job, name, 0).result()[0]
    return max(rates, key=rates.__getitem__)


def compare(job: Job, names: Sequence[str], folder: Path, rounds: int) -> None:
    tunings = {name: _best_tuning(job, name, folder) for name in names}
    workers = {name: _worker() for name in tunings}
    for name, worker in workers.items():
        worker.submit(_prepare, job, name, folder, tunings[name]).result()
    timed = [
        {name: worker.submit(_rate, job, name, number).result() for name, worker in workers.items()}
        for number in range(1 + rounds)
    ][1:]
    rows = []
    for name, worker in workers.items():
        worker.shutdown()
        rate = statistics.median(each[name][0] for each in timed)
        leads = sorted(each["hatekeras"][0] / each[name][0] for each in timed)
        lead = f"{statistics.median(leads):.2f} ({leads[0]:.2f} to {leads[-1]:.2f})"
        rows.append(
            [name, str(tunings[name]), f"{rate:.1f}", lead, f"{timed[-1][name][1] / 1e6:.0f}"]
        )
    print(text_table([job.name, "batch", "texts/s", "our lead", "peak MB"], rows), flush=True)


def compare_servers(folder: Path, engines: Sequence[str]) -> None:
    texts = Texts.read(folder)
    for engine in engines:
        requests = load.analyses(texts.raw)
        with load.serving(texts.model, "--engine", engine) as port:
            asyncio.run(load.load("  warming up", port, requests, load.CLIENTS, 3))
            asyncio.run(load.load(f"Server, {engine}", port, requests, load.CLIENTS, 15))


def compare_starts(model: str, engines: Sequence[str]) -> None:
    for engine in engines:
        command = [sys.executable, "-m", "hatekeras", "predict", model, "hello", "--engine", engine]
        seconds = []
        for _ in range(4):
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - started)
        print(f"To the first answer, {engine}: {statistics.median(seconds[1:]):.2f} s", flush=True)


def compare_lone(folder: Path, count: int) -> None:
    with _worker() as worker:
        lone, batched = worker.submit(systems.lone_cpu_seconds, folder, count).result()
    times = f"{1000 * lone:.1f} ms alone, {1000 * batched:.1f} ms in a batch"
    print(f"CPU time of a text: {times}, {lone / batched:.2f} times as much", flush=True)


def _arguments() -> argparse.Namespace:
    jobs, traffic = [*JOBS, "lone", "server", "start"], ["ordinary", "davidson"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=systems.ENCODERS, default="moderator")
    parser.add_argument("--traffic", nargs="+", choices=traffic, default=traffic)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--onnx-only", action="store_true", help="Leave out the slower systems.")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--scale", type=float, default=1, help="Multiplies the texts in a round.")
    arguments = parser.parse_args()
    if arguments.model != "moderator" and not arguments.onnx_only:
        parser.error("the slower peers run moderator's encoder, so add --onnx-only")
    return arguments


def main() -> None:
    arguments = _arguments()
    model, jobs, rounds = arguments.model, arguments.jobs, arguments.rounds
    counts = {job: math.ceil(arguments.scale * COUNTS[job]) for job in ("many", "single")}
    # Only the server needs many texts. The last 32 are for warming up.
    needed = 12_000 if "server" in jobs else max((1 + rounds) * counts["many"], 512) + 32
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if counts.keys() & set(jobs):
            with _worker() as worker:
                worker.submit(systems.write_peer_graphs, folder, model).result()
        for traffic in arguments.traffic:
            with _worker() as worker:
                tokens = worker.submit(systems.write_texts, folder, model, traffic, needed).result()
            print(f"\n{model} on {traffic} texts, of {tokens:.1f} tokens on average\n")
            for job in jobs:
                if job in counts:
                    names = [n for n in JOBS[job] if n in FASTEST or not arguments.onnx_only]
                    compare(Job(job, counts[job]), names, folder, rounds)
                elif job == "lone":
                    compare_lone(folder, counts["single"])
                elif job == "server":
                    compare_servers(folder, ENGINES[:1] if arguments.onnx_only else ENGINES)
                elif job == "training" and traffic == "davidson" and not arguments.onnx_only:
                    compare(Job(job, COUNTS[job]), list(JOBS[job]), folder, rounds)
        if "start" in jobs:
            compare_starts(model, ENGINES[:1] if arguments.onnx_only else ENGINES)


if __name__ == "__main__":
    main()
