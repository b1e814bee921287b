import gzip
import json
import tracemalloc

import pytest

from hatekeras import HatekerasError
from hatekeras.data.text_stream import open_texts
from hatekeras.limits import MAX_LINE_CHARACTERS

TEXTS = ["café “quoted”", "NA", "", "12", "a,b\tc", '{"not": "a record"}']


@pytest.fixture
def read(tmp_path):
    def rows(content, name="input.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_texts(str(tmp_path / name)) as given:
            return list(given.rows)

    return rows


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_saved_form_gives_the_same_texts(read, encoding, end):
    records = [json.dumps({"text": text}, ensure_ascii=False) for text in TEXTS]
    for lines in (TEXTS, records):
        for last in ("", end):
            assert [row.text for row in read((end.join(lines) + last).encode(encoding))] == TEXTS


def test_only_real_line_ends_split_a_text(read):
    assert [row.text for row in read("a\x00b\x0cc\u2028d\n")] == ["a\x00b\x0cc\u2028d"]


@pytest.mark.parametrize("line", ["text", "text, call or write", "call,write", "[link] {oops}"])
def test_a_first_text_is_not_taken_for_a_header(read, line):
    assert [row.text for row in read(line, "input")] == [line]


def test_an_empty_file_has_no_rows(read):
    assert read("") == []


def test_a_bad_record_gets_an_error_and_the_rest_go_on(read):
    lines = ['{"id": 1, "Text": "a"}', "", "{oops", '{"text": null}', "[" * 5000, '{"text": 12}']
    rows = read("\n".join(lines), "input.jsonl")
    assert [row.text for row in rows] == ["a", "", "", "", "12"]
    assert [row.error and row.error[:6] for row in rows] == [
        None,
        "Line 3",
        "Line 4",
        "Line 5",
        None,
    ]
    assert [row.columns for row in rows[:2]] == [{"id": 1, "Text": "a"}, {"text": "{oops"}]


def test_records_without_a_text_key_are_not_scored_as_plain_lines(read):
    rows = read('{"body": "hello"}\n{"text": "fine"}\n', "input")
    assert "no string under the key 'text'. Its keys: ['body']" in rows[0].error
    assert rows[1].text == "fine"


def test_a_huge_line_is_never_held_whole(tmp_path):
    path = tmp_path / "input.txt"
    path.write_text("before\n" + "x" * (30 * MAX_LINE_CHARACTERS) + "\nafter\n")
    tracemalloc.start()
    with open_texts(str(path)) as given:
        rows = list(given.rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [row.text for row in rows] == ["before", "", "after"]
    assert "Line 2 has over 1,000,000 characters" in rows[1].error
    assert peak < 10 * MAX_LINE_CHARACTERS


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (gzip.compress(b"hello", mtime=0), "input.txt", "binary or compressed"),
        (bytes(range(256)) * 4, "input.txt", "binary or compressed"),
        ("id,text\n1,hello", "input.csv", "is a table"),
        ('"Id"\t"Text"\n1\thello', "input", "is a table"),
        ('[{"text": "a"}]', "input.jsonl", "one JSON document"),
        ('[\n  {"text": "a"}\n]', "input", "one JSON document"),
        ('["a", "b"]', "input.json", "one JSON document"),
    ],
    ids=["gzip", "binary", "csv", "header", "array", "indented", "strings"],
)
def test_other_files_are_refused_not_misread(read, content, name, message):
    with pytest.raises(HatekerasError, match=message):
        read(content, name)
