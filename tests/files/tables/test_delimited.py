import logging

import pytest

from hatekeras import HatekerasError
from hatekeras.files.tables.dialects import NO_SEPARATOR
from hatekeras.limits import MAX_LINE_CHARACTERS

CLEAN = [{"id": "1", "text": "café, “olé”"}, {"id": "2", "text": "NA"}]
BODY = 'id,text\n1,"café, “olé”"\n2,NA\n'


def texts(rows):
    assert [row.error for row in rows] == [None] * len(rows)
    return [row.text for row in rows]


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a"])
@pytest.mark.parametrize(
    "content",
    [
        BODY.rstrip(),
        BODY.replace("\n", "\r"),
        BODY.replace("\n", "\r\r\n"),
        BODY.replace("\n", ",,\n"),
        "\n,\n" + BODY + ",\n\n",
        "Comments\n" + BODY,
        "Comments,\n,\n" + BODY,
        "Forum export, March 2026\n" + BODY,
        "Report,Comments\nMade by,Ana\n\n" + BODY,
        '# the "March export\n' + BODY,
        "sep=;\nid;text\n1;café, “olé”\n2;NA\n",
        "Title, with, commas\nid;text\n1;café, “olé”\n2;NA\n",
        " id , text \n" + BODY.partition("\n")[2],
        'id,text\n1,"café, “olé”"\n\ufeffid,text\n2,NA\n',
        ',id,text\n,1,"café, “olé”"\n,2,NA\n',
        "id\ttext\r\n1\tcafé, “olé”\r\n2\tNA\r\n".encode("utf-16"),
        ("\ufeff" + BODY).encode("utf-16-be"),
        BODY.encode("cp1252"),
    ],
)
def test_saved_forms_give_the_clean_rows(read, content, name):
    assert [row.cells for row in read(content, name)] == CLEAN


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id\ttext\n1\t"open\n2\tmid\n3\tclose"\n', ['"open', "mid", 'close"']),
        (
            'id\ttext\n1\t"Hi" he said\n2\t"never closed\n3\tc',
            ['"Hi" he said', '"never closed', "c"],
        ),
        ('id\ttext\n1\t"two\nlines"\n2\t"a\tb"\n', ["two\nlines", "a\tb"]),
        ('id,text\n1,"Hi" he said\n2,b\n', ['"Hi" he said', "b"]),
        ('id,text\n1,"say \\"no\\", now"\n', ['say "no", now']),
        ('id, text\n1, "a, b"\n', ["a, b"]),
        ('id, text\n1, "a"\n2, b\n', ["a", "b"]),
        ('text\na, b\n\n"c\nd"\n\n\n', ["a, b", "", "c\nd"]),
        ('text\na, b\n"e" f\n', ["a, b", '"e" f']),
        ('id,text\n1,"say \\"no\\""\n2,C:\\dir\n', ['say "no"', "C:\\dir"]),
        ('text\na\n""\n', ["a", ""]),
        ("id,text\n1,a\x00b\n2\n", ["a\x00b", ""]),
    ],
)
def test_quotes_never_swallow_or_shift_a_row(read, content, expected):
    assert texts(read(content)) == expected


def test_a_stray_quote_past_the_sample(read):
    lines = [f"{number}\tpost" for number in range(600)]
    lines[400], lines[500] = '400\t"post', '500\tpost"'
    rows = read("id\ttext\n" + "\n".join(lines), "a.tsv")
    assert [row.cells["id"] for row in rows] == [str(number) for number in range(600)]


def test_quoting_that_shows_only_far_down_needs_its_flag(read):
    start = "id,text\n" + f"1,{'a' * 999}\n" * 1100
    for line, flag, text in (
        ('2,"say \\"no\\""', "backslash_quotes", 'say "no"'),
        ('2,"Hi" he said', "no_quotes", '"Hi" he said'),
    ):
        with pytest.raises(HatekerasError, match=f"line 1,102 .*--{flag.replace('_', '-')}"):
            read(start + line)
        assert read(start + line, **{flag: True})[-1].text == text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("before", [1, 40, 9000])
@pytest.mark.parametrize(
    ("usual", "stray"),
    [("it\u2019s a fine day", b"caf\xe9"), ("a fine day", "привет, как дела".encode("cp1251"))],
)
def test_bytes_of_another_encoding_are_never_garbled(read, usual, stray, before, end):
    content = end.join(["text", *[usual] * before, ""]).encode() + stray
    with pytest.raises(HatekerasError, match=f"line {before + 2:,} is not UTF-8"):
        read(content, encoding="utf-8")
    with pytest.raises(HatekerasError, match="--encoding"):
        read(content)


@pytest.mark.parametrize("text", ["h@t€ y0u!!!", "NA€", "é" * 40_000, "aé" * 40_000], ids=range(4))
def test_valid_utf_8_is_utf_8(read, text):
    assert texts(read(f"text\n{text}\n")) == [text]


@pytest.mark.parametrize("options", [{}, {"no_header": True}])
def test_tabs_on_every_line_are_never_scored_as_text(read, options):
    content = '"Guten Tag, sagte er\tOTHER\tOTHER\nSo ein Unsinn\tOFFENSE\tINSULT\n'
    with pytest.raises(HatekerasError, match="--text-column"):
        read(content, "a.txt", **options)
    rows = read(content, "a.txt", no_header=True, text_column=("1",))
    assert texts(rows) == ['"Guten Tag, sagte er', "So ein Unsinn"]
    assert texts(read(content, "a.txt", separator="none")) == content.splitlines()


def test_a_row_with_too_many_cells_is_marked_and_kept(read):
    rows = read("text,label\na,x\nb, c,y\nd,z\n")
    assert [row.error and row.error[:18] for row in rows] == [None, "Line 3 has 3 cells", None]
    assert rows[1].cells == {"text": "b", "label": " c,y"}


def test_a_value_is_not_taken_for_the_header(read):
    content = "no,kind,words\n1,post,a\n2,comment,b\n3,comment,c\n"
    with pytest.raises(HatekerasError, match=r"'no', 'kind', 'words'. Name one with --text-column"):
        read(content)
    assert texts(read(content, text_column=("WORDS",))) == ["a", "b", "c"]


def test_flags_settle_what_detection_cannot(read):
    assert texts(read("7,a\n8,b\n", no_header=True, text_column=("2",))) == ["a", "b"]
    assert texts(read("a, b\nc\nd\n", no_header=True)) == ["a, b", "c", "d"]
    assert texts(read("text\nb\n", "a.txt", no_header=True)) == ["text", "b"]
    assert texts(read("id~text\n1~a,b\n", separator="~")) == ["a,b"]
    assert texts(read('id,text\n1,"a\n2,b\n', no_quotes=True)) == ['"a', "b"]
    assert texts(read("text\nпривет\n".encode("cp1251"), encoding="cp1251")) == ["привет"]
    assert texts(read("text,text\na,b\n", text_column=("text (2)",))) == ["b"]


def test_one_line_says_what_was_detected(read, caplog):
    with caplog.at_level(logging.INFO):
        read("Export\nid;Comment\n1;café\n;\n".encode("cp1252"))
    found, passed_over = (message.rpartition("input.csv: ")[2] for message in caplog.messages)
    assert found == "CSV with semicolons, Windows-1252, header on line 2; text in 'Comment'"
    assert passed_over == "1"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('id,text\n1,a\n2,"b\n3,c\n', {}, "line 3 opens a quote.*--no-quotes"),
        ('id,text\n1,"a, cut of', {}, "line 2 opens a quote.*cut off"),
        ("comment,message\na,b\n", {}, "'comment', 'message'. Choose one with --text-column"),
        ("text,Text\na,b\n", {}, "several columns"),
        ("text,text\na,b\n", {}, r"'text', 'text \(2\)'"),
        ("first post\nsecond post\n", {}, "pass --no-header --text-column 1"),
        ('"id","text"\n"1","say "no" now"\n', {}, "line 2 opens a quote"),
        (BODY.encode("utf-16-be"), {}, "--encoding.*utf-16"),
        (BODY, {"text_column": ("txet",)}, "Did you mean 'text'"),
        (BODY, {"separator": "::"}, "Give one mark"),
        (BODY, {"encoding": "base64"}, "no text encoding"),
        ("text\n" + "x" * 2 * MAX_LINE_CHARACTERS, {}, "line 2 has over 1,000,000 characters"),
        ("text\n" + "a\n" * 300 + "x" * 2 * MAX_LINE_CHARACTERS, {}, "line 302 has over"),
    ],
    ids=range(13),
)
def test_an_ambiguous_table_gets_the_cause_and_the_flag(read, content, options, message):
    with pytest.raises(HatekerasError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    "content", ["a nice day\ngo away\nComment\nlast\n", "u1,hi,post\nu2,no,comment\nu3,yes,post\n"]
)
def test_a_file_with_no_header_does_not_get_one_from_its_values(read, content):
    with pytest.raises(HatekerasError, match="--no-header"):
        read(content)


def test_quotes_that_seem_to_join_rows_get_a_warning(read, caplog):
    assert len(read('text,label\na,ok\n"Hi, all\nbye",ok\n')) == 2
    assert "one row" not in caplog.text
    assert len(read('text,label\na,ok\n"open,ok\nb,c,ok\n6 foot 2",ok\n')) == 2
    assert "lines 3 to 5 are one row" in caplog.text


def test_a_single_column_keeps_its_commas_and_the_mark_that_it_is_split_at(read):
    cells = ["well, yes", f"a{NO_SEPARATOR}b{NO_SEPARATOR}c"]
    assert texts(read("\n".join(["text", *cells]))) == cells
