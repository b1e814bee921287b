"""Times `moderator` and its peers in turn, on the same Davidson tweets.

Needs the extra `bench`. Usage: python benchmarks/speed.py [--jobs JOB ...]
"""

import argparse
import asyncio
import multiprocessing
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import load
import speed_systems as systems
from speed_systems import COUNTS, JOBS, MODEL, Tuning, Tweets

from hatekeras.sections import text_table

ENGINES = ("onnx", "tensorflow")
# In a worker process: the one system that it times.
_prepared: list[systems.Work] = []


def _prepare(job: str, name: str, folder: Path, tuning: Tuning) -> None:
    _prepared[:] = [JOBS[job][name].prepare(Tweets.read(folder), tuning)]
    _prepared[0](slice(-32, None))


def _rate(job: str, name: str, round_number: int) -> tuple[float, float]:
    """Returns texts a second, and the peak memory so far."""
    first, count = round_number * COUNTS[job], int(JOBS[job][name].share * COUNTS[job])
    started = time.perf_counter()
    _prepared[0](slice(first, first + count))
    seconds = time.perf_counter() - started
    # Idle threads spin for a while, which would slow the next system.
    time.sleep(0.2)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count / seconds, peak * (1 if sys.platform == "darwin" else 1024)


def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _best_tuning(job: str, name: str, folder: Path) -> Tuning:
    if len(tunings := JOBS[job][name].tunings) == 1:
        return tunings[0]
    rates = {}
    with _worker() as worker:
        for tuning in tunings:
            worker.submit(_prepare, job, name, folder, tuning).result()
            rates[tuning] = worker.submit(_rate, job, name, 0).result()[0]
    return max(rates, key=rates.__getitem__)


def compare(job: str, folder: Path, rounds: int) -> None:
    tunings = {name: _best_tuning(job, name, folder) for name in JOBS[job]}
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
    print(text_table([job, "batch", "texts/s", "our lead", "peak MB"], rows), flush=True)


def compare_servers(folder: Path) -> None:
    for engine in ENGINES:
        requests = load.analyses(Tweets.read(folder).raw)
        with load.serving(MODEL, "--engine", engine) as port:
            asyncio.run(load.load("  warming up", port, requests, load.CLIENTS, 3))
            asyncio.run(load.load(f"Server, {engine}", port, requests, load.CLIENTS, 15))


def compare_starts() -> None:
    for engine in ENGINES:
        command = [sys.executable, "-m", "hatekeras", "predict", MODEL, "hello", "--engine", engine]
        seconds = []
        for _ in range(4):
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - started)
        print(f"To the first answer, {engine}: {statistics.median(seconds[1:]):.2f} s", flush=True)


def main() -> None:
    jobs = [*JOBS, "server", "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with _worker() as worker:
            print(f"{worker.submit(systems.write_tweets, folder).result():.1f} tokens a tweet\n")
            if {"many", "single"} & set(arguments.jobs):
                worker.submit(systems.write_peer_graphs, folder).result()
        for job in arguments.jobs:
            if job == "server":
                compare_servers(folder)
            elif job == "start":
                compare_starts()
            else:
                compare(job, folder, arguments.rounds)


if __name__ == "__main__":
    main()
