"""Shows whether the memory of `predict --input` grows with the length of its input.

Usage: python benchmarks/predict_memory.py MODEL [ROWS ...]
       python benchmarks/predict_memory.py MODEL --export-megabytes 1000

The second form measures nested exports in JSON and XML. The MODEL `none` runs the reader alone.
"""

import argparse
import csv
import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from hatekeras.data.catalog import load_dataset

READ_ONLY = """
import sys
from hatekeras.files.tables.table import TableOptions
from hatekeras.files.tables.unlabelled import open_rows
with open_rows(sys.argv[1], TableOptions()) as given:
    assert sum(not row.error for row in given.rows) == int(sys.argv[2])
"""


def telegram_message(number: int, text: str) -> str:
    message = {"id": number, "type": "message", "date_unixtime": "1709294400", "from": "Ana"}
    message |= {"text": text, "text_entities": [{"type": "plain", "text": text}]}
    return ("," if number else "") + json.dumps(message, indent=1)


def wordpress_comment(number: int, text: str) -> str:
    fields = {"id": number, "author": "Ana", "date": "2024-03-01 12:00:00", "content": escape(text)}
    lines = (f"<wp:comment_{name}>{value}</wp:comment_{name}>\n" for name, value in fields.items())
    return f"<wp:comment>\n{''.join(lines)}</wp:comment>\n"


# All comments are under one chat or post, so that no reader can hold one of those at a time.
EXPORTS = {
    "telegram.json": ('{"chats": {"list": [{"messages": [', telegram_message, "]}]}}"),
    "wordpress.xml": ("<rss><channel><item>", wordpress_comment, "</item></channel></rss>"),
}


def numbered_texts() -> Iterator[tuple[int, str]]:
    return enumerate(itertools.cycle(load_dataset("sample").texts))


def write_table(path: Path, rows: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        body = itertools.islice(numbered_texts(), rows)
        csv.writer(file).writerows(itertools.chain([("id", "text")], body))


def write_export(path: Path, megabytes: int) -> int:
    """Returns how many comments were written."""
    start, comment, end = EXPORTS[path.name]
    with path.open("w", encoding="utf-8") as file:
        size = file.write(start)
        for number, text in numbered_texts():
            if (size := size + file.write(comment(number, text))) >= megabytes * 10**6:
                break
        file.write(end)
    return number + 1


def measure(model: str, source: Path, rows: int) -> None:
    output = source.with_name("output.csv")
    command = ["-m", "hatekeras", "predict", model, "--input", source, "--output", output]
    if model == "none":
        command = ["-c", READ_ONLY, source, str(rows)]
    process = subprocess.Popen([sys.executable, *command])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The command failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{source.name:14} {source.stat().st_size / 1e6:6.0f} MB {rows:>10,} rows  "
        f"{usage.ru_utime + usage.ru_stime:6.1f} s of CPU  {peak / 1e6:6.0f} MB at the peak"
    )
    source.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("rows", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--export-megabytes", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if megabytes := arguments.export_megabytes:
            for path in (Path(folder, name) for name in EXPORTS):
                measure(arguments.model, path, write_export(path, megabytes))
            return
        for rows in arguments.rows:
            write_table(path := Path(folder, "input.csv"), rows)
            measure(arguments.model, path, rows)


if __name__ == "__main__":
    main()
