import hashlib

import pytest

from hatekeras.errors import HatekerasError, UnavailableError
from hatekeras.files.downloads import cache_folder, fetch

CONTENT = b"text,label\n" * 1000


def get():
    return fetch("set/rows.csv", "http://127.0.0.2:1/rows.csv", hashlib.sha256(CONTENT).hexdigest())


def test_downloads_from_the_mirror_once(mirror):
    mirror.files["/set/rows.csv"] = CONTENT
    assert get().read_bytes() == get().read_bytes() == CONTENT
    assert mirror.requests == ["/set/rows.csv"]


def test_downloads_from_the_source_without_a_mirror(mirror, monkeypatch):
    monkeypatch.delenv("HATEKERAS_MIRROR")
    mirror.files["/elsewhere/rows.csv"] = CONTENT
    assert fetch("set/rows.csv", f"{mirror.url}/elsewhere/rows.csv", None).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("served", "cut_off", "cause"),
    [(None, False, "answered 404"), (CONTENT, True, "was cut off"), (b"x", False, "checksum")],
    ids=["absent", "cut", "changed"],
)
def test_a_bad_download_is_explained_and_not_kept(mirror, served, cut_off, cause):
    if served:
        mirror.files["/set/rows.csv"] = served
    mirror.cut_off = cut_off
    with pytest.raises(UnavailableError, match=f"{cause}.*HATEKERAS_DATA"):
        get()
    assert not any(path.is_file() for path in cache_folder().rglob("*"))


def test_a_mirror_that_is_no_address_is_explained(mirror, monkeypatch):
    monkeypatch.setenv("HATEKERAS_MIRROR", "some/folder")
    with pytest.raises(UnavailableError, match="not a usable http"):
        get()


def test_the_data_folder_comes_first_and_must_be_whole(mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("HATEKERAS_DATA", str(tmp_path))
    supplied = tmp_path / "set" / "rows.csv"
    supplied.parent.mkdir()
    supplied.write_bytes(CONTENT)
    assert get() == supplied

    supplied.write_bytes(CONTENT[:100])
    with pytest.raises(HatekerasError, match="cut off or was changed") as raised:
        get()
    assert not isinstance(raised.value, UnavailableError), "a stand-in would hide the damage"
    assert mirror.requests == []


def test_a_data_folder_without_the_file_is_named(mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("HATEKERAS_DATA", str(tmp_path))
    with pytest.raises(UnavailableError, match=f"{tmp_path}/set/rows.csv, which is missing"):
        get()
