"""The store's whole behaviour, on SQLite and on PostgreSQL."""

import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import select, text, update
from standardwebhooks import Webhook
from support.stores import PASSWORD, SECRET, decide, entry

from hatekeras.errors import HatekerasError
from hatekeras.review import moderators, tables, webhooks
from hatekeras.review.erasing import delete_old_texts, forget
from hatekeras.review.finding import numbered, read_queue, search, status_of
from hatekeras.review.overview import read_overview
from hatekeras.review.places import StoreAddress
from hatekeras.review.reasons import reason_for_scores
from hatekeras.review.recording import record
from hatekeras.review.shadows import read_contest, record_shadows
from hatekeras.review.store import Store
from hatekeras.review.verdicts import ConflictError, give_verdict, take_site_verdict


def waiting(store, **filters):
    return [each["text"] for each in read_queue(store, **filters).records]


def bytes_on_disk(store):
    if store.is_sqlite:
        return b"".join(path.read_bytes() for path in Path(store.address).parent.iterdir())
    files = (
        "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class "
        "WHERE relname LIKE '%review\\_%' AND relkind IN ('r', 'i')"
    )
    with store.reading() as connection:
        connection.execute(text("CHECKPOINT"))
        return b"".join(connection.scalars(text(files)))


def differences(store):
    with store.reading() as connection:
        options = {"version_table": tables.VERSION_TABLE}
        return compare_metadata(
            MigrationContext.configure(connection, opts=options), tables.metadata
        )


def test_the_migrations_give_the_tables_that_the_code_uses(store):
    assert differences(store) == []


@pytest.mark.parametrize("version", ["1"])
def test_a_store_of_each_earlier_schema_opens_whole(version, tmp_path):
    old = Path(__file__).parents[1] / f"fixtures/stores/schema_{version}.db"
    with Store(shutil.copy(old, tmp_path)) as store:
        assert differences(store) == []
        assert waiting(store) == ["still waiting"]
        assert status_of(store, "c2")["reason"] == "spam"
        assert moderators.sign_in(store, "ana", PASSWORD)


def test_what_is_no_store_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "site.db")) as other:
        other.execute("CREATE TABLE comments (text)")
    (tmp_path / "rows.csv").write_text("text,label\n" * 50)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, message in [("site.db", "not a store"), ("rows.csv", "not a database")]:
        with pytest.raises(HatekerasError, match=message):
            Store(tmp_path / name, create=True)
    with pytest.raises(HatekerasError, match="There is no store"):
        Store(tmp_path / "typo.db")
    with pytest.raises(HatekerasError, match="postgresql://HOST"):
        Store("mysql://127.0.0.1/site", create=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_later_schema_is_refused(store, place):
    with store.writing() as connection:
        connection.execute(text("UPDATE review_version SET version_num = '999'"))
    with pytest.raises(HatekerasError, match="Upgrade hatekeras"):
        Store(place)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:hunter2@h/d",
        "postgres://u:hun@ter2@h/d",
        "postgresql://h/d?password=hunter2",
    ],
)
def test_an_address_is_shown_without_its_password(url):
    assert "ter2" not in (address := StoreAddress(url))
    assert StoreAddress(address).whole == url


def test_only_held_and_sampled_texts_are_kept(store):
    record(store, [entry("allowed", "allow", parent="above"), entry("blocked", "block")], 0)
    record(store, [entry("sampled", "allow"), entry("held")], 1)
    record(store, [entry("private", author="someone", parent="above", do_not_store=True)], 1)
    assert [numbered(store, n)["text"] for n in range(1, 6)] == [
        None,
        "blocked",
        "sampled",
        "held",
        None,
    ]
    assert (waiting(store), waiting(store, spot_checks=True)) == (["held"], ["sampled"])
    assert not any(word in bytes_on_disk(store) for word in (b"private", b"someone", b"above"))
    if store.is_sqlite:
        assert {path.stat().st_mode & 0o077 for path in Path(store.address).parent.iterdir()} == {0}


def test_the_queue_has_the_urgent_first_and_filters(store):
    record(store, [entry("a", section="news"), entry("b", cause="insult", section="kids")], 0)
    record(store, [entry("c", "block", "self_harm"), entry("d", cause="threat", section="kids")], 0)
    assert waiting(store) == ["c", "d", "a", "b"]
    assert waiting(store, section="kids") == ["d", "b"]
    assert waiting(store, section="kids", cause="insult") == ["b"]
    found = read_queue(store, section="kids")
    assert (found.matching, found.held, found.sections) == (2, 4, {"kids": 2, "news": 1})


def test_an_id_sent_again_changes_nothing_and_an_edit_is_judged_again(store):
    webhooks.enable(store)
    first, again = record(store, [entry("one", id="c"), entry("one", id="c")])
    assert (first.is_new, again.is_new, waiting(store)) == (True, False, ["one"])
    decide(store, first.number, "fine")
    assert record(store, [entry("one", "block", id="c")])[0].verdict == "publish"

    (edited,) = record(store, [entry("two", id="c")])
    assert (edited.verdict, status_of(store, "c")["revision"], waiting(store)) == (None, 2, ["two"])
    assert webhooks.reserve(store, time.time() + 60) is None
    with pytest.raises(ConflictError):
        decide(store, first.number, "hate")


def test_a_comment_that_a_new_policy_holds_joins_the_queue(store):
    record(store, [entry("same", "allow", id="c"), entry("same", id="c")], 0)
    assert waiting(store) == ["same"]


def test_any_text_and_any_name_can_be_stored(store):
    names = ["x" * 9000 + end for end in "ab"] + ["\0'; DROP TABLE review_records; --"]
    record(
        store,
        [entry("a\0\ud800 100%_", id=n, author=n, section=n, url="javascript:1") for n in names],
    )
    assert [status_of(store, name)["number"] for name in names] == [1, 2, 3]
    assert [each["url"] for each in search(store, "0%_")] == [None] * 3
    assert search(store, "1%0") == []


def test_the_history_finds_by_id_author_and_words(store):
    record(store, [entry("nothing", "allow", id="7", author="Bo")], 0)
    record(store, [entry("ÉTÉ number 7", author="Bo"), entry("winter")])
    found = {q: [each["number"] for each in search(store, q)] for q in ("7", " Bo ", "number été")}
    assert found == {"7": [1, 2], " Bo ": [2, 1], "number été": [2]}
    for number, reason in [(2, "hate"), (3, "spam"), (2, "fine")]:
        decide(store, number, reason)
    logs = [[verdict.reason for verdict in each["log"]] for each in search(store, "")]
    assert logs == [["hate", "fine"], ["spam"]]


def test_of_moderators_on_two_servers_at_once_only_one_succeeds(store, place):
    record(store, [entry("contested")])

    def attempt(opened, name):
        record(opened, [entry("sent twice", id="c")])
        try:
            return give_verdict(opened, 1, "hate", name, changes_seen=0) and name
        except ConflictError as conflict:
            return conflict.record["moderator"]

    with Store(place) as other, ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(attempt, [store, other] * 3, "abcdef"))) == 1
    assert (len(numbered(store, 1)["log"]), waiting(store)) == (1, ["sent twice"])


def test_the_overview_follows_verdicts_and_their_undoing(store):
    record(store, [entry("a"), entry("b"), entry("c", cause="self_harm"), entry("d")])
    record(store, [entry("e", "allow"), entry("f", "allow")], 1)
    record(store, [entry("reported", "allow")], 0)
    reasons = ["hate", "fine", "support", "spam", "fine", "insult", "hate"]
    for number, reason in [*enumerate(reasons, 1), (4, None)]:
        decide(store, number, reason)
    overview = read_overview(store)
    assert overview.checked == {"hate": 2, "self_harm": 1}
    assert overview.upheld == {"hate": 1, "self_harm": 1}
    assert overview.sample == {"publish": 1, "remove": 1}
    assert [
        sum(getattr(d, n) for d in overview.days.values()) for n in ("comments", "held", "answered")
    ] == [7, 4, 3]
    assert waiting(store) == ["d"]


def test_the_shadow_is_weighted_to_all_comments(store):
    held = record(store, [entry(f"h{n}") for n in range(20)])
    sampled = record(store, [entry(f"s{n}", "allow") for n in range(20)], 1)
    record(store, [entry(f"a{n}", "allow") for n in range(360)], 0)
    # The candidate mends 15 of the 20 wrong holds, and wrongly holds 10 of the 20 sampled.
    decisions = ["allow"] * 15 + ["review"] * 15 + ["allow"] * 10
    numbers = [each.number for each in held + sampled]
    record_shadows(store, "next/1", dict(zip(numbers, decisions, strict=True)))
    assert read_contest(store).is_early
    for number in numbers:
        give_verdict(store, number, "fine", "ana", 0)
    contest = read_contest(store)
    assert (contest.live_agrees, contest.candidate_agrees) == pytest.approx((0.95, 0.5125))
    assert contest.leader == "live"


def test_a_sites_verdict_finds_its_comment_and_respects_privacy_and_moderators(store):
    record(store, [entry("no id"), entry("secret", do_not_store=True), entry("ours", id="c3")])
    decide(store, 3, "fine")
    sent = [("no id", "c1"), ("secret", "c2"), ("ours", "c3"), ("unseen", "c4")]
    kept = [take_site_verdict(store, entry(words, id=name), "hate") for words, name in sent]
    assert kept == [True, False, False, True]
    found = [status_of(store, name) for _, name in sent]
    assert [(each["number"], each["reason"]) for each in found] == [
        (1, "hate"),
        (2, "hate"),
        (3, "fine"),
        (4, "hate"),
    ]
    assert waiting(store) == []
    assert b"secret" not in bytes_on_disk(store)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"DELETED": 1}, "other"),
        ({"APPROVED": 1}, "fine"),
        ({"TOXICITY": 1}, "other"),
        ({"TOXICITY": 1, "IDENTITY_ATTACK": 0.9}, "hate"),
        ({"IDENTITY_ATTACK": 0}, "not_hate"),
        ({"THREAT": 0}, "unstated"),
    ],
)
def test_suggested_scores_say_no_more_than_they_do(values, reason):
    assert reason_for_scores(values) == reason


def test_old_texts_go_and_their_decisions_stay(store):
    record(store, [entry("ancient", id="c"), entry("recent")])
    with store.writing() as connection:
        aged = update(tables.texts).values(time=time.time() - 91 * 86_400)
        connection.execute(aged.where(tables.texts.c.number == 1))
    assert (delete_old_texts(store, 92), delete_old_texts(store, 90)) == (0, 1)
    assert (waiting(store), status_of(store, "c")["decision"]) == (["recent"], "review")
    assert not store.is_sqlite or b"ancient" not in bytes_on_disk(store)


def test_forgetting_leaves_no_byte_while_a_server_has_the_store_open(store, place):
    for n in range(30):
        theirs = entry(f"qzxjv {n} " * (1 + 40 * (n % 4)), id=f"c{n}", author="wkqpz")
        record(store, [theirs, entry(f"reply {n}", author="other", parent=theirs.text)])
    record(
        store,
        [entry("qzxjv allowed", "allow", author="wkqpz"), entry("re", parent="qzxjv allowed")],
        0,
    )
    record(store, [entry("qzxjv edited", id="c0", url="https://site.example/wkqpz")])
    decide(store, 3, "hate")
    assert b"qzxjv" in bytes_on_disk(store)

    with Store(place) as command:
        assert forget(command, author="wkqpz") == (32, 31, 31)
    record(store, [entry("qzxjv edited", id="c0", author="wkqpz")])
    record(store, [entry("a later reply", parent="qzxjv allowed")])
    content = bytes_on_disk(store)
    assert (b"qzxjv" in content, b"wkqpz" in content, b"reply 7" in content) == (False, False, True)
    assert (read_queue(store).held, status_of(store, "c1")["verdict"]) == (32, "remove")


def test_the_outbox_signs_the_latest_verdict_and_retries_it(store):
    webhooks.enable(store)
    record(store, [entry("words", id="c", author="someone")])
    decide(store, 1, "hate")
    decide(store, 1, "fine")
    assert webhooks.reserve(store, time.time()) is None

    now = time.time() + 11
    message = webhooks.reserve(store, now)
    headers = webhooks.signed_headers(message, webhooks.signing_key(SECRET))
    data = Webhook(SECRET).verify(message.body, headers)["data"]
    assert (data["id"], data["verdict"]) == ("c", "publish")
    assert "words" not in message.body
    assert "someone" not in message.body
    # Its sender has died, and another server takes over.
    assert webhooks.reserve(store, now + 1) is None
    message = webhooks.reserve(store, now := now + 61)
    webhooks.settle(store, message, now, is_taken=False)
    assert (webhooks.count_failing(store), webhooks.reserve(store, now + 1)) == (1, None)

    message = webhooks.reserve(store, now + 3)
    decide(store, 1, None)
    webhooks.settle(store, message, now, is_taken=True)
    undone = webhooks.reserve(store, now + 3)
    assert json.loads(undone.body)["data"]["verdict"] is None
    webhooks.settle(store, undone, now, is_taken=True)
    assert webhooks.reserve(store, now + 10**6) is None


def test_signing_in_is_limited_and_a_new_password_ends_sessions(store):
    assert moderators.set_moderator(store, "Ana", PASSWORD)
    session = moderators.sign_in(store, "ana ", PASSWORD)
    assert (session.name, moderators.is_signed_in(store, session)) == ("Ana", True)
    assert not any(moderators.sign_in(store, "Ana", "wrong") for _ in range(5))
    with pytest.raises(moderators.TooManyAttemptsError):
        moderators.sign_in(store, "ANA", PASSWORD)
    with store.reading() as connection:
        assert connection.scalar(select(tables.moderators.c.password_hash)).startswith("$argon2id$")

    assert not moderators.set_moderator(store, "ana", PASSWORD + "!")
    assert not moderators.is_signed_in(store, session)
    session = moderators.sign_in(store, "ana", PASSWORD + "!")
    moderators.remove_moderator(store, "ANA")
    assert not moderators.is_signed_in(store, session)
