import pytest

from hatekeras.files.tables.table import TableOptions
from hatekeras.files.tables.unlabelled import open_rows


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Returns a function that saves some content, and reads it as `predict` would."""
    folder = tmp_path_factory.mktemp("tables")

    def rows(content, name="input.csv", **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_rows(str(folder / name), TableOptions(**options)) as given:
            return list(given.rows)

    return rows
