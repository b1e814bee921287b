"""Measures `serve --store`: its pages on a large store, its cost, and what `kill -9` loses.

Usage: python benchmarks/store.py [--records N] [--seconds N] [--model MODEL] [--store URL]

A PostgreSQL database that is given as --store must be empty, and is left full.
"""

import argparse
import asyncio
import itertools
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random
from statistics import median

import requests
from load import CLIENTS, client, request, serving

from hatekeras.data.catalog import load_dataset
from hatekeras.review.entries import Entry, Origin
from hatekeras.review.finding import status_of
from hatekeras.review.moderators import set_moderator
from hatekeras.review.recording import record
from hatekeras.review.shadows import record_shadows
from hatekeras.review.store import Store
from hatekeras.review.verdicts import give_verdict

PASSWORD = "only for this benchmark"
PAGES = [
    *("", "?cause=threat&section=s3", "?show=spot-checks", "/history", "/history?q=c7"),
    *("/history?q=a7", "/history?q=the+you", "/history?q=qzxjv", "/overview"),
]
ROUNDS = 3


def fill(store: Store, texts: list[str], count: int) -> None:
    """One comment in twenty is held, and half of the queue has a verdict."""
    rng, causes = Random(0), ("hate", "insult", "threat")

    def entry(number: int) -> Entry:
        decision, cause = ("review", rng.choice(causes)) if number % 20 == 0 else ("allow", None)
        origin = Origin(f"c{number}", f"a{rng.randrange(50_000)}", parent=rng.choice(texts))
        scores, section = {name: round(rng.random(), 5) for name in causes}, f"s{rng.randrange(12)}"
        return Entry(
            rng.choice(texts), scores, decision, "a/1", "default", cause, None, section, origin
        )

    for start in range(0, count, 10_000):
        receipts = record(store, list(map(entry, range(start, min(start + 10_000, count)))))
        queued = [each.number for each in receipts if each.is_queued]
        record_shadows(store, "b/1", {number: rng.choice(["allow", "review"]) for number in queued})
        for number in queued[::2]:
            give_verdict(store, number, rng.choice(["fine", "hate", "spam"]), "moderator", 0)


def time_pages(port: int) -> None:
    browser, url = requests.Session(), f"http://127.0.0.1:{port}/review"
    (token,) = re.findall('name="token" value="(.*)"', browser.get(url).text)
    browser.post(f"{url}/sign-in", {"token": token, "name": "moderator", "password": PASSWORD})
    for page in PAGES:
        times = []
        for _ in range(5):
            started = time.perf_counter()
            assert "Signed in as" in browser.get(url + page).text
            times.append(1000 * (time.perf_counter() - started))
        print(f"/review{page}: median {median(times):.0f} ms, worst {max(times):.0f} ms")


async def rate(port: int, bodies: Iterator[bytes], seconds: float) -> float:
    started = time.monotonic()
    each = await asyncio.gather(*(client(port, bodies, started + seconds) for _ in range(CLIENTS)))
    assert {status for answers in each for status, _ in answers} == {200}
    return sum(map(len, each)) / (time.monotonic() - started)


def compare_rates(plain: int, recording: int, texts: list[str], seconds: float) -> None:
    """The servers take turns, so that a busy spell of the machine slows both."""
    bodies = (
        request("/v1/classify", {"comments": [{"text": text, "id": f"r{n}", "author": f"a{n}"}]})
        for n, text in enumerate(itertools.cycle(texts))
    )
    rates = [asyncio.run(rate(port, bodies, seconds)) for port in (plain, recording) * ROUNDS]
    without, with_store = median(rates[::2]), median(rates[1::2])
    metrics = requests.get(f"http://127.0.0.1:{recording}/metrics", timeout=60).text
    assert "hatekeras_unrecorded_comments_total 0.0" in metrics
    print(
        f"{CLIENTS} clients: {without:.0f} a second with no store, and {with_store:.0f} with one, "
        f"which costs {1 - with_store / without:.1%}"
    )


def kill_under_load(model: str, place: str, texts: list[str], seconds: float) -> None:
    numbers, decided, judged = itertools.count(), [], []
    command = [sys.executable, "-m", "hatekeras", "serve", model, "--port=0", "--store", place]

    def send(url: str) -> None:
        with requests.Session() as session, suppress(requests.RequestException):
            for number in numbers:
                name, comment = f"k{number}", {"text": texts[number % len(texts)]}
                answer = session.post(
                    f"{url}/v1/classify", json={"comments": [comment | {"id": name}]}
                )
                decided.extend([name] * answer.json()["results"][0]["recorded"])
                verdict = {"attributeScores": {"SPAM": {"summaryScore": {"value": 1}}}}
                verdict |= {"comment": comment, "clientToken": name}
                answer = session.post(f"{url}/v1alpha1/comments:suggestscore", json=verdict)
                judged.extend([name] * answer.ok)

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        url = server.stdout.readline().split()[-1]
        with ThreadPoolExecutor(CLIENTS) as pool:
            sent = pool.map(send, [url] * CLIENTS)
            time.sleep(seconds)
            server.kill()
            list(sent)
    with Store(place) as store:
        lost = sum(status_of(store, name) is None for name in decided)
        unjudged = sum(not (status_of(store, name) or {}).get("verdict") for name in judged)
    print(
        f"kill -9 lost {lost} of {len(decided):,} answered decisions, and {unjudged} of "
        f"{len(judged):,} answered verdicts"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--model", default="moderator")
    parser.add_argument("--data", default="edos")
    parser.add_argument("--store")
    arguments = parser.parse_args()
    texts = load_dataset(arguments.data).split("validation").texts.tolist()
    # The current folder is on a real disk, where /tmp may be in memory.
    with tempfile.TemporaryDirectory(dir=".") as folder:
        place, model = arguments.store or f"{folder}/review.db", arguments.model
        with Store(place, create=True) as store:
            set_moderator(store, "moderator", PASSWORD)
            fill(store, texts, arguments.records)
        print(f"With {arguments.records:,} records")
        with serving(model) as plain, serving(model, "--store", place) as recording:
            time_pages(recording)
            compare_rates(plain, recording, texts, arguments.seconds)
        kill_under_load(model, place, texts, arguments.seconds)


if __name__ == "__main__":
    main()
