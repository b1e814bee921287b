"""Moderators' names and passwords, and the limit on attempts to sign in."""

import secrets
import threading
import time
import unicodedata
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, func, insert, select

from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.review.entries import searchable
from hatekeras.review.store import Store
from hatekeras.review.tables import attempts, moderators

SHORTEST_PASSWORD = 10
MOST_ATTEMPTS, MINUTES_LOCKED = 5, 15
_LONGEST_NAME = 60
_HASHER = PasswordHasher()
# Each hash takes 64 MB, so a burst of attempts must not compute many at once.
_HASHING = threading.Lock()


class Moderator(NamedTuple):
    """A session is valid while it has the `session_token`, which changes with the password."""

    name: str
    session_token: str


class TooManyAttemptsError(HatekerasError):
    """A name has had too many wrong passwords of late."""


def set_moderator(store: Store, name: str, password: str) -> bool:
    """Adds a moderator, or changes the password of one. Returns whether the name is new."""
    if not (0 < len(name := name.strip()) <= _LONGEST_NAME and name.isprintable()):
        raise HatekerasError(f"Give a name of 1 to {_LONGEST_NAME} printable characters.")
    if len(password) < SHORTEST_PASSWORD:
        raise HatekerasError(
            f"The password is too short. Give one of {SHORTEST_PASSWORD} characters or more."
        )
    row = {
        "key": _key(name),
        "name": name,
        "password_hash": _HASHER.hash(_encoded(password)),
        "session_token": secrets.token_hex(16),
    }
    is_theirs = attempts.c.name_fingerprint == store.fingerprint(_key(name))
    with store.writing() as connection:
        replaced = connection.execute(delete(moderators).where(moderators.c.key == _key(name)))
        connection.execute(insert(moderators), row)
        connection.execute(delete(attempts).where(is_theirs))
        return not replaced.rowcount


def remove_moderator(store: Store, name: str) -> None:
    """Their sessions end, and their verdicts stay."""
    with store.writing() as connection:
        if not connection.execute(
            delete(moderators).where(moderators.c.key == _key(name))
        ).rowcount:
            names = connection.scalars(select(moderators.c.name)).all()
            hint = suggest(name, names) if names else "The store has none."
            raise HatekerasError(f"No moderator is named {quoted([name])}. {hint}")


def has_moderators(store: Store) -> bool:
    with store.reading() as connection:
        return connection.execute(select(moderators.c.key).limit(1)).first() is not None


def sign_in(store: Store, name: str, password: str) -> Moderator | None:
    """Returns None for a wrong name or password. The two cannot be told apart, even by time."""
    # People type passwords into the field for the name, so only a hash of it is stored.
    fingerprint, now = store.fingerprint(_key(name)), time.time()
    is_theirs = attempts.c.name_fingerprint == fingerprint
    with store.writing() as connection:
        connection.execute(delete(attempts).where(attempts.c.time < now - 60 * MINUTES_LOCKED))
        if (connection.scalar(select(func.count()).where(is_theirs)) or 0) >= MOST_ATTEMPTS:
            raise TooManyAttemptsError(f"Too many tries. Wait {MINUTES_LOCKED} minutes.")
        # The attempt is counted before it is checked, so that parallel ones cannot pass the limit.
        connection.execute(insert(attempts).values(name_fingerprint=fingerprint, time=now))
        row = connection.execute(select(moderators).where(moderators.c.key == _key(name))).first()
    with _HASHING:
        if row is None:
            _HASHER.hash(_encoded(password))
            return None
        try:
            _HASHER.verify(row.password_hash, _encoded(password))
        except VerificationError:
            return None
    with store.writing() as connection:
        connection.execute(delete(attempts).where(is_theirs))
    return Moderator(row.name, row.session_token)


def is_signed_in(store: Store, moderator: Moderator) -> bool:
    query = select(moderators.c.session_token).where(moderators.c.key == _key(moderator.name))
    with store.reading() as connection:
        return connection.scalar(query) == moderator.session_token


def _key(name: str) -> str:
    """A phone's keyboard adds a capital before a name, and a space after it."""
    return searchable(name).strip()


def _encoded(password: str) -> bytes:
    # Keyboards differ in whether an accent is a character of its own.
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
