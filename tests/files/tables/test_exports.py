"""Each kind of export, and the general rule for those that have no entry in the table."""

import json
import re

import pandas as pd
import pytest

from hatekeras import HatekerasError
from hatekeras.files.tables import pieces, records

NOON, ISO = 1709294400, "2024-03-01T12:00:00+00:00"


def listing(*children):
    return {"kind": "Listing", "data": {"children": list(children)}}


def reddit(name, body, parent, *replies):
    data = {"replies": listing(*replies) if replies else "", "id": name, "author": "ana"}
    data |= {"body": body, "link_id": "t3_p", "parent_id": parent, "created_utc": float(NOON)}
    return {"kind": "t1", "data": data}


def youtube(name, text):
    snippet = {"textDisplay": "<b>x</b>", "textOriginal": text, "authorDisplayName": "ana"}
    return {"id": name, "snippet": snippet | {"publishedAt": ISO}}


def tweet(name, text, **more):
    return {"id": name, "text": text, "author_id": "ana", "created_at": ISO, **more}


def archived(name, text, **more):
    fields = {"id_str": name, "full_text": text, "created_at": "Fri Mar 01 12:00:00 +0000 2024"}
    more |= {"user": {"screen_name": "ana"}, "entities": {"hashtags": [{"text": "tag"}]}}
    return {"tweet": fields | more}


def signed(name, text, **more):
    return {"id": name, "author": "ana", "created": ISO, "text": text, **more}


def telegram(name, text, **more):
    fields = {"id": name, "type": "message", "from": "ana", "date_unixtime": str(NOON)}
    return fields | {"text": text, "text_entities": [{"type": "plain", "text": "x"}], **more}


QUOTED = {"tweets": [tweet("9", "another person's")]}
ANSWERS = [{"type": "quoted", "id": "9"}, {"type": "replied_to", "id": "1"}]
DISQUS = f"""<?xml version="1.0"?>
<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
<category dsq:id="5"><title>General</title></category>
<thread dsq:id="7"><title>A post</title><message>Its summary</message></thread>
<post dsq:id="1"><id>wp_id=4</id><message><![CDATA[one]]></message><createdAt>{ISO}</createdAt>
  <author><name>ana</name></author><thread dsq:id="7"/></post>
<post dsq:id="2"><id/><message>two</message><createdAt>{ISO}</createdAt>
  <author><name>ana</name></author><thread dsq:id="7"/><parent dsq:id="1"/></post>
</disqus>"""
WORDPRESS_COMMENT = """<wp:comment><wp:comment_id>{}</wp:comment_id>
<wp:comment_author>ana</wp:comment_author><wp:comment_date_gmt>{}</wp:comment_date_gmt>
<wp:comment_content>{}</wp:comment_content><wp:comment_parent>{}</wp:comment_parent></wp:comment>"""
WORDPRESS_POST = """<item><title>A post</title><content:encoded>Its words</content:encoded>
<wp:post_id>7</wp:post_id><wp:post_type>post</wp:post_type>{}</item>"""


def wordpress(*posts):
    items = "".join(map(WORDPRESS_POST.format, posts))
    return f"\n<?xml version='1.0'?><rss><channel><title>A blog</title>{items}</channel></rss>"


# Each has the comment "one" and its reply "two", by ana at noon.
EXPORTS = {
    "x.jsonl": "\n".join(
        json.dumps({"data": [each], "includes": QUOTED, "meta": {"result_count": 1}})
        for each in (tweet("1", "one"), tweet("2", "two", referenced_tweets=ANSWERS))
    ),
    "tweets.js": "window.YTD.tweets.part0 = "
    + json.dumps([archived("1", "one"), archived("2", "two", in_reply_to_status_id="1")], indent=1)
    + ";\n",
    "reddit.json": [
        listing({"kind": "t3", "data": {"selftext": "A post", "media_embed": {"content": "<a>"}}}),
        listing(
            reddit("1", "one", "t3_p", reddit("2", "two", "t1_1")),
            {"kind": "more", "data": {"children": ["c8", "abc"]}},
        ),
    ],
    "youtube.json": {
        "items": [
            {
                "id": "thread",
                "snippet": {"topLevelComment": youtube("1", "one")},
                "replies": {"comments": [youtube("2", "two")]},
            }
        ]
    },
    "telegram.json": {
        "about": "Here is the data that you asked for",
        "contacts": {"list": [{"first_name": "Bo"}]},
        "chats": {
            "list": [
                {
                    "name": "A group",
                    "messages": [
                        telegram(0, "", type="service"),
                        telegram(1, ["o", {"type": "bold", "text": "ne"}]),
                        telegram(2, "two", reply_to_message_id=1),
                    ],
                }
            ]
        },
    },
    "isso.json": [{"title": "A post", "comments": [signed(1, "one"), signed(2, "two", parent=1)]}],
    "disqus.xml": DISQUS,
    "wordpress.xml": wordpress(
        WORDPRESS_COMMENT.format(1, ISO, "one", 0), "", WORDPRESS_COMMENT.format(2, ISO, "two", 1)
    ),
    "blog.json": {
        "message": "success",
        "posts": [
            {"title": "A post", "body": "Its words", "comments": []},
            {"title": "B", "body": "More", "comments": [signed(1, "one", kids=[signed(2, "two")])]},
        ],
    },
    "tables.json": {
        "posts": [{"id": 7, "title": "A post", "body": "Its words"}],
        "comments": [signed(1, "one"), signed(2, "two", parentId=1.0)],
    },
    "by-id.json": {"site": {"-Na": signed(1, "one"), "-Nb": signed(2, "two", parent_id=1), "n": 2}},
    "keys.json": {
        "comments": {
            "1": {"user": "ana", "time": NOON, "text": "one"},
            "2": {"user": "ana", "time": NOON, "text": "two", "parent": "1"},
        }
    },
    "review.json": [signed(1, "one", developer_reply=signed(2, "two"))],
    "graph.json": {
        "edges": [{"node": signed(1, "one", antworten={"edges": [{"node": signed(2, "two")}]})}]
    },
    "rest.json": [
        {"id": n, "post": 7, "author_name": "ana", "date": ISO, "content": {"rendered": text}, **up}
        for n, text, up in ((1, "one", {}), (2, "two", {"parent": 1}))
    ],
    "forum.xml": f"""<forum><topic title="A post"><comment id="1" user="ana" date="{ISO}">
        <body><p>o<b>ne</b></p></body>
        <replies><reply id="2" user="ana" date="{ISO}">two</reply></replies>
        </comment></topic></forum>""",
    "rows.xml": f"""<?xml version="1.0"?><comments>
        <row Id="1" Text="one" UserId="ana" CreationDate="{ISO}"/>
        <row Id="2" Text="two" UserId="ana" CreationDate="{ISO}" ParentId="1"/></comments>""",
    "table.csv": f"Comment ID,User,Date,Reply to,Body\n1,ana,{NOON},,one\n2,ana,{NOON},1,two",
}


def saved(content):
    return content if isinstance(content, str) else json.dumps(content)


def texts(rows):
    return [row.text for row in rows]


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(records, "WHOLE_CHARACTERS", 5000)
    monkeypatch.setattr(pieces, "PIECE_CHARACTERS", 1000)
    monkeypatch.setattr(pieces, "MAX_RECORD_CHARACTERS", 10_000)


@pytest.mark.parametrize("name", EXPORTS)
def test_each_comment_is_a_row_with_its_details(read, name):
    rows = read(saved(EXPORTS[name]), name)
    assert [(row.text, *row.details[:4], row.error) for row in rows] == [
        ("one", "1", "ana", ISO, None, None),
        ("two", "2", "ana", ISO, "1", None),
    ]


@pytest.mark.parametrize("name", ["x.jsonl", "tweets.js", "reddit.json", "disqus.xml", "forum.xml"])
def test_an_export_is_told_from_its_content(read, name):
    rows = read(saved(EXPORTS[name]).encode("utf-16"), "export.txt")
    assert texts(rows) == ["one", "two"]
    assert list(rows[0].cells)[:6] == ["id", "author", "time", "parent", "thread", "text"]


@pytest.mark.parametrize("name", ["isso.json", "wordpress.xml", "forum.xml"])
def test_a_comment_knows_its_thread(read, name):
    assert {row.details.thread for row in read(saved(EXPORTS[name]), name)} == {"A post"}


def test_slacks_texts_may_be_in_attachments(read):
    messages = [
        {"ts": "1.0", "text": "<@U1> has joined the channel", "subtype": "channel_join"},
        {
            "ts": "2.0",
            "thread_ts": "2.0",
            "text": "",
            "attachments": [{"text": "a", "fallback": "x"}],
        },
        {"ts": "3.0", "thread_ts": "2.0", "text": "b", "attachments": [{"fallback": "c"}]},
    ]
    rows = read(json.dumps([{"type": "message"} | each for each in messages]), "a.json")
    assert [(row.text, row.details.parent) for row in rows] == [("a", None), ("b\nc", "2.0")]


def test_facebooks_bytes_become_text_and_a_photo_is_counted(read, caplog):
    caplog.set_level("INFO")
    stored = "café 🐀".encode().decode("latin-1")
    sent = {"sender_name": stored, "timestamp_ms": NOON * 1000}
    messages = [sent | {"content": stored}, sent | {"photos": [{"uri": "a.jpg"}]}]
    (row,) = read(json.dumps({"messages": messages}), "message_1.json")
    assert (row.text, row.details.author, row.details.time) == ("café 🐀", "café 🐀", ISO)
    assert "entries with no text: 1" in caplog.text


def test_what_is_passed_over_is_counted(read, caplog):
    caplog.set_level("INFO")
    post = {"title": "A post", "body": "Its words", "comments": [signed(1, None), signed(2, "a")]}
    assert texts(read(json.dumps([post]), "a.json")) == ["a"]
    assert "posts: 1, notices and entries with no text: 1" in caplog.text


def test_replies_at_any_depth(read):
    nested = '{"id": 1, "text": "a", "replies": [' * 1500 + "]}" * 1500
    assert len(read(f"[{nested}]", "a.json")) == 1500
    assert len(read("<comment><text>a</text>" * 1500 + "</comment>" * 1500, "a.xml")) == 1500
    with pytest.raises(HatekerasError, match="nested too deeply"):
        read('[{"text": "a", "b": ' + "[" * 1500 + "]" * 1500 + "}]", "a.json")


def test_replies_that_first_appear_late_are_still_read(read):
    lines = [signed(n, "a") for n in range(300)] + [signed(300, "b", replies=[signed(301, "c")])]
    assert texts(read("\n".join(map(json.dumps, lines)), "a.jsonl"))[-2:] == ["b", "c"]


@pytest.mark.parametrize("comments", [["a b", "c"], [{"text": "a b"}, {"text": "c"}]])
@pytest.mark.parametrize("named", [(), ("comments",), ("comments.text",)])
def test_a_threads_comments_are_never_joined(read, comments, named):
    threads = [{"url": "/a", "comments": comments}] * 2
    for content in (json.dumps(threads), pd.DataFrame(threads).to_parquet()):
        assert texts(read(content, "a", text_column=named)) == ["a b", "c"] * 2


def test_a_reply_needs_only_an_author_and_may_answer_a_deleted_comment(read):
    kept = signed(1, "a", followups=[{"by": "hal", "body": "b"}])
    deleted = {"id": 2, "text": None, "replies": [signed(3, "c")]}
    post = {"title": "Welcome", "text": "x", "comments": [kept, deleted]}
    rows = read(json.dumps([post]), "a.json")
    found = [(row.text, row.details.parent, row.details.thread) for row in rows]
    assert found == [("a", None, "Welcome"), ("b", "1", "Welcome"), ("c", "2", "Welcome")]


def test_the_parts_of_a_comment_are_not_comments(read):
    parts = {
        "spans": [{"text": "x"}],
        "history": [signed(1, "x")],
        "quoted_status": signed(2, "x"),
        "answers": ["yes it is", "no"],
    }
    assert [row.cells for row in read(json.dumps([signed(3, "a", **parts)]), "a.json")] == [
        signed(3, "a", **parts)
    ]


@pytest.mark.parametrize(
    "content",
    [
        '[{"text": "a"}]\n[{"text": "b"}]\n[]',
        {"message": "0", "data": {"replies": [{"content": {"message": text}} for text in "ab"]}},
        [{"message": {"body": text, "fragments": [{"text": "x"}]}} for text in "ab"],
        [{"type": "header", "version": "5", "comment": "x"}, {"data": [{"body": t} for t in "ab"]}],
        '<all><row><field name="id">1</field><field name="body">a</field></row>'
        '<row><comment>An edit</comment><text bytes="1">b</text></row></all>',
    ],
    ids=["pages", "status", "fragments", "header", "fields"],
)
def test_what_stands_around_the_comments_is_not_scored(read, content):
    assert texts(read(saved(content), "a")) == ["a", "b"]


def test_lists_that_are_named_for_splits_keep_them(read):
    rows = read('{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "a.json")
    assert [row.cells["split"] for row in rows] == ["train", "test"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([{"title": "A long title of many words", "notes": [{"said": "so true"}]}], ["so true"]),
        ("<log><day><entry><said>so true</said></entry></day></log>", ["so true"]),
        (listing({"data": {"title": "A title", "selftext": "so true"}}), ["so true"]),
        (wordpress(""), ["Its words"]),
    ],
)
def test_the_advised_flag_reads_the_texts(read, content, expected):
    with pytest.raises(HatekerasError) as refused:
        read(saved(content), "a")
    advised = re.search(r"pass --text-column (\S+)\.$", str(refused.value))[1]
    assert texts(read(saved(content), "a", text_column=(advised,))) == expected


def test_no_flag_is_advised_where_no_field_has_texts(read):
    with pytest.raises(HatekerasError, match="None of its fields has sentences"):
        read(json.dumps({"users": [{"id": "U1", "real_name": "Ana de la Cruz"}]}), "a.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><a><text>&b;</text></a>', "declares entities"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]><a><text>&b;</text></a>', "declares entities"),
        (DISQUS[:-40], "not valid XML.*line 8"),
        ("<a>" * 11_000, "nested over"),
    ],
    ids=range(4),
)
def test_unsafe_or_broken_xml_is_refused(read, content, message):
    with pytest.raises(HatekerasError, match=message):
        read(content, "a.xml")


def test_xml_in_its_declared_encoding_and_with_a_stray_control(read):
    content = "<?xml version='1.0' encoding='windows-1251'?><a><comment>да\x0bнет</comment></a>"
    assert texts(read(content.encode("cp1251"), "a.xml")) == ["да нет"]


def test_a_page_may_be_longer_than_a_line(read):
    page = json.dumps({"data": [tweet("1", "a" * 4000)] * 300})
    assert len(read(f"{page}\n{page}\n", "a.jsonl")) == 600


@pytest.mark.parametrize("shape", ["list", "chats", "script", "xml", "alternating"])
def test_a_document_too_large_to_hold_gives_the_same_rows(read, request, shape):
    comments = [signed(n, f"text {n}", replies=[signed(-n, "re", big=2**70)]) for n in range(300)]
    chats = [{"name": n, "messages": each} for n, each in enumerate([comments[:2], comments] * 2)]
    elements = [WORDPRESS_COMMENT.format(n, ISO, f"text {n}", 0) for n in range(300)]
    content = {
        "list": json.dumps(comments),
        "chats": json.dumps({"chats": {"list": chats}}, indent=1),
        "script": f"var comments = {json.dumps(comments)};",
        "xml": wordpress(elements[0], "".join(elements), *elements),
        "alternating": f"<all>{'<gap/>'.join(elements)}</all>",
    }[shape]
    whole = read(content, "a")
    request.getfixturevalue("small_pieces")
    assert len(whole) >= 300
    assert [row.cells for row in read(content, "a")] == [row.cells for row in whole]


@pytest.mark.usefixtures("small_pieces")
def test_what_cannot_be_cut_into_pieces_has_a_limit(read, monkeypatch):
    by_column = pd.DataFrame({"text": ["a"] * 2000}).to_json()
    assert len(read(by_column, "a.json")) == 2000
    monkeypatch.setattr(records, "MAX_DOCUMENT_BYTES", 10_000)
    with pytest.raises(HatekerasError, match="Save it as JSON Lines"):
        read(by_column, "a.json")
    with pytest.raises(HatekerasError, match="outside any list of records"):
        read(f"<a><text>{'a' * 300_000}</text></a>", "a.xml")
