"""Shows how scoring grows with the number and the length of texts, and the text steps' share.

Usage: python benchmarks/scaling.py RUN
"""

import argparse
import itertools
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.runs.run import Run
from hatekeras.runtime import start_tensorflow


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _score(run: Path, count: int, tweets_each: int) -> str:
    tweets = itertools.cycle(load_dataset("davidson").split("validation").texts[:1000])
    texts = [" ".join(itertools.islice(tweets, tweets_each)) for _ in range(count)]
    classifier = hatekeras.load(run)
    classifier.predict(["warm up"])
    seconds = _seconds(lambda: classifier.predict(texts))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{count:>6,} texts of {tweets_each:>3} tweets  {seconds:5.1f} s  {peak:.2f} GB"


def _text_share(run: Path) -> str:
    start_tensorflow()
    import tensorflow as tf

    from hatekeras.models.assembly import restore_model
    from hatekeras.models.scorer import TEXT_SPEC, score_batches

    model, texts = restore_model(Run.open(run)), load_dataset("davidson").split("validation").texts
    steps = tf.function(lambda text: model.preprocessor.first_windows(text), [TEXT_SPEC])
    part, whole = (
        statistics.median(_seconds(lambda f=f: list(score_batches(f, texts))) for _ in range(3))
        for f in (steps, model.score)
    )
    return f"Cleaning, tokenising and windowing take {part / whole:.1%} of the scoring time"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run
    # A process for each, so that each has a peak of its own.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for size in ((1000, 1), (10_000, 1), (10, 50), (10, 500)):
            print(pool.submit(_score, run, *size).result(), flush=True)
        print(pool.submit(_text_share, run).result())


if __name__ == "__main__":
    main()
