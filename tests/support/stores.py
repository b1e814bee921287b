"""Stores to test on, entries to put in them, and a site that receives webhooks."""

import os
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url
from standardwebhooks import Webhook

from hatekeras.review.entries import Entry, Origin
from hatekeras.review.finding import numbered
from hatekeras.review.recording import record
from hatekeras.review.store import Store
from hatekeras.review.verdicts import give_verdict

TINY_MODEL = Path(__file__).parents[1] / "fixtures/format_2/onnx/site"
PASSWORD = "a long enough password"
SECRET = "whsec_" + "c2VjcmV0" * 5
# The tiny model's scores mean little, so with this policy only these words decide.
WORDS_POLICY = """
thresholds: {hate: off, insult: off}
words: {review: [pineapple], block: [durian]}
unreadable: allow
"""


@contextmanager
def postgresql_database():
    """Yields the URL of a new database on the server that `.ci/run` starts."""
    if not (server := os.environ.get("HATEKERAS_TEST_POSTGRESQL")):
        pytest.skip("needs a server's URL in $HATEKERAS_TEST_POSTGRESQL")
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def entry(text, decision="review", cause="hate", section=None, **origin):
    cause = None if decision == "allow" else cause
    scores = {"hate": 0.1 if decision == "allow" else 0.9}
    return Entry(
        text, scores, decision, "site/1", "default", cause, None, section, Origin(**origin)
    )


def decide(store, number, reason, moderator="ana"):
    return give_verdict(store, number, reason, moderator, numbered(store, number)["changes"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        event = Webhook(SECRET).verify(body, dict(self.headers))
        self.server.attempts.append(self.headers["webhook-id"])
        status = self.server.refusals.pop() if self.server.refusals else 204
        if status == 204:
            self.server.taken.append(event["data"])
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Checks each webhook with the specification's library. It first answers with `refusals`."""

    def __init__(self, refusals=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.refusals, self.attempts, self.taken = list(refusals), [], []
        self.url = f"http://127.0.0.1:{self.server_port}/verdicts"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def write_judged_store(path):
    """1,000 comments: 100 are held, and 100 of the others are sampled. 260 are hateful."""
    reasons = {"review": ["hate"] * 4 + ["fine"], "allow": ["hate"] + ["fine"] * 4}
    with Store(path, create=True) as store:
        for decision, cycle in reasons.items():
            entries = [entry(f"{why} {decision} {n}", decision) for n, why in enumerate(cycle * 20)]
            for receipt, reason in zip(record(store, entries, 1), cycle * 20, strict=True):
                give_verdict(store, receipt.number, reason, "ana", 0)
        record(store, [entry(f"unseen {n}", "allow") for n in range(800)], 0)
