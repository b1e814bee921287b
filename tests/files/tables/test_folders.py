import gzip
import json
import shutil

import pytest

from hatekeras import HatekerasError
from hatekeras.files.tables.table import TableOptions
from hatekeras.files.tables.unlabelled import open_rows

PHOTO = b"\xff\xd8\xff\xe0" + bytes(range(256))


def slack(text):
    return json.dumps([{"type": "message", "user": "U1", "ts": "1.0", "text": text}])


@pytest.fixture(params=["folder", "zip"])
def collect(request, tmp_path):
    """Returns a function that saves files as a folder or a zip archive, and gives its path."""

    def save(files):
        for name, content in files.items():
            (path := tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        folder = str(tmp_path / "export")
        return shutil.make_archive(folder, "zip", folder) if request.param == "zip" else folder

    return save


def rows_of(*sources):
    with open_rows(sources, TableOptions()) as given:
        return list(given.rows)


def test_only_the_files_with_comments_are_read_in_order(collect, caplog):
    files = {
        "general/day_10.json": slack("b"),
        "general/day_2.json": slack("a"),
        "general/empty.json": "[]",
        "random/day.json.gz": gzip.compress(slack("c").encode()),
        "users.json": '[{"id": "U1", "profile": {"title": "Head of the kitchen"}}]',
        "assets/app.js": "function show() {}",
        "index.html": "<html></html>",
        "README.txt": "How to read this export",
        "uploads/notes.txt": "An attachment",
        "uploads/broken.csv": 'text\n"a',
        "uploads/photo.jpg": PHOTO,
        "uploads/F012": PHOTO,
        "__MACOSX/general/._day_2.json": PHOTO,
    }
    rows = rows_of(source := collect(files))
    assert [row.text for row in rows] == ["a", "b", "c"]
    assert rows[0].cells["file"] == f"{source}/general/day_2.json"
    assert "'uploads/notes.txt', 'users.json'" in caplog.text


def test_a_chat_with_its_media(collect):
    files = {"_chat.txt": "[01/03/2024, 21:05:09] Ana: a\nb", "1.jpg": PHOTO, "list.txt": "eggs"}
    assert [row.text for row in rows_of(collect(files))] == ["a\nb"]


def test_files_of_different_kinds_each_find_their_text(collect):
    files = {"a.csv": "file,comment\nmine,a", "b.jsonl": '{"body": "b"}', "c.txt": "c\nd"}
    rows = rows_of(collect(files))
    assert [row.text for row in rows] == ["a", "b", "c", "d"]
    assert rows[0].cells["file"] == "mine"


def test_a_damaged_file_stops_the_command_before_any_row(collect):
    source = collect({"a.json": slack("a"), "b.json": slack("b")[:-5]})
    with pytest.raises(HatekerasError, match=r"b\.json is not valid JSON"):
        open_rows(source, TableOptions()).__enter__()


def test_a_row_whose_file_is_missing_gets_an_error(collect):
    files = {"list.csv": "name\n1.txt\n2.txt\n3.txt", "t/1.txt": "a", "t/3.txt": "c"}
    rows = rows_of(collect(files))
    assert [row.text for row in rows] == ["a", "", "c"]
    assert "names the file '2.txt', which is not there" in rows[1].error


def test_several_sources_are_all_read_and_none_twice(tmp_path):
    paths = [tmp_path / "b.json", tmp_path / "a.json"]
    for path in paths:
        path.write_text(slack(path.stem))
    assert [row.text for row in rows_of(*map(str, paths))] == ["b", "a"]
    with pytest.raises(HatekerasError, match="given twice"):
        rows_of(*map(str, paths * 2))


def test_the_files_of_a_zip_share_one_limit(tmp_path):
    (tmp_path / "many").mkdir()
    for number in range(3):
        (tmp_path / "many" / f"{number}.txt.gz").write_bytes(gzip.compress(b"\n" * 400_000))
    with pytest.raises(HatekerasError, match="over 500,000 lines"):
        rows_of(shutil.make_archive(tmp_path / "many", "zip", tmp_path / "many"))
