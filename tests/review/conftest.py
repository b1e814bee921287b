import pytest
from support.stores import postgresql_database

from hatekeras.review.store import Store


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    if request.param == "sqlite":
        yield tmp_path / "review.db"
        return
    with postgresql_database() as url:
        yield url


@pytest.fixture
def store(place):
    with Store(place, create=True) as opened:
        yield opened
