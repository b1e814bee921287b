"""Opens a store in SQLite or PostgreSQL, migrates its schema, and provides transactions."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from hatekeras.errors import HatekerasError, first_line
from hatekeras.review import tables
from hatekeras.review.places import StoreAddress, is_postgresql

_SECONDS_FOR_LOCK = 20
# This is the key of the PostgreSQL advisory lock. Any number that no other program uses will do.
_LOCK_NUMBER = int.from_bytes(b"hatekera")


class StoreError(HatekerasError):
    """The database cannot be reached, read or written."""


class Store:
    """An open store, with a connection pool that threads may share.

    Args:
        place: A SQLite file's path, or a `postgresql://` URL.
        create: Whether to make the store if there is none.
    """

    def __init__(self, place: str | os.PathLike[str], *, create: bool = False) -> None:
        self.address = StoreAddress(place)
        self.is_sqlite = not is_postgresql(self.address)
        self._engine = (
            _sqlite(self.address, create) if self.is_sqlite else _postgresql(self.address)
        )
        self._lock = threading.Lock()
        try:
            self._migrate(create)
            with self.reading() as connection:
                keys = {row.name: row.value for row in connection.execute(select(tables.settings))}
        except HatekerasError:
            self.close()
            raise
        self.session_key: str = keys["session_key"]
        self._fingerprint_key = bytes.fromhex(keys["fingerprint_key"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            raise self._failure(first_line(getattr(error, "orig", None) or error)) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Yields a transaction, which is on the disk once the block has ended.

        One writer runs at a time, on all the servers together. A writer can therefore read a row
        and act on what it read, and two writers cannot deadlock.
        """
        # Threads take a Python lock first. SQLite's own lock is polled and has no queue, so one
        # busy thread could starve the others.
        if not self._lock.acquire(timeout=_SECONDS_FOR_LOCK):
            raise self._failure("it is busy")
        try:
            with self.reading() as connection, connection.begin():
                connection.exec_driver_sql(
                    "BEGIN IMMEDIATE"
                    if self.is_sqlite
                    # If a server freezes in mid-transaction, the idle timeout releases its lock.
                    else f"SET LOCAL lock_timeout = '{_SECONDS_FOR_LOCK}s';"
                    f"SET LOCAL idle_in_transaction_session_timeout = '{_SECONDS_FOR_LOCK}s';"
                    f"SELECT pg_advisory_xact_lock({_LOCK_NUMBER})"
                )
                yield connection
        finally:
            self._lock.release()

    def fingerprint(self, text: str) -> int:
        """Returns a keyed hash of a text, by which it can be recognised without being stored."""
        content = text.strip().encode(errors="surrogatepass")
        digest = hashlib.blake2b(content, key=self._fingerprint_key, digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    def rewrite(self) -> None:
        """Vacuums the database, since deleted rows otherwise remain in the file's free pages."""
        with self.reading() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            if not self.is_sqlite:
                # ANALYZE refreshes the planner's statistics, which may contain deleted values.
                names = f"{tables.records.name}, {tables.texts.name}"
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {names}")
                return
            connection.exec_driver_sql("VACUUM")
        if not self.empty_log():
            raise self._failure("another program is reading it, so old copies remain in its log")

    def empty_log(self) -> bool:
        """Empties SQLite's write-ahead log, where deleted rows remain. Returns whether it could."""
        with self.reading() as connection:
            checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)"
            return not (self.is_sqlite and connection.exec_driver_sql(checkpoint).scalar())

    def _failure(self, cause: str) -> StoreError:
        return StoreError(f"Cannot use the store {self.address}: {cause}. Check it and try again.")

    def _migrate(self, create: bool) -> None:
        config = Config()
        config.set_main_option("script_location", "hatekeras.review:migrations")
        scripts = ScriptDirectory.from_config(config)
        with self.reading() as connection:
            has_tables = bool(inspect(connection).get_table_names())
            options = {"version_table": tables.VERSION_TABLE}
            version = MigrationContext.configure(connection, opts=options).get_current_revision()
            if version == scripts.get_current_head():
                return
            if version is None and (not create or (self.is_sqlite and has_tables)):
                raise HatekerasError(
                    f"{self.address} is not a store of hatekeras. Give the one that "
                    "'serve --store' made, or to make one, the name of a new file."
                )
            if version and version not in (each.revision for each in scripts.walk_revisions()):
                raise HatekerasError(f"A later release wrote {self.address}. Upgrade hatekeras.")
            if self.is_sqlite:
                # With a write-ahead log, readers and the writer do not wait for each other.
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _sqlite(address: StoreAddress, create: bool) -> Engine:
    if "://" in address:
        raise HatekerasError(
            f"{address} is no store. Give a file such as review.db, or postgresql://HOST/DATABASE."
        )
    path = Path(address).expanduser().absolute()
    if not path.exists():
        if not create:
            raise HatekerasError(f"There is no store {address}. Give the file of 'serve --store'.")
        # The file contains users' texts, so only its owner may read it. SQLite gives its
        # write-ahead log the same permissions.
        path.touch(0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _SECONDS_FOR_LOCK},
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")

    return engine


def _postgresql(address: StoreAddress) -> Engine:
    try:
        url = make_url(address.whole).set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        raise HatekerasError(
            f"Cannot read the address {address}. Write it as postgresql://USER@HOST:PORT/DATABASE."
        ) from None
    # Without these timeouts, a connection to a dead host would hang for about 15 minutes.
    limits = {"connect_timeout": "5", "tcp_user_timeout": "20000", "keepalives_idle": "20"}
    return create_engine(
        url.set(query={**limits, **url.query, "client_encoding": "utf8"}),
        pool_pre_ping=True,
        hide_parameters=True,
    )
