"""The size limits that the docs state, and batching that keeps memory within bounds."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

MAX_TEXT_BYTES = 100_000
# This limits the emoji and ligatures in one text, since each expands to up to 33 tokens.
MAX_EXPANDING_CHARACTERS = 2_000
# A line has room for the longest text with every byte written as a JSON escape, and for other keys.
MAX_LINE_CHARACTERS = 1_000_000
MAX_COLUMNS = 20_000
# An archive may unpack to the larger of the allowance and this multiple of its own size.
MAX_PACKING_RATIO = 200
PACKING_ALLOWANCE_BYTES = 50_000_000
PACKING_ALLOWANCE_LINES = 500_000
# These limits are for inputs that are loaded into memory whole.
MAX_DOCUMENT_BYTES = 200_000_000
MAX_RECORD_CHARACTERS = 30_000_000
MAX_NESTING = 20_000
MAX_WORKBOOK_BYTES = 500_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_LABELLED_ROWS = 5_000_000
MAX_LABELLED_CHARACTERS = 2_000_000_000
MAX_AUDIT_CASES = 200_000
MAX_IDENTITY_GROUPS = 1_000
MAX_CLASSES = 100
MAX_POLICY_BYTES = 5_000_000
# These limits are for one request to the server.
MAX_BODY_BYTES = 1_000_000
MAX_REQUEST_TEXTS = 1_000
MAX_EXPLAINED_TEXTS = 16

_BATCH_ITEMS = 1024
_BATCH_SIZE = 500_000

Item = TypeVar("Item")


def to_bytes(text: str | bytes) -> bytes:
    # A lone surrogate becomes invalid UTF-8, which the graph replaces.
    return text if isinstance(text, bytes) else text.encode(errors="surrogatepass")


def batches(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Groups items in order into batches that are bounded in count and in total size."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) == _BATCH_ITEMS or size >= _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
