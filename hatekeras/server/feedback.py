"""Keeps moderators' corrections as JSON lines, which `train --data` reads."""

import hashlib
import json
import os
import threading
from collections import OrderedDict
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from hatekeras.data.duplicates import duplicate_key
from hatekeras.errors import HatekerasError
from hatekeras.files.atomic import explain_write_errors
from hatekeras.limits import MAX_LINE_CHARACTERS
from hatekeras.tasks import HATEFUL_OR_NOT

FORMAT_VERSION = 1
HATE_ATTRIBUTE = "IDENTITY_ATTACK"
_MAX_REMEMBERED = 200_000


class Feedback:
    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        self._private: OrderedDict[bytes, None] = OrderedDict()
        if path.suffix != ".jsonl":
            raise HatekerasError(f"--feedback writes JSON lines. Name it {path.stem}.jsonl.")
        with explain_write_errors(path), self._open() as file:
            file.seek(0)
            if not _is_feedback_file(file.readline(MAX_LINE_CHARACTERS)):
                raise HatekerasError(
                    f"{path} holds something other than this release's feedback. Name a new file."
                )

    def _open(self) -> BinaryIO:
        # Only the owner may read the file, because it contains users' texts. It is reopened for
        # each write, so that it can be rotated like a log.
        return os.fdopen(os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "a+b", 0)

    def forbid(self, text: str) -> None:
        """Remembers a text sent with doNotStore, since a later correction may omit that flag."""
        self._private[_digest(text)] = None
        if len(self._private) > _MAX_REMEMBERED:
            self._private.popitem(last=False)

    def is_forbidden(self, text: str) -> bool:
        return _digest(text) in self._private

    def append(
        self, text: str, attribute: str, value: float, attributes: Mapping[str, float] | None = None
    ) -> None:
        """Appends a correction that gives `attribute` the score `value`.

        `attributes` has the corrected scores of any attributes that the model predicts.
        """
        record = {
            "format_version": FORMAT_VERSION,
            "text": text,
            # Only a correction of IDENTITY_ATTACK gives a class label. Other attributes, such as
            # INSULT, do not say whether the text is hateful.
            "label": HATEFUL_OR_NOT.classes[value >= 0.5] if attribute == HATE_ATTRIBUTE else None,
            "attribute": attribute,
            "value": value,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            **({"attributes": attributes} if attributes else {}),
        }
        with self._lock, self._open() as file:
            size = file.seek(0, os.SEEK_END)
            ends_with_newline = not size or os.pread(file.fileno(), 1, size - 1) == b"\n"
            line = json.dumps(record).encode() + b"\n"
            if not ends_with_newline:
                line = b"\n" + line
            try:
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
            except OSError:
                # A partly written line is removed, because it is not valid JSON.
                file.truncate(size)
                raise


def _digest(text: str) -> bytes:
    return hashlib.blake2b(duplicate_key(text).encode(), digest_size=12).digest()


def _is_feedback_file(first_line: bytes) -> bool:
    try:
        return not first_line.strip() or json.loads(first_line)["format_version"] == FORMAT_VERSION
    except (ValueError, LookupError, TypeError):
        return False
