import io
import tarfile

import pytest

from hatekeras import HatekerasError


@pytest.mark.parametrize(
    "stamp",
    [
        "3/1/24, 9:05\u202fPM - ",
        "01/03/2024 21:05 - ",
        "01.03.24, 21:05 - ",
        "1/3/24, 9:05 p.\xa0m. - ",
        "01-03-2024 21:05 - ",
        "2024-03-01 21:05 - ",
        "1.3.2024 klo 21.05 - ",
        "1.03.24 г., 21:05 ч. - ",
        "2024/3/1 下午9:05 - ",
        "2024. 3. 1. 오후 9:05 - ",
        "\u200f١\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ",
        "[01/03/2024, 21:05:09] ",
        "\u200e[3/1/24, 9:05:09\u202fPM] ",
        "[01.03.24 21.05.09] ",
        "[21:05, 01/03/2024] ",
    ],
)
def test_whatsapp_in_any_locale(read, stamp):
    lines = [
        f"{stamp}Messages and calls are end-to-end encrypted.",
        f"{stamp}\u202a+44 7700 900123\u202c: one: and\r\n\r\ntwo, three",
        f"{stamp}Ana left",
        f"{stamp}Bo Li: four",
    ]
    rows = read("\r\n".join(lines), "_chat.txt")
    assert [(row.details.author, row.text) for row in rows] == [
        ("+44 7700 900123", "one: and\n\ntwo, three"),
        ("Bo Li", "four"),
    ]
    assert rows[0].details.time == stamp.strip("\u200e\u200f[] -")


def test_only_an_iphones_first_notice_is_passed_over(read):
    lines = ["Club: \u200eMessages are encrypted.", "Ana: \u200ea", "Bo: b"]
    rows = read("".join(f"[01/03/2024, 21:05:09] {line}\n" for line in lines), "_chat.txt")
    assert [row.text for row in rows] == ["\u200ea", "b"]


def test_irc(read):
    rows = read("[21:05] <@ana> a\n[21:06] *** bo has joined\n[21:07] <bo> b\n", "a.log")
    assert [(row.details.author, row.text) for row in rows] == [("ana", "a"), ("bo", "b")]


def tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        info = tarfile.TarInfo("a.txt")
        info.size = 100_000
        archive.addfile(info, io.BytesIO(b"word\n" * 20_000))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("<!-- saved -->\n<!DOCTYPE html>\n<p>a</p>", "web page"),
        ('<div class="comment">\n  <p>a</p>\n</div>', "markup"),
        ('<comment id="1">a</comment>\n<comment id="2">b</comment>', "markup"),
        ("-- MySQL dump 10.13\nINSERT INTO `comments` VALUES (1,'a');", "database dump"),
        ("INSERT INTO c (id, text) VALUES\n(1, 'a'),\n(2, 'b');", "database dump"),
        ("function show(a) {\n  return a;\n}", "program code"),
        ("import os\n\ndef main():\n    print(os.name)", "program code"),
        ("{'id': 1, 'text': 'a'}\n{'id': 2, 'text': 'b'}", "program code"),
        ("comments:\n  - id: 1\n    text: a", "YAML"),
        ("2024-03-01 21:05:09,123 INFO a\n2024-03-01 21:05:10,456 INFO b", "log"),
        ("[2024-03-01 21:05:09] app.ERROR: a\n[2024-03-01 21:05:10] app.INFO: b", "log"),
        ('10.0.0.1 - - [01/Mar/2024:21:05:09 +0000] "GET /" 200\n' * 2, "log"),
        ("Mar  1 21:05:09 host sshd[1]: a\n" * 2, "log"),
        ("From: ana@example.com\nTo: bo@example.com\nSubject: a\n\nb", "mailbox"),
        ("1\n00:00:01,000 --> 00:00:02,000\na", "subtitles"),
        (tar(), "tar archive"),
    ],
    ids=range(16),
)
def test_markup_code_and_logs_are_never_lines_of_text(read, content, kind):
    with pytest.raises(HatekerasError, match=f"{kind}.*its lines are not comments") as refused:
        read(content, "export.txt")
    assert "--" not in str(refused.value)


@pytest.mark.parametrize(
    "lines",
    [
        ["<p>one</p>", "<p>two <b>three</b></p>", "<3 you"],
        ["<ana> <bo> hello", "hello"],
        ["try x = 1;", "it works", "thanks ;)", "10:30 suits me"],
        ["3/1/24, 9:05 PM - Ana: pasted", "one", "two", "three"],
        ["use __label__ in front", "one", "two"],
    ],
)
def test_comments_that_mention_such_things_stay_lines(read, lines):
    assert [row.text for row in read("\n".join(lines), "a.txt")] == lines


def test_the_user_may_insist_on_lines(read):
    assert len(read("x = 1;\ny = 2;", "a.txt", separator="none")) == 2
