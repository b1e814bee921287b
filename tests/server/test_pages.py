"""Does each of a moderator's jobs in a real browser."""

import re
import time

import pytest
import requests
from playwright.sync_api import expect
from sqlalchemy import delete
from support.browser import browser_page
from support.servers import serving
from support.stores import PASSWORD, TINY_MODEL, decide, entry

import hatekeras
from hatekeras.review import tables
from hatekeras.review.finding import status_of
from hatekeras.review.moderators import remove_moderator, set_moderator
from hatekeras.review.recording import record
from hatekeras.review.shadows import record_shadows
from hatekeras.review.store import Store

KEY = "the-key"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
MARKUP = "😀 <img src=x onerror=alert(1)> you are all stupid idiots"
CALM = "have a nice day"


@pytest.fixture(scope="module")
def model():
    return hatekeras.load(TINY_MODEL)


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("pages")
    calm, rude = (each.attributes["insult"] for each in model.predict([CALM, MARKUP]))
    assert calm < rude
    threshold = (calm + rude) / 2
    policy = f"thresholds: {{hate: off, insult: {{review: {threshold}}}}}"
    (folder / "policy.yaml").write_text(policy)
    flags = ("--store=review.db", "--policy=policy.yaml", "--api-key", KEY)
    with serving(TINY_MODEL, *flags, cwd=folder) as running, Store(folder / "review.db") as store:
        set_moderator(store, "Ana", PASSWORD)
        running.store, running.threshold = store, threshold
        yield running


@pytest.fixture
def store(server):
    with server.store.writing() as connection:
        for table in set(tables.metadata.sorted_tables) - {tables.moderators, tables.settings}:
            connection.execute(delete(table))
    return server.store


def sign_in(page, server, password=PASSWORD):
    page.goto(f"{server.url}/review")
    page.get_by_label("Your name").fill("ana")
    page.get_by_label("Password").fill(password)
    page.get_by_label("Password").press("Enter")


@pytest.fixture(scope="module")
def phone(server):
    with browser_page(**PHONE) as page:
        sign_in(page, server, "not the password")
        expect(page.get_by_role("alert")).to_have_text("That name or password is wrong.")
        sign_in(page, server)
        expect(page.get_by_text("Signed in as Ana")).to_be_visible()
        yield page


@pytest.fixture
def page(phone, server):
    phone.goto("about:blank")
    yield phone
    phone.unroute_all(behavior="ignoreErrors")
    assert phone.problems == []
    assert all(url.startswith(server.url) for url in phone.requested)
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def tap(holder, name):
    holder.get_by_role("button", name=name, exact=True).first.tap()


def test_the_queue_shows_why_and_takes_one_tap_that_can_be_undone(page, server, store, model):
    held = entry(
        MARKUP, id="c1", author="<b>bo</b>", parent="x" * 300, url="https://site.example/1"
    )
    record(store, [held, entry("watch out", cause="threat", id="c2")])
    page.goto(f"{server.url}/review")
    expect(page.locator("article h2")).to_have_text(["May be a threat", "May be hate speech"])
    card = page.locator("#c1")
    expect(card.locator("blockquote")).to_contain_text("In reply to")
    expect(card.get_by_role("link")).to_have_text(["<b>bo</b>", "Open on site"])
    words = sorted(
        model.predict([MARKUP], explain=True)[0].explanation.words, key=lambda w: w.start
    )
    assert words
    expect(card.locator("mark")).to_have_text([word.text for word in words])
    assert card.locator(".text").text_content() == MARKUP
    boxes = [each.bounding_box() for each in page.get_by_role("button").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44

    tap(card, "Remove: Spam")
    expect(page.get_by_role("status")).to_contain_text("Removed as spam.")
    assert (status_of(store, "c1")["reason"], status_of(store, "c1")["moderator"]) == (
        "spam",
        "Ana",
    )
    tap(page, "Undo")
    expect(page.get_by_role("heading", level=1)).to_have_text("2 waiting")
    assert status_of(store, "c1")["verdict"] is None


def test_a_double_tap_does_not_decide_the_next_comment(page, server, store):
    record(store, [entry("some words", cause="word", id=f"c{n}") for n in (1, 2)])
    page.goto(f"{server.url}/review")
    tap(page, "Publish")
    expect(page.get_by_role("heading", level=1)).to_have_text("1 waiting")
    button = page.get_by_role("button", name="Publish", exact=True)
    # The page is held at the moment at which a second tap would come.
    paused = "* { animation-play-state: paused !important }"
    page.evaluate("rule => document.styleSheets[0].insertRule(rule)", paused)
    button.evaluate("b => { b.style.animation = 'none'; b.offsetTop; b.style.animation = '' }")
    button.tap(force=True)
    page.reload()
    assert [status_of(store, f"c{n}")["verdict"] for n in (1, 2)] == ["publish", None]


def test_the_keyboard_alone_clears_the_queue(page, server, store):
    record(store, [entry(f"text {n}", cause="word", id=f"c{n}") for n in (1, 2, 3)])
    page.goto(f"{server.url}/review")
    for key, focused, left in [
        ("j", 2, 3),
        ("3", 3, 2),
        ("u", 2, 3),
        ("k", 1, 3),
        ("p", 2, 2),
        ("1", 3, 1),
    ]:
        page.keyboard.press(key)
        expect(page.get_by_role("heading", level=1)).to_have_text(f"{left} waiting")
        expect(page.locator(f"#c{focused}")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("All done.")).to_be_visible()
    assert [status_of(store, f"c{n}")["reason"] for n in (1, 2, 3)] == ["fine", "hate", "fine"]


def test_filters_last_past_a_verdict(page, server, store):
    kinds = [
        ("word", "kids & co"),
        ("word", "kids & co"),
        ("word", "news"),
        ("insult", "kids & co"),
    ]
    record(store, [entry(f"text {n}", cause=c, section=s) for n, (c, s) in enumerate(kinds)])
    page.goto(f"{server.url}/review")
    page.get_by_text("Show only some").tap()
    page.get_by_label("Held for").select_option("word")
    page.get_by_label("Section").select_option("kids & co")
    tap(page, "Show")
    expect(page.locator(".text")).to_have_text(["text 0", "text 1"])
    tap(page, "Publish")
    expect(page.locator(".text")).to_have_text(["text 1"])


def test_a_moderator_who_comes_second_is_told_and_overwrites_nothing(page, server, store):
    record(store, [entry("contested", id="c1")])
    page.goto(f"{server.url}/review")
    decide(store, 1, "hate", "Bo")
    tap(page, "Publish")
    expect(page.get_by_role("alert")).to_contain_text("Bo got there first. Removed as hate speech.")
    assert status_of(store, "c1")["reason"] == "hate"


def test_texts_can_be_blurred_until_opened(page, server, store):
    record(store, [entry("hard to read", cause="word")])
    page.goto(f"{server.url}/review")
    tap(page, "Blur texts")
    expect(page.locator(".blurred")).to_have_css("filter", re.compile("blur"))
    assert "hard to read" not in page.locator("main").aria_snapshot()
    page.get_by_text("Show the text").tap()
    expect(page.locator(".text")).to_be_visible()
    tap(page, "Stop blurring")
    expect(page.locator(".blurred")).to_have_count(0)


def test_self_harm_is_shown_as_a_person_who_may_need_help(page, server, store):
    record(store, [entry("I cannot go on", cause="self_harm", id="c1")])
    page.goto(f"{server.url}/review")
    expect(page.locator("article h2")).to_have_text("This person may need help")
    assert "Remove" not in page.locator("article").aria_snapshot()
    tap(page, "Needs support: publish it")
    expect(page.get_by_role("status")).to_contain_text("needing support")
    assert status_of(store, "c1")["verdict"] == "publish"


def test_an_appeal_is_found_and_overruled(page, server, store):
    record(store, [entry("a harmless joke", id="c1", author="bo"), entry("another")])
    decide(store, 1, "insult", "Cy")
    page.goto(f"{server.url}/review/history")
    for wanted in ("c1", "bo", "JOKE harmless"):
        page.get_by_role("searchbox").fill(wanted)
        with page.expect_navigation():
            tap(page, "Find")
        expect(page.locator(".text")).to_have_text(["a harmless joke"])
    page.get_by_text("Change the verdict").tap()
    tap(page, "Publish")
    log = ["Held by the filter", "Removed as an insult by Cy", "Published by Ana"]
    expect(page.locator(".log li")).to_contain_text(log)
    tap(page, "Undo")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert status_of(store, "c1")["reason"] == "insult"


def test_the_overview_counts_spot_checks_agreement_and_the_shadow(page, server, store):
    record(store, [entry(f"held {n}") for n in range(20)])
    record(store, [entry(f"sampled {n}", "allow") for n in range(20)], 1)
    for number in range(1, 40):
        decide(store, number, "hate" if number <= 5 else "fine")
    record_shadows(store, "next/1", {n: "review" if n <= 5 else "allow" for n in range(1, 41)})
    page.goto(f"{server.url}/review")
    page.get_by_role("link", name="Do some spot checks (1)").tap()
    tap(page, "Remove: Threat")
    expect(page.get_by_text("All done.")).to_be_visible()
    page.get_by_role("link", name="Overview").tap()
    expect(page.locator("#misses")).to_contain_text(
        re.compile(r"0.9% to 24%.*1 of 20 spot checks \(5.0%\)", re.S)
    )
    expect(page.locator("#agreement tbody tr > *")).to_have_text(["Hate speech", "20", "25%"])
    expect(page.locator("#contest")).to_contain_text("The new filter agrees with you more.")
    expect(page.locator("#days td")).to_have_text(["40", "20", "under a minute"])


def test_only_a_signed_in_moderators_own_form_counts(server, store):
    record(store, [entry("stored words", id="c1")])
    set_moderator(store, "Bo", PASSWORD)
    for path in ("/review", "/review/history?q=c1", "/review/overview", "/v1/comments/c1"):
        answer = server.get(path, headers={"Authorization": f"Bearer {KEY}"})
        assert "stored words" not in answer.text
        assert answer.url.endswith("/review/sign-in") == path.startswith("/review")

    browser, verdict = requests.Session(), {"number": 1, "seen": 0, "reason": "fine"}

    def post(path, **fields):
        return browser.post(f"{server.url}/review/{path}", fields)

    def token():
        return re.search('name="token" value="(.*)"', browser.get(f"{server.url}/review").text)[1]

    assert post("sign-in", name="Bo", password=PASSWORD).status_code == 403
    assert "stored words" in post("sign-in", name="Bo", password=PASSWORD, token=token()).text
    assert post("verdict", **verdict, token="another site's guess").status_code == 403
    assert browser.get(f"{server.url}/review/verdict", params=verdict | {"token": token()}).ok
    assert browser.get(f"{server.url}/review?skip={'9' * 99}&cause=%00&section=%ff").ok
    valid = token()
    remove_moderator(store, "Bo")
    assert "nothing was saved" in post("verdict", **verdict, token=valid).text
    assert status_of(store, "c1")["verdict"] is None
    proxied = server.get("/review/sign-in", headers={"X-Forwarded-Proto": "https"})
    assert "secure" in proxied.headers["set-cookie"]


def try_text(page, text):
    page.get_by_label("Text").fill(text)
    tap(page, "Score")


def test_trying_a_text_names_what_decided_and_leaves_no_record(page, server, store, model):
    page.goto(server.url)
    try_text(page, MARKUP)
    expect(page.get_by_role("alert")).to_contain_text("needs its API key")
    for key, words in [("wrong", "That API key is wrong"), (KEY, "A person should read it first.")]:
        page.get_by_label("API key").fill(key)
        tap(page, "Score")
        expect(page.get_by_text(words)).to_be_visible()
    (expected,) = model.predict([MARKUP])
    score, threshold = expected.attributes["insult"], server.threshold
    reason = f"Its score for insults is {score:.0%}, and a text is held from {threshold:.0%}."
    expect(page.locator("#reason")).to_have_text(reason)
    expect(page.locator("#scores td:last-child")).to_contain_text(["never", "held from", "never"])
    assert page.text_content("#marked") == MARKUP
    assert page.locator("mark").count() > page.locator("img").count() == 0

    page.get_by_label("Text").fill(CALM)
    expect(page.locator("#result")).to_be_hidden()
    tap(page, "Score")
    expect(page.get_by_text("It can be published.")).to_be_visible()
    expect(page.locator("mark")).to_have_count(0)
    assert record(store, [entry("the first record")])[0].number == 1


def test_trying_a_text_explains_a_stopped_proxied_or_hung_server(page, server):
    page.goto(server.url)
    faults = [
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), "status 502"),
    ]
    for answer, words in faults:
        page.route("**/try", answer)
        try_text(page, CALM)
        expect(page.get_by_role("alert")).to_contain_text(words)
    page.route("**/try", lambda route: None)
    page.clock.install(time=time.time())
    try_text(page, CALM)
    expect(page.get_by_role("status")).to_have_text("Scoring…")
    page.clock.fast_forward(21_000)
    expect(page.get_by_role("alert")).to_contain_text("did not answer in 20 seconds")
