"""`hatekeras review`, and training on a store."""

import io
import json
from pathlib import Path

import pytest
from support.commands import refusal
from support.stores import PASSWORD, TINY_MODEL, WORDS_POLICY, write_judged_store
from support.tables import write_csv

from hatekeras.review.finding import read_queue
from hatekeras.review.moderators import sign_in
from hatekeras.review.store import Store

STORE = "--store=review.db"
COLUMNS = ("id", "author", "parent_id", "section", "text")
ROWS = [
    ("1", "ana", "", "food", "what fruit?"),
    ("2", "bo", "1", "food", "a pineapple"),
    ("3", "bo", "", "", "a durian"),
    ("4", "cy", "", "", ""),
]


@pytest.fixture
def importing(cli):
    Path("policy.yaml").write_text(WORDS_POLICY)

    def run(source):
        flags = (STORE, "--model", TINY_MODEL, "--policy=policy.yaml", "--json")
        finished = cli("review", "import", source, *flags)
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    return run


def waiting(*names):
    with Store("review.db") as store:
        return [tuple(each[name] for name in names) for each in read_queue(store).records]


def test_a_backlog_is_imported_once_and_a_forgotten_author_stays_out(cli, importing, tmp_path):
    table = write_csv(tmp_path / "backlog.csv", ROWS, COLUMNS)
    decisions = {"allow": 1, "review": 1, "block": 1}
    assert importing(table) == {"decisions": decisions, "known": 0, "skipped": 1}
    assert importing(table)["known"] == 3
    assert waiting("id", "author", "parent", "section") == [("2", "bo", "what fruit?", "food")]

    assert "exactly" in refusal(cli("review", "forget", STORE, "--author=Bo"))
    assert "either" in refusal(cli("review", "forget", STORE))
    told = cli("review", "forget", STORE, "--author=bo").stdout
    assert "Texts erased: 2." in told
    assert "backups" in told
    importing(table)
    assert b"pineapple" not in Path("review.db").read_bytes()


def test_files_with_the_same_ids_or_none_lose_no_comment(importing, tmp_path):
    for name in ("march", "april", "april"):
        importing(write_csv(tmp_path / f"{name}.csv", [("1", f"{name} pineapple")], ("id", "text")))
    Path("lines.txt").write_text("one pineapple\ntwo pineapple\n")
    assert [importing("lines.txt")["known"] for _ in range(2)] == [0, 2]
    assert [text.split()[0] for (text,) in waiting("text")] == ["march", "april", "one", "two"]


def test_a_password_comes_from_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"short\n{PASSWORD}\r\n"))
    assert "too short" in refusal(cli("review", "add-moderator", "ana", STORE))
    assert cli("review", "add-moderator", "ana", STORE).returncode == 0
    with Store("review.db") as store:
        assert sign_in(store, "ana", PASSWORD)
    assert "'ana'?" in refusal(cli("review", "remove-moderator", "anna", STORE))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--shadow=moderator"], "need --store"),
        ([STORE, "--webhook=http://127.0.0.1:1/"], "HATEKERAS_WEBHOOK_SECRET"),
        ([STORE, "--webhook=127.0.0.1/verdicts"], "https://HOST/PATH"),
        (["--store=no/such/folder.db"], "Check the path"),
    ],
)
def test_the_servers_flags_are_checked(cli, flags, words):
    assert words in refusal(cli("serve", TINY_MODEL, "--port=0", *flags))


def test_a_run_that_learnt_from_a_store_is_calibrated_with_its_weights(cli, tmp_path):
    write_judged_store(tmp_path / "review.db")
    trained = cli("train", "--model=ngrams", "--data=review.db", "--name=site", "--no-export")
    assert trained.returncode == 0, trained.stderr
    for data in ([], ["--data=review.db"]):
        finished = cli("calibrate", "runs/site", *data, "--dry-run", "--json")
        # Of the verdicts, a half are "hate". Of all the comments, 26% would be.
        assert json.loads(finished.stdout)["hate_share"] == pytest.approx(0.26), finished.stderr
