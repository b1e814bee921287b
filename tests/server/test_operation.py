"""Versions, queues, a backend that fails, and stopping."""

import resource
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
from support.commands import refusal, wait_until
from support.servers import FakeBackend, is_answering, serving
from support.tables import write_csv

CLASSIFY = "/v1/classify"


def classify(server, *texts):
    return server.post(CLASSIFY, {"texts": texts})


def test_versions_change_under_load_and_through_a_backend(cli, workdir, classifier):
    base, run = workdir / "saved_models" / "bert_cnn-sample", workdir / "runs" / "bert_cnn-sample"
    answers, stopped = [], threading.Event()

    def ask(server):
        while not stopped.wait(0.02):
            answers.append(classify(server, "go away"))

    def serves(server, version):
        wait_until(lambda: classify(server, "a").json()["version"] == version, server)

    with (
        serving(base) as server,
        serving(base, "--backend", server.url) as front,
        ThreadPoolExecutor() as pool,
    ):
        (result,) = classify(front, "go away").json()["results"]
        expected = classifier.predict(["go away"])[0].scores
        assert result["scores"] == pytest.approx(expected, abs=1e-5)
        metadata = [
            each.get("/v1/models/bert_cnn-sample/metadata").json() for each in (server, front)
        ]
        assert metadata[0] == metadata[1]
        asking = [pool.submit(ask, each) for each in (server, front)]
        try:
            assert cli("calibrate", run).returncode == 0
            serves(front, 2)
            assert classify(front, "a").json()["results"][0]["decision"] in ("allow", "review")

            broken = shutil.copytree(base / "1", base / ".next")
            (broken / "saved_model.pb").write_bytes(b"half a file")
            broken.rename(base / "3")
            wait_until(lambda: "Version 3 is passed over" in server.log(), server)
            serves(server, 2)
            shutil.copy(base / "1" / "saved_model.pb", base / "3")
            serves(server, 3)
            wait_until(lambda: "Version 3 is not calibrated" in server.log(), server)
            (base / "3").rename(base / "withdrawn-3")
            serves(server, 2)
        finally:
            stopped.set()
        assert [each.result() for each in asking] == [None, None]
        assert {answer.status_code for answer in answers} == {200}

        server.kill()
        wait_until(lambda: not is_answering(f"{front.url}/readyz"), front)
        assert (classify(front, "a").status_code, front.get("/healthz").status_code) == (503, 200)


@pytest.fixture(scope="module")
def _front(trained):
    with (
        FakeBackend() as backend,
        serving(trained.export, "--backend", backend.url, "--max-queue", 8) as server,
    ):
        server.backend = backend
        yield server
        backend.shutdown()


@pytest.fixture
def front(_front):
    _front.backend.fault = None
    _front.backend.batches.clear()
    _front.backend.released.clear()
    with ThreadPoolExecutor(16) as _front.pool:
        yield _front
        _front.backend.released.set()


def connect(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=120)


def waiting(server, queue):
    return server.metric(f'hatekeras_waiting_requests{{queue="{queue}"}}')


def test_waiting_requests_share_a_batch_and_a_full_queue_says_so(front):
    for busy in range(1, 5):
        front.pool.submit(classify, front, "hold")
        wait_until(lambda busy=busy: front.backend.holding() == busy, front)
    queued = [front.pool.submit(classify, front, "a" * size) for size in range(8)]
    wait_until(lambda: waiting(front, "short") == 8, front)
    refused = classify(front, "one too many")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    front.backend.released.set()
    scores = [each.result().json()["results"][0]["hate_score"] for each in queued]
    assert scores == [size / 100 for size in range(8)]
    assert max(map(len, front.backend.batches)) == 8


def test_long_texts_do_not_hold_up_short_ones(front):
    sizes = range(50_000, 50_010)
    long = front.pool.submit(classify, front, *("hold".ljust(size) for size in sizes))
    wait_until(lambda: front.backend.holding() == 4, front)
    assert classify(front, "short").ok
    assert classify(front, "a page " * 1000).ok
    assert not long.done()
    front.backend.released.set()
    scores = [result["hate_score"] for result in long.result().json()["results"]]
    assert scores == [size % 100 / 100 for size in sizes]


@pytest.mark.parametrize(
    "fault",
    [
        (0, b""),
        (500, b'{"error": "no"}'),
        (200, b"<html>"),
        (200, b'{"predictions": []}'),
        (200, b'{"predictions": [{"probabilities": [1], "hate_score": 1, "label": "neither"}]}'),
        (
            200,
            b'{"predictions": [{"probabilities": [0,0,1], "hate_score": NaN, "label": "neither"}]}',
        ),
    ],
)
def test_a_failing_backend_never_gives_a_score(front, fault):
    front.backend.fault = fault
    answer = front.post("/v1/moderations", {"input": "hello"})
    assert (answer.status_code, list(answer.json())) == (503, ["error"])


def test_nothing_is_scored_for_a_client_that_has_left(front):
    for busy in range(1, 5):
        front.pool.submit(classify, front, "hold")
        wait_until(lambda busy=busy: front.backend.holding() == busy, front)
    with connect(front) as client:
        body = b'{"texts": ["unwanted"]}'
        client.sendall(f"POST {CLASSIFY} HTTP/1.1\r\nHost: a\r\n".encode())
        client.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        wait_until(lambda: waiting(front, "short") == 1, front)
    wait_until(lambda: waiting(front, "short") == 0, front)
    front.backend.released.set()
    assert classify(front, "wanted").ok
    assert not any("unwanted" in batch for batch in front.backend.batches)


def test_stalled_connections_are_closed_and_never_shut_others_out(trained):
    with FakeBackend() as backend, serving(trained.export, "--backend", backend.url) as server:
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (64, 64))
        with ExitStack() as stack:
            stalled = [stack.enter_context(connect(server)) for _ in range(100)]
            stalled[-1].sendall(b"POST /v1/cl")
            assert classify(server, "hello").ok
            with suppress(ConnectionResetError):
                assert stalled[-1].recv(1) == b""
        assert "Traceback" not in server.log()
        assert server.log().count("ulimit") in (1, 2)
        backend.shutdown()


def test_a_model_is_served_in_its_own_language_and_gaps_are_left_on_request(cli, tmp_path):
    things = ["el autobús llega tarde", "mi hermana no quiere comer", "los vecinos hacen ruido"]
    rows = [(f"{things[n % 3]} todos los días desde hace {n} años", n % 2) for n in range(60)]
    data = ("--data", write_csv(tmp_path / "es.csv", rows), "--hateful", 1)
    assert cli("train", "--model", "ngrams", *data).returncode == 0
    with serving(tmp_path / "saved_models/ngrams-es", "--no-fill-unscored") as server:
        body = {"comment": {"text": "hola"}, "requestedAttributes": {"IDENTITY_ATTACK": {}}}
        assert server.post("/v1alpha1/comments:analyze", body).json()["languages"] == ["es"]
        assert server.post("/v1alpha1/comments:analyze", body | {"languages": ["en"]}).ok
        (result,) = server.post("/v1/moderations", {"input": "hola"}).json()["results"]
    assert list(result["categories"]) == list(result["category_scores"]) == ["hate"]


def test_a_slow_backend(front):
    assert classify(front, "hold").status_code == 504


def test_with_no_flag_nothing_is_stored_and_other_sites_are_refused(front):
    scores = {"IDENTITY_ATTACK": {"summaryScore": {"value": 1}}}
    body = {"comment": {"text": "a"}, "attributeScores": scores}
    assert "--feedback" in front.post("/v1alpha1/comments:suggestscore", body).text
    for origin, status in (("http://other.example", 403), (front.url, 200)):
        assert (
            front.post(CLASSIFY, {"texts": ["a"]}, headers={"Origin": origin}).status_code == status
        )
    batch = b"--b\n\nPOST /v1alpha1/comments:analyze\nOrigin: %s\n\n{}\n--b--" % front.url.encode()
    headers = {"Origin": "http://other.example", "Content-Type": "multipart/mixed; boundary=b"}
    assert front.post("/batch", data=batch, headers=headers).status_code == 403


def test_sigterm_answers_what_is_under_way(trained):
    with FakeBackend() as backend, serving(trained.export, "--backend", backend.url) as server:
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(classify, server, "hold".ljust(90_000))
            wait_until(backend.holding, server)
            server.send_signal(signal.SIGTERM)
            wait_until(lambda: not is_answering(f"{server.url}/healthz"), server)
            backend.released.set()
        assert (answer.result().status_code, server.wait(60)) == (200, 0)
        backend.shutdown()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--host", "0.0.0.0"], "needs a key"),
        (["--api-key", ""], "a key of ASCII"),
        (["--map", "selfharm"], "Did you mean 'self-harm'"),
        (["--map", "TOXICITY=ofensive"], "Did you mean 'offensive'"),
        (["--backend", "localhost:8501"], "such as http://"),
        (["--feedback", "notes.csv"], "notes.jsonl"),
        (["--feedback", "other.jsonl"], "something other than"),
    ],
)
def test_mistakes_at_the_start(cli, trained, tmp_path, flags, message):
    (tmp_path / "other.jsonl").write_text('{"id": 1}\n')
    assert message in refusal(cli("serve", trained.export, "--port", 0, *flags))


def test_a_port_that_is_taken(cli, trained):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = cli("serve", trained.export, "--port", taken.getsockname()[1])
    assert "Choose another --host or --port" in refusal(finished)
