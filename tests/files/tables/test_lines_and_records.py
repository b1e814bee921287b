import json
import tracemalloc

import pytest

from hatekeras import HatekerasError
from hatekeras.files.tables.table import TableOptions
from hatekeras.files.tables.unlabelled import open_rows
from hatekeras.limits import MAX_LINE_CHARACTERS

TEXTS = ["café “quoted”", "NA", "", "12", "a,b\tc", '{"not": "a record"}']
RECORDS = [{"id": 1, "Body": "a"}, {"id": 2, "Body": "b"}]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_saved_form_gives_the_same_texts(read, encoding, end):
    records = [json.dumps({"text": text}, ensure_ascii=False) for text in TEXTS]
    named = encoding if encoding.endswith(("le", "be")) else None
    for lines in (TEXTS, records):
        for last in ("", end):
            rows = read((end.join(lines) + last).encode(encoding), "a.txt", encoding=named)
            assert [row.text for row in rows] == TEXTS


def test_only_real_line_ends_split_a_text(read):
    assert [row.text for row in read("a\x00b\x0cc\u2028d\n", "a.txt")] == ["a\x00b\x0cc\u2028d"]


@pytest.mark.parametrize(
    "lines",
    [
        ["text"],
        ["text, call or write", "hello"],
        ["call,write"],
        ["[link] {oops}", "[1]"],
        ["hi, you", "no, thanks", "yes, please", "oh, well"],
        ["first", "comment", "last"],
        ['"quoted', "and so on"],
    ],
)
def test_sentences_are_not_taken_for_a_table(read, lines):
    assert [row.text for row in read("\n".join(lines), "input")] == lines


def test_a_table_is_not_taken_for_sentences(read):
    with pytest.raises(HatekerasError, match="--text-column"):
        read("id,remark,label\n1,hello,ok\n", "input")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json"])
def test_an_empty_file_has_no_rows(read, name):
    assert read("", name) == []


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps({"next": None, "users": [{"id": 1}], "comments": RECORDS}, indent=2),
        json.dumps({"message": "success", "data": RECORDS}),
        json.dumps({"id": [1, 2], "Body": ["a", "b"]}),
        json.dumps([["id", "Body"], [1, "a"], [2, "b"]]),
        "\n\n".join(map(json.dumps, RECORDS)),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
def test_shapes_of_json(read, content, name):
    assert [(row.cells, row.text) for row in read(content, name)] == [
        (record, record["Body"]) for record in RECORDS
    ]


def test_a_document_may_be_longer_than_a_line(read):
    assert len(read(json.dumps([{"text": "x" * 100}] * 20_000), "a")) == 20_000


def test_a_bad_record_gets_an_error_and_the_rest_go_on(read):
    lines = ["{oops", '{"id": 1, "Text": "a"}', "", '{"text": null}', "[" * 5000, '{"text": 12}']
    rows = read("\n".join(lines), "input.jsonl")
    assert [row.text for row in rows] == ["", "a", "", "", "12"]
    places = [row.error and row.error[:6] for row in rows]
    assert places == ["Line 1", None, "Line 4", "Line 5", None]
    assert [row.cells for row in rows[:2]] == [{"text": "{oops"}, {"id": 1, "Text": "a"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "a"},\n{"text": "b', "not valid JSON.*line 2"),
        ('{"remark": "hello"}\n', "'remark'. Name one with --text-column"),
        ('{"text": ["a", "b"], "label": [1]}', "same length"),
        ('{\n"text": "a"\n}\n{\n"text": "b"\n}', "one record a line"),
    ],
)
def test_other_json_is_refused_not_misread(read, content, message):
    with pytest.raises(HatekerasError, match=message):
        read(content, "a.json")


def test_a_huge_line_is_never_held_whole(tmp_path):
    path = tmp_path / "input.txt"
    path.write_text("before\n" + "x" * (30 * MAX_LINE_CHARACTERS) + "\nafter\n")
    tracemalloc.start()
    with open_rows(str(path), TableOptions()) as given:
        rows = list(given.rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [row.text for row in rows] == ["before", "", "after"]
    assert "Line 2 has over 1,000,000 characters" in rows[1].error
    assert peak < 20 * MAX_LINE_CHARACTERS


def test_flags_reach_into_other_json(read):
    assert (
        read('{"post": {"text": "a"}}\n' * 2, "a.jsonl", text_column=("post.text",))[1].text == "a"
    )
    assert read('[[1, "a"]]', "a.json", no_header=True, text_column=("2",))[0].text == "a"


def test_a_text_in_parts_is_joined(read):
    parts = ["so ", {"type": "bold", "text": "very"}, " good"]
    chat = {"name": "chat", "messages": [{"id": 1, "text": ""}, {"id": 2, "text": parts}]}
    assert [row.text for row in read(json.dumps(chat), "a.json")] == ["", "so very good"]
    assert read('{"tokens": ["so", "good"]}\n' * 2, "a.jsonl")[0].text == "so good"
    tasks = json.dumps([{"id": 1, "data": {"comment": "a"}}])
    assert read(tasks, "a.json")[0].text == "a"
