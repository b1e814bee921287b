"""Loads `hatekeras serve` on loopback: one client, many, and a soak with a version change.

Usage: python benchmarks/load.py MODEL [--engine NAME] [--data NAME] [--minutes N]
"""

import argparse
import asyncio
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from urllib.request import urlopen

import numpy as np

import hatekeras
from hatekeras.api.load import export_of
from hatekeras.api.locating import find_model
from hatekeras.data.catalog import load_dataset

CLIENTS = 32
ANALYZE = "/v1alpha1/comments:analyze"


def request(path: str, content: object) -> bytes:
    body = json.dumps(content).encode()
    return f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def analyses(texts: list[str]) -> Iterator[bytes]:
    asked = {"requestedAttributes": {"IDENTITY_ATTACK": {}}}
    return itertools.cycle([request(ANALYZE, {"comment": {"text": t}} | asked) for t in texts])


@contextmanager
def serving(*arguments: str) -> Iterator[int]:
    """Yields the server's port."""
    command = [sys.executable, "-m", "hatekeras", "serve", *arguments, "--port", "0"]
    with subprocess.Popen([*command, "--pass-unreadable"], stdout=subprocess.PIPE) as server:
        try:
            yield int(server.stdout.readline().rpartition(b":")[2])
        finally:
            server.terminate()


async def client(port: int, requests: Iterator[bytes], until: float) -> list[tuple[int, float]]:
    """Speaks bare HTTP, since a client library would take much of the server's two cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answers = []
    while (started := time.monotonic()) < until:
        writer.write(next(requests))
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        answers.append((int(head.split()[1]), time.monotonic() - started))
    writer.close()
    return answers


async def load(
    title: str, port: int, requests: Iterator[bytes], clients: int, seconds: float
) -> None:
    started = time.monotonic()
    each = await asyncio.gather(
        *(client(port, requests, started + seconds) for _ in range(clients))
    )
    statuses, times = zip(*itertools.chain(*each), strict=True)
    median, tail, worst = 1000 * np.quantile(times, [0.5, 0.99, 1])
    print(
        f"{title}: {len(times) / (time.monotonic() - started):.1f} a second, median {median:.1f} "
        f"ms, p99 {tail:.0f} ms, worst {worst:.0f} ms, statuses {dict(Counter(statuses))}",
        flush=True,
    )


async def watch(port: int, base: Path, minutes: int) -> None:
    for minute in range(1, minutes + 1):
        await asyncio.sleep(60)
        text = await asyncio.to_thread(lambda: urlopen(f"http://127.0.0.1:{port}/metrics").read())
        values = dict(re.findall(r"^(\w+) (\S+)$", text.decode(), re.MULTILINE))
        megabytes = float(values["process_resident_memory_bytes"]) / 1e6
        print(f"  minute {minute}: {megabytes:.0f} MB, version {values['hatekeras_model_version']}")
        if minute == (minutes + 1) // 2:
            (base / ".next").rename(base / "2")


async def measure(port: int, texts: list[str], base: Path, minutes: int) -> None:
    requests = analyses(texts)
    await load("1 client", port, requests, 1, 15)
    await load(f"{CLIENTS} clients", port, requests, CLIENTS, 30)
    long = itertools.repeat(request("/v1/classify", {"texts": [" ".join(texts)[:50_000]] * 4}))
    await asyncio.gather(
        load("1 client beside long texts", port, requests, 1, 10),
        load("  those, 4 of 50 kB a request", port, long, 1, 10),
    )
    if minutes:
        soak = load(
            f"{CLIENTS} clients for {minutes} minutes", port, requests, CLIENTS, 60 * minutes
        )
        await asyncio.gather(soak, watch(port, base, minutes))


def batch_speed(export: Path, texts: list[str]) -> float:
    classifier = hatekeras.load(export)
    classifier.predict(texts[:64])
    started = time.monotonic()
    classifier.predict(texts)
    return len(texts) / (time.monotonic() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--engine")
    parser.add_argument("--data", default="davidson")
    parser.add_argument("--minutes", type=int, default=10)
    arguments = parser.parse_args()
    texts = load_dataset(arguments.data).split("validation").texts.tolist()
    Random(0).shuffle(texts)
    model = find_model(arguments.model, arguments.engine)
    with export_of(model) as export, tempfile.TemporaryDirectory() as folder:
        base = Path(folder)
        for name in ("1", ".next"):
            shutil.copytree(export.folder, base / name)
        with serving(folder, "--engine", model.manifest.engine) as port:
            print(f"In batches, with no server: {batch_speed(base / '1', texts):.1f} a second")
            asyncio.run(measure(port, texts, base, arguments.minutes))


if __name__ == "__main__":
    main()
