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
# An Argon2 hash takes 64 MB, so this lock keeps a burst of sign-ins from computing many at once.
_HASHING = threading.Lock()


class Moderator(NamedTuple):
    """A signed-in moderator. A new password changes `session_token`, which ends old sessions."""

    name: str
    session_token: str


class TooManyAttemptsError(HatekerasError):
    """Too many wrong passwords were recently tried for this name."""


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
    """Removes a moderator and ends their sessions. Their verdicts are kept."""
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
    """Returns the moderator, or None if the name or the password is wrong.

    A password is hashed even for an unknown name, so that timing does not reveal which names exist.
    """
    # People sometimes type their password as the name, so only the name's hash is stored.
    fingerprint, now = store.fingerprint(_key(name)), time.time()
    is_theirs = attempts.c.name_fingerprint == fingerprint
    with store.writing() as connection:
        connection.execute(delete(attempts).where(attempts.c.time < now - 60 * MINUTES_LOCKED))
        if (connection.scalar(select(func.count()).where(is_theirs)) or 0) >= MOST_ATTEMPTS:
            raise TooManyAttemptsError(f"Too many tries. Wait {MINUTES_LOCKED} minutes.")
        # The attempt is recorded before it is checked, so that parallel ones cannot beat the limit.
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
    """Normalises a name, since phone keyboards capitalise it and add a space after it."""
    return searchable(name).strip()


def _encoded(password: str) -> bytes:
    # NFKC makes a password match whether a keyboard sends "é" as one code point or as two.
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
