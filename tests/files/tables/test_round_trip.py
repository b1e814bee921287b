"""Random tables, written by other libraries, read back cell for cell."""

import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
from hypothesis import assume, given, settings
from hypothesis import strategies as st

AWKWARD = st.sampled_from(
    ["NA", "null", "12", "1.0", "=1+1", "text", "comment", "label", '"', '""', ",", ";", "|", "\\"]
)
WESTERN = st.text("abc xyz\"',;|\t\né“€", max_size=12)
ANY = st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"))


@st.composite
def tables(draw, letters):
    text = draw(st.sampled_from(["text", "Comment", "TWEET", "message"]))
    names = draw(st.permutations([text, *draw(st.sets(st.sampled_from(["id", "label", "x y"])))]))
    cells = st.lists(AWKWARD | letters, max_size=3).map("".join)
    rows = st.tuples(*[cells] * len(names)).filter(
        lambda row: "".join(row).strip() and list(row) != names
    )
    return names, [dict(zip(names, row, strict=True)) for row in draw(st.lists(rows, min_size=1))]


@settings(max_examples=300)
@given(
    data=st.data(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    blank_lines=st.integers(0, 2),
    packed=st.booleans(),
)
def test_delimited(read, data, encoding, separator, end, quoting, blank_lines, packed):
    names, records = data.draw(tables(WESTERN if encoding == "cp1252" else WESTERN | ANY))
    # A cell with tabs and line breaks can look like rows that use no quoting.
    cells = [cell for record in records for cell in record.values()]
    assume(
        separator != "\t" or not any("\t" in cell for cell in cells) or "\n" not in "".join(cells)
    )
    file = io.StringIO(newline="")
    file.write(end * blank_lines)
    writer = csv.DictWriter(file, names, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writeheader()
    writer.writerows(records)
    content = file.getvalue().encode(encoding)
    # Western text is recognised, but a jumble of symbols needs the flag.
    options = {"encoding": encoding} if encoding == "cp1252" else {}
    rows = read(*((gzip.compress(content), "a.csv.gz") if packed else [content]), **options)
    assert [(row.cells, row.error) for row in rows] == [(record, None) for record in records]


def test_windows_1252_that_holds_utf_8_by_chance(read):
    texts = ["„Spaß“", "“CAFÉ”", "naïve"]
    assert [row.text for row in read("\n".join(["text", *texts]).encode("cp1252"))] == texts


@given(
    table=tables(ANY | WESTERN),
    orient=st.sampled_from(["records", "columns", "split", "lines", "parquet"]),
    indent=st.sampled_from([0, 2]),
)
def test_what_pandas_writes(read, table, orient, indent):
    frame = pd.DataFrame(table[1])
    if orient == "parquet":
        content = frame.to_parquet()
    elif orient == "lines":
        content = frame.to_json(orient="records", lines=True)
    else:
        content = frame.to_json(orient=orient, indent=indent)
    assert [row.cells for row in read(content, "export")] == table[1]


@given(table=tables(WESTERN.map(str.strip)), top=st.integers(1, 3), left=st.integers(1, 3))
def test_workbooks(read, table, top, left):
    names, records = table
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for down, values in enumerate([names, *(record.values() for record in records)]):
        for across, value in enumerate(values):
            workbook.active.cell(top + down, left + across, value).data_type = "s"
    workbook.save(file)
    assert [row.cells for row in read(file.getvalue(), "a.xlsx")] == records


@given(texts=st.lists(ANY, min_size=1))
def test_a_json_list_of_texts(read, texts):
    assert [row.text for row in read(json.dumps(texts), "a.json")] == texts
