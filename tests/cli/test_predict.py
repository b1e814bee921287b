import csv
import io
import json
import select
import subprocess
import sys
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support.commands import refusal, run_python, snapshot

import hatekeras

LOOKS_LIKE_DATA = ["NA", "null", "None", "12", "<b>[red]x[/red]</b>", "one\ntwo", "ñ\u2028😡"]


def records(finished):
    assert finished.returncode == 0, finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


def write_records(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_jsonl_has_pythons_scores_and_the_texts_as_given(cli, trained, classifier):
    rows = records(cli("predict", trained.run, *LOOKS_LIKE_DATA, "--format", "jsonl"))
    results = classifier.predict(LOOKS_LIKE_DATA)
    assert rows == [
        {
            "text": text,
            "label": r.label,
            "hate_score": r.hate_score,
            "scores": r.scores,
            "unreadable": False,
        }
        for text, r in zip(LOOKS_LIKE_DATA, results, strict=True)
    ]


def test_input_columns_are_kept_and_never_overwritten(cli, trained, tmp_path):
    given = {"id": 7, "text": "hi \ud800", "label": "mine", "input_label": "also mine", "error": 0}
    path = write_records(tmp_path / "in.jsonl", [given])
    (row,) = records(cli("predict", trained.export, "--input", path, "--format", "jsonl"))
    assert list(row.values())[:5] == list(given.values())
    assert list(row)[:5] == ["id", "text", "input_input_label", "input_label", "input_error"]


def test_rows_that_cannot_be_scored_get_an_error_and_the_rest_go_on(cli, trained, tmp_path):
    path = write_records(tmp_path / "in.jsonl", [{"text": "x" * 100_001}, {}, {"text": "fine"}])
    finished = cli("predict", trained.export, "--input", path, "--format", "jsonl")
    rows = records(finished)
    assert [row["hate_score"] is None for row in rows] == [True, True, False]
    assert "over the limit of 100,000" in rows[0]["error"]
    assert "2 of 3 rows were not scored" in finished.stderr


def test_csv_keeps_late_columns_and_disarms_formulas(cli, trained, tmp_path):
    texts = [*LOOKS_LIKE_DATA, "=1+1", "@SUM(A1)", "\t+2", "-3+A1", "-3.5"]
    given = [*({"text": text} for text in texts), {"text": "last", "=late": -1}]
    path = write_records(tmp_path / "in.jsonl", given)
    assert cli("predict", trained.export, "--input", path, "--output", "out.csv").stdout == ""
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    guarded = ["'=1+1", "'@SUM(A1)", "'\t+2", "'-3+A1", "-3.5"]
    assert [row["text"] for row in rows] == [*LOOKS_LIKE_DATA, *guarded, "last"]
    assert rows[-1]["'=late"] == "-1"
    assert all(row["hate_score"] == row["score_hateful"] != "" for row in rows)


def test_the_table_has_one_inert_line_for_each_text(cli, trained):
    finished = cli("predict", trained.export, "a\nb", "\x1b[2J[bold]c", "d" * 200)
    texts = [line.split(maxsplit=2)[2] for line in finished.stdout.splitlines()]
    assert texts == ["text", r"a\nb", r"\x1b[2J[bold]c", "d" * 80 + "..."]
    assert "This is a demonstration" in finished.stderr


def test_no_input_gives_only_a_header(cli, trained, tmp_path):
    (tmp_path / "empty.txt").touch()
    finished = cli("predict", trained.export, "--input", "empty.txt", "--format", "csv")
    assert [row[:3] for row in csv.reader(io.StringIO(finished.stdout))] == [
        ["text", "label", "hate_score"]
    ]


def test_standard_input_is_answered_before_it_ends(trained, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", mirror.url)
    arguments = ["predict", trained.run, "--input", "-", "--format", "jsonl"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "hatekeras", *arguments], cwd=tmp_path, **pipes
    ) as process:
        process.stdin.write(b"caf\xe9 au lait\n" * 2000)
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 300)[0], "no answer came"
        assert json.loads(process.stdout.readline())["text"] == "café au lait"
        # As `| head -1` does.
        process.stdout.close()
        process.stdin.close()
        assert [line[:8] for line in process.stderr] == [b"Standard", b"Warning:"]
    assert mirror.requests == []


def test_the_input_is_never_overwritten(cli, trained, tmp_path):
    path = write_records(tmp_path / "in.jsonl", [{"text": "hello"}])
    finished = cli("predict", trained.export, "--input", path, "--output", "in.jsonl")
    assert "would overwrite the input" in refusal(finished)
    with path.open() as redirected:
        arguments = ("predict", trained.export, "--input", "-", "--output", path)
        finished = run_python("-m", "hatekeras", *arguments, cwd=tmp_path, stdin=redirected)
    assert "would overwrite the input" in refusal(finished)
    assert path.read_text() == '{"text": "hello"}\n'


def test_every_input_is_scored_and_none_is_overwritten(cli, trained, tmp_path):
    (tmp_path / "days").mkdir()
    write_records(tmp_path / "days" / "one.jsonl", [{"text": "a"}])
    (tmp_path / "two.csv").write_text("comment\nb\n")
    arguments = ("predict", trained.export, "--input", "days", "--input", "two.csv")
    rows = records(cli(*arguments, "--format", "jsonl"))
    assert [Path(row["file"]).name for row in rows] == ["one.jsonl", "two.csv"]
    for output in ("two.csv", "days/one.jsonl"):
        assert "would overwrite the input" in refusal(cli(*arguments, "--output", output))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_explained(trained, tmp_path):
    arguments = ("-m", "hatekeras", "predict", trained.export, "hello", "--output", "/dev/full")
    assert "No space left on device" in refusal(run_python(*arguments, cwd=tmp_path))


def test_a_file_name_given_as_a_text_gets_a_warning(cli, trained, tmp_path):
    (tmp_path / "posts.txt").touch()
    assert "use --input" in cli("predict", trained.export, "posts.txt").stderr


@pytest.fixture
def sheet(tmp_path):
    """A table as Excel saves it, with texts that look like other things."""
    texts = [*LOOKS_LIKE_DATA, "=1+1", "http://example.com", "<r>&</r>", ""]
    file = io.StringIO(newline="")
    rows = [[f"{number:03}", text, "mine"] for number, text in enumerate(texts)]
    csv.writer(file, delimiter="\t").writerows([["id", "Message", "label"], *rows])
    (tmp_path / "in.txt").write_bytes(file.getvalue().encode("utf-16"))
    return rows


def test_xlsx_keeps_every_cell_as_text(cli, trained, classifier, sheet, tmp_path):
    finished = cli("predict", trained.export, "--input", "in.txt", "--output", "out.xlsx")
    assert "1 of 11 rows have no text" in finished.stderr
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in header[:5]] == [
        "id",
        "Message",
        "input_label",
        "label",
        "hate_score",
    ]
    assert [[cell.value or "" for cell in row[:3]] for row in rows] == sheet
    assert {row[1].data_type for row in rows[:-1]} == {"s"}
    expected = [result.hate_score for result in classifier.predict(row[1] for row in sheet)]
    assert [row[4].value for row in rows] == pytest.approx(expected)


def test_other_suffixes_choose_their_format(cli, trained, sheet, tmp_path):
    for name in ("out.csv", "out.tsv", "out.json"):
        assert cli("predict", trained.export, "--input", "in.txt", "--output", name).returncode == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,Message,input_label,")
    assert (tmp_path / "out.tsv").read_text("utf-8-sig").startswith("id\tMessage\t")
    assert [row["id"] for row in json.loads((tmp_path / "out.json").read_text())] == [
        row[0] for row in sheet
    ]


@pytest.mark.parametrize(
    ("last_row", "output", "message"),
    [('9,"cut of', "out.csv", "line 602 opens a quote"), ("9," + "x" * 40_000, "out.xlsx", ".csv")],
    ids=["input", "output"],
)
def test_a_late_failure_leaves_the_earlier_output(
    cli, trained, tmp_path, last_row, output, message
):
    (tmp_path / "in.csv").write_text("id,text\n" + "1,hello\n" * 600 + last_row)
    (tmp_path / output).write_text("earlier")
    before = snapshot(tmp_path)
    finished = cli("predict", trained.export, "--input", "in.csv", "--output", output)
    assert message in refusal(finished)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["a.parquet", "a.csv.gz", "a.csv.bz2", "a.jsonl.xz"])
def test_pandas_reads_packed_output(cli, graded_run, tmp_path, name):
    (tmp_path / "in.csv").write_text("id,text\nx007,NA\nx008,é\n")
    assert cli("predict", graded_run, "--input", "in.csv", "--output", name).returncode == 0
    readers = {
        "parquet": pd.read_parquet,
        "csv": partial(pd.read_csv, keep_default_na=False),
        "jsonl": partial(pd.read_json, lines=True),
    }
    frame = readers[name.split(".")[1]](tmp_path / name)
    assert frame[["id", "text"]].to_numpy().tolist() == [["x007", "NA"], ["x008", "é"]]
    expected = hatekeras.load(graded_run).outputs(["NA", "é"])["hate_score"]
    assert frame["hate_score"].tolist() == pytest.approx(expected)
