"""`serve --store`, as a site's own code sees it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest
import requests
from sqlalchemy import func, select
from support.commands import wait_until
from support.servers import serving
from support.stores import SECRET, TINY_MODEL, WORDS_POLICY, Site, postgresql_database

from hatekeras.review import tables
from hatekeras.review.finding import search
from hatekeras.review.store import Store

ANALYZE, SUGGEST = (f"/v1alpha1/comments:{name}" for name in ("analyze", "suggestscore"))
ASKED = {"requestedAttributes": {"INSULT": {}}}


def serving_a_store(folder, place, *flags):
    (folder / "policy.yaml").write_text(WORDS_POLICY)
    flags = ("--store", place, "--policy=policy.yaml", *flags)
    return serving(TINY_MODEL, *flags, cwd=folder, env={"HATEKERAS_WEBHOOK_SECRET": SECRET})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    flags = ("--shadow", TINY_MODEL, "--feedback=feedback.jsonl")
    with (
        Site(refusals=[500]) as site,
        serving_a_store(folder, "review.db", "--webhook", site.url, *flags) as running,
        Store(folder / "review.db") as store,
    ):
        running.site, running.store, running.folder = site, store, folder
        yield running


def classify(server, text, **details):
    return server.post("/v1/classify", {"comments": [{"text": text, **details}]}).json()["results"][
        0
    ]


def suggest(server, text, name, **fields):
    scores = {"attributeScores": {name: {"summaryScore": {"value": 1}}}}
    return server.post(SUGGEST, {"comment": {"text": text}, **scores, **fields}).json()


def test_a_verdict_reaches_the_site_by_webhook_and_by_asking(server):
    details = {"id": "post/1 é", "author": 7, "section": "kids", "parent": "what fruit?"}
    result = classify(server, "a pineapple", **details)
    assert (result["id"], result["decision"], result["recorded"]) == ("post/1 é", "review", True)
    status = server.get("/v1/comments/post/1 é").json()
    assert (status["verdict"], status["waiting"], status["model"]) == (None, True, "site/1")
    assert (status["cause"], status["policy"]) == ("word", result["policy"])
    assert status["scores"]["hate"] == pytest.approx(result["hate_score"], abs=1e-5)
    assert "pineapple" not in str(status)
    assert search(server.store, "7")[0]["parent"] == "what fruit?"

    assert suggest(server, "a pineapple", "DELETED", clientToken="post/1 é")["stored"]
    wait_until(lambda: server.site.taken, server)
    assert (server.site.taken[0]["id"], server.site.taken[0]["verdict"]) == ("post/1 é", "remove")
    assert server.site.attempts[0] == server.site.attempts[1]
    assert classify(server, "a pineapple", **details)["verdict"] == "remove"
    assert "verdict" not in classify(server, "an apple", **details)
    assert server.get("/v1/comments/post/1 é").json()["decision"] == "allow"
    assert server.get("/v1/comments/unknown").status_code == 404


@pytest.mark.parametrize("flag", [None, "doNotStore", "do_not_store"])
def test_every_route_records_and_obeys_do_not_store(server, flag):
    text, extra = f"pineapple zq{flag}qz", {flag: True} if flag else {}
    answers = [
        classify(server, text, **extra),
        server.post("/v1/classify", {"texts": [text], **extra}).json()["results"][0],
        server.post("/v1/moderations", {"input": text, **extra}).json()["results"][0],
        server.post("/v1/models/site:predict", {"instances": [text], **extra}).json()[
            "predictions"
        ][0],
        server.post(ANALYZE, {"comment": {"text": text}, **ASKED, **extra}).json(),
    ]
    statuses = [server.get(f"/v1/comments/{each['id']}").json() for each in answers]
    assert [(each["decision"], each["waiting"]) for each in statuses] == [("review", not flag)] * 5
    assert suggest(server, text, "INSULT")["stored"] == (not flag)
    content = b"".join(path.read_bytes() for path in server.folder.iterdir())
    assert (text.encode() in content) == (not flag)


def test_perspectives_token_and_community_are_the_id_and_section(server):
    names = {"clientToken": "t1", "communityId": "news"}
    server.post(ANALYZE, {"comment": {"text": "a durian"}, **ASKED, **names})
    status = server.get("/v1/comments/t1").json()
    assert (status["section"], status["decision"]) == ("news", "block")


def test_the_shadow_scores_what_moderators_will_see(server):
    result = classify(server, "one more pineapple")
    number = search(server.store, result["id"])[0]["number"]

    def shadow():
        with server.store.reading() as connection:
            return connection.execute(select(tables.shadows).filter_by(number=number)).first()

    wait_until(shadow, server)
    assert shadow() == (number, "site/1", "review")


def test_scoring_goes_on_while_the_store_is_stuck(server):
    with closing(sqlite3.connect(server.folder / "review.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        results = [classify(server, "a pineapple") for _ in range(2)]
    assert [(each["decision"], each["recorded"]) for each in results] == [("review", False)] * 2
    assert server.metric("hatekeras_unrecorded_comments_total") == 2
    wait_until(lambda: classify(server, "a pineapple")["recorded"], server)
    assert "not being recorded" in server.log()


def test_two_servers_share_postgresql_and_killing_one_loses_nothing(tmp_path):
    with (
        postgresql_database() as url,
        serving_a_store(tmp_path, url) as first,
        serving_a_store(tmp_path, url) as second,
        Store(url) as store,
        ThreadPoolExecutor(4) as pool,
    ):
        decided, judged = set(), set()

        def send(server):
            with suppress(requests.RequestException):
                for number in count():
                    if classify(server, f"pineapple {number}", id=number)["recorded"]:
                        decided.add(number)
                    if suggest(server, f"pineapple {number}", "INSULT", clientToken=str(number))[
                        "stored"
                    ]:
                        judged.add(number)
                    if len(judged) >= 15:
                        first.kill()
                    if server is second and first.poll() is not None:
                        return

        list(pool.map(send, [first, second] * 2))
        statuses = {number: second.get(f"/v1/comments/{number}").json() for number in decided}
        assert {each["revision"] for each in statuses.values()} == {1}
        assert {statuses[number]["verdict"] for number in judged} == {"remove"}

        with store.writing() as connection:
            assert connection.scalar(select(func.count()).select_from(tables.queue)) <= 2
            tables.records.drop(connection)
        assert classify(second, "a pineapple")["recorded"] is False
        assert second.get("/v1/comments/0").status_code == 503
        assert "pineapple" not in second.log()
