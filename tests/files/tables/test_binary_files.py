import bz2
import datetime
import gzip
import io
import lzma
import zipfile
from functools import partial

import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
import zstandard

from hatekeras import HatekerasError
from hatekeras.files.tables.opening import open_table
from hatekeras.files.tables.table import TableOptions


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(name, content, *others):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for each in (name, *others):
            archive.writestr(each, content)
    return file.getvalue()


def far_cell():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(file)
    return file.getvalue()


TABLE = [["text"], ["a"]]
PARQUET = pd.DataFrame({"text": ["a"]}).to_parquet()


def test_a_sheets_cells_keep_their_meaning(read):
    day = datetime.date(2026, 3, 1)
    rows = [["March export"], [], [" ID ", "Comment", "when"], [1, 12, day], [2.5, "NA", True]]
    found = read(workbook(notes=[["Ask Ana"]], hidden=TABLE, posts=rows), "misnamed.csv")
    assert [row.text for row in found] == ["12", "NA"]
    assert [row.cells for row in found] == [
        {"ID": 1, "Comment": 12, "when": "2026-03-01"},
        {"ID": 2.5, "Comment": "NA", "when": True},
    ]


def test_two_sheets_of_texts_need_a_choice(read):
    content = workbook(March=TABLE, April=[["text"], ["b"]])
    with pytest.raises(HatekerasError, match=r"'March', 'April'. Choose one with --sheet"):
        read(content, "a.xlsx")
    assert read(content, "a.xlsx", sheet=("april",))[0].text == "b"


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, lzma.compress, zstandard.compress, partial(zipped, "a.csv")],
)
def test_compressed_files_open_whatever_their_name(read, pack):
    assert [row.cells for row in read(pack(b"id,text\n007,NA"), "a")] == [
        {"id": "007", "text": "NA"}
    ]


def test_zstandard_with_pushshifts_window_several_frames_or_a_missing_end(read):
    settings = zstandard.ZstdCompressionParameters(window_log=31)
    packer = zstandard.ZstdCompressor(compression_params=settings).compressobj()
    frame = packer.compress(b'{"body": "a"}\n' * 900) + packer.flush()
    assert zstandard.get_frame_parameters(frame).window_size == 2**31
    assert len(read(frame * 3, "RC_2024-03.zst")) == 2700
    with pytest.raises(HatekerasError, match="cut off"):
        read((frame * 3)[:-4], "RC_2024-03.zst")


def test_parquets_types_become_plain_values(read):
    frame = pd.DataFrame({"text": [b"a", None], "n": [1.5, None], "at": pd.Timestamp("2026-03-01")})
    first, second = read(gzip.compress(frame.to_parquet()), "a.parquet.gz")
    assert first.cells == {"text": "a", "n": 1.5, "at": "2026-03-01T00:00:00"}
    assert (second.cells["n"], second.error[:17]) == (None, "Row 2 has no text")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bytes(range(256)) * 4, "binary file"),
        (lambda: bytes(4000), "binary file"),
        (lambda: b"%PDF-1.7\n%\x90\x8d\xff", "binary file"),
        (lambda: bz2.compress(b"text\na")[:-9], "cut off"),
        (lambda: zipped("a.jpg", "text\na", "b.jpg"), "no file with comments"),
        (lambda: gzip.compress(b"text\n" + b"a\n" * 999)[:-12], "cut off"),
        (lambda: workbook(posts=TABLE)[:-99], "cut off"),
        (lambda: PARQUET[:-9], "cut off"),
        (lambda: zipped("xl/a.xml", bytes(60_000_000)), "over 50,000,000 bytes"),
        (lambda: gzip.compress(b"a" * 60_000_000), "over 50,000,000 bytes"),
        (far_cell, "reaches XFD1048576"),
        (
            lambda: ("text\n" + "привет, как дела у вас\n" * 9).encode("cp1251"),
            "line 2.*--encoding",
        ),
        (
            lambda: ("text\n" + "今日は晴れです、ありがとう\n" * 9).encode("cp932"),
            "line 2.*--encoding",
        ),
    ],
    ids=range(13),
)
def test_what_cannot_be_read_is_refused(read, make, message):
    with pytest.raises(HatekerasError, match=message):
        read(make(), "input")


@pytest.mark.parametrize("pack", [gzip.compress, partial(zipped, "a.csv")])
@pytest.mark.parametrize("line", [b"\n", b"\r", b"   \r\n", b"a\n"])
def test_an_archive_of_countless_short_lines_is_refused_on_opening(tmp_path, pack, line):
    (path := tmp_path / "a.csv").write_bytes(pack(b"text\n" + line * 2_000_000))
    with (
        pytest.raises(HatekerasError, match="over 500,000 lines"),
        open_table(str(path), TableOptions()),
    ):
        pass


@pytest.mark.parametrize("shape", ["column", "categories", "list", "object"])
def test_parquet_that_repeats_a_huge_value_is_refused_in_little_memory(read, shape):
    repeats = pyarrow.DictionaryArray.from_arrays([0] * 400, ["a" * 2_000_000])
    column = {
        "list": pyarrow.ListArray.from_arrays([0, 400], repeats),
        "object": pyarrow.StructArray.from_arrays([repeats], ["text"]),
    }.get(shape, repeats)
    pyarrow.parquet.write_table(
        pyarrow.table({"text": column}),
        file := io.BytesIO(),
        compression="zstd",
        store_schema=shape == "categories",
        dictionary_pagesize_limit=10**7,
        write_statistics=False,
    )
    with pytest.raises(HatekerasError, match="over 50,000,000 bytes"):
        read(file.getvalue(), "a.parquet")
    assert pyarrow.default_memory_pool().max_memory() < 400_000_000


def test_parquets_lists_and_maps_are_read(read):
    tags = pyarrow.array([[("a", "b")]], pyarrow.map_(pyarrow.string(), pyarrow.string()))
    cells = {"tokens": [["so", "good"]], "raters": [[{"label": "ok", "n": 1}]], "tags": tags}
    pyarrow.parquet.write_table(pyarrow.table(cells), file := io.BytesIO())
    assert [row.text for row in read(file.getvalue(), "a.parquet")] == ["so good"]
