import json

import pytest
from support.commands import refusal
from support.tables import posts, write_csv

from hatekeras.files.downloads import cache_folder

CASES = "/hatecheck/test_suite_cases.csv"


def statuses(cli):
    return {row["name"]: row["status"] for row in json.loads(cli("data", "list", "--json").stdout)}


def test_list_says_what_each_dataset_takes_without_a_request(cli, mirror):
    found = statuses(cli)
    assert [name for name in found if found[name] == "present"] == ["sample"]
    requested = ["dho", "hateval-en-b", "hateval-es", "hateval-es-b", "olid"]
    assert [name for name in found if found[name] == "request"] == requested
    assert [line.split()[0] for line in cli("data", "list").stdout.splitlines()[1:]] == list(found)
    assert mirror.requests == []


def test_fetch_downloads_once(cli, mirror, public_data, monkeypatch):
    monkeypatch.delenv("HATEKERAS_DATA")
    mirror.files[CASES] = (public_data / CASES[1:]).read_bytes()
    for _ in range(2):
        assert "3,728 rows. Licence: CC BY 4.0" in cli("data", "fetch", "hatecheck").stdout
    assert (statuses(cli)["hatecheck"], mirror.requests) == ("present", [CASES])


@pytest.mark.parametrize(
    ("name", "files", "cut_off", "cause"),
    [
        ("hatecheck", {}, False, "answered 404"),
        ("hatecheck", {CASES: b"other"}, False, "wrong checksum"),
        ("hatecheck", {CASES: b"x" * 9999}, True, "was cut off"),
        ("dynahate", {"/dynahate/dynahate.csv": b"text,label,split\na,hate,dev"}, False, "1 rows"),
        ("dynahate", {"/dynahate/dynahate.csv": b"<html>Sign in</html>"}, False, "lacks the col"),
    ],
)
def test_a_bad_download_is_explained_and_not_kept(cli, mirror, name, files, cut_off, cause):
    mirror.files, mirror.cut_off = files, cut_off
    assert cause in refusal(cli("data", "fetch", name))
    assert not any(path.is_file() for path in cache_folder().rglob("*"))


def test_a_set_on_request_says_where_to_ask_and_where_to_put_it(cli, mirror):
    message = refusal(cli("data", "fetch", "hateval-es"))
    for part in ("codalab.org", str(cache_folder()), "hateval/train_es.tsv", "2019_es_dev.csv"):
        assert part in message
    assert mirror.requests == []


def test_inspect_shows_mitres_finding(cli, public_data):
    walls = "#buildthewall,#buildthatwall"
    found = json.loads(cli("data", "inspect", "hateval-en", "--term", walls, "--json").stdout)
    # The asked term comes first. The worst of the others is the gendered slur of their paper.
    metrics = [
        [shift[side][key] for key in ("share", "hate_rate") for side in ("first", "second")]
        for shift in found["shifts"][:2]
    ]
    assert metrics[0] == pytest.approx([0.06, 0.23, 0.98, 0.35], abs=0.02)
    assert metrics[1] == pytest.approx([0.12, 0.48, 0.78, 0.43], abs=0.02)
    assert "Serious: Rows with '#buildthatwall'" in cli("data", "inspect", "hateval-en").stdout


@pytest.fixture
def flawed(tmp_path):
    rows = [(f"[removed] {text}", "hate", "train") for text, _ in posts("hate", each=12)]
    rows += [(text, "ok", "train") for text, _ in posts("ok", each=12, topic="note")]
    rows += [("Same \x1b[2J", "hate", "train"), ("same 2j", "ok", "test"), ("a", "ok", "dev")]
    return write_csv(tmp_path / "flawed.csv", rows, ("text", "label", "split"))


def test_inspect_finds_planted_flaws(cli, flawed):
    found = json.loads(cli("data", "inspect", flawed, "--json").stdout)
    assert found["splits"]["train"]["classes"] == {"hate": 13, "ok": 12}
    assert found["splits"]["train"]["words"] == {"median": 3, "95th_percentile": 4, "max": 4}
    assert found["duplicates"] == {"texts": 1, "extra_rows": 1}
    assert found["conflicts"]["examples"][0]["labels"] == {"hate": 1, "ok": 1}
    assert [overlap["rows"] for overlap in found["overlap"]] == [0, 1, 0]
    assert [term["term"] for term in found["telling_terms"]["hate"]] == ["post", "removed"]
    printed = cli("data", "inspect", "--data", flawed).stdout
    assert "\x1b" not in printed
    assert printed.count("Serious: ") == len(found["warnings"]) == 5


def test_a_common_word_does_not_give_the_usual_class_away(cli, tmp_path):
    rows = [f"the post {n},ok" for n in range(290)] + [f"bad {n},hate" for n in range(8)]
    (tmp_path / "rare.csv").write_text(
        "\n".join(["text,label", *rows, "the end,hate", "the x,hate"])
    )
    assert "'the' gives" not in cli("data", "inspect", "rare.csv").stdout


def test_train_warns_of_them_before_it_starts(cli, flawed, encoder_folder):
    finished = cli("train", "--model", "bert", "--data", flawed, "--encoder", encoder_folder)
    before = finished.stderr.partition("Training bert-flawed")[0]
    assert "gives the class 'hate' away" in before
    assert "left out because their text is held out: 1" in before
    assert "Overlap between splits" not in before
    assert finished.returncode == 0


def test_inspect_takes_what_train_refuses(cli, tmp_path):
    finished = cli("data", "inspect", write_csv(tmp_path / "a.csv", [("a", 0), ("b", 1)]))
    assert "2 rows. Hateful: not known" in finished.stdout
