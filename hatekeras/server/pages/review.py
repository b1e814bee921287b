"""The moderators' pages: the queue, the history and the overview."""

from functools import partial
from urllib.parse import parse_qsl, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from hatekeras.evaluation.significance import Share
from hatekeras.review import finding, webhooks
from hatekeras.review.finding import PAGE_SIZE
from hatekeras.review.overview import DAYS, read_overview
from hatekeras.review.reasons import REASONS
from hatekeras.review.shadows import MIN_VERDICTS_PER_GROUP, read_contest
from hatekeras.review.store import Store
from hatekeras.review.verdicts import ConflictError, give_verdict
from hatekeras.server.pages.access import Sessions, Visit, guarded, sign_in, sign_out
from hatekeras.server.pages.rendering import redirect, render
from hatekeras.server.pages.trying import explain_cause
from hatekeras.server.pages.wording import OUTCOMES
from hatekeras.server.service import Service

_PATHS = {"queue": "review", "history": "review/history"}


def review_pages(service: Service, store: Store) -> ASGIApp:
    shown = {"": _queue, "/history": _history, "/overview": _overview}
    posted = {"/verdict": _verdict, "/blur": _blur, "/sign-out": sign_out}
    signing_in = guarded(store, sign_in, is_public=True)
    routes = [
        *(Route(f"/review{path}", guarded(store, each)) for path, each in shown.items()),
        *(
            Route(f"/review{path}", guarded(store, each), methods=["POST"])
            for path, each in posted.items()
        ),
        Route("/review/marks", guarded(store, partial(_marks, service)), methods=["POST"]),
        Route("/review/sign-in", signing_in, methods=["GET", "POST"]),
        # Any other path leads to the queue, because a phone that reopens a tab may send a GET to
        # the address of the last form.
        Route("/review/{rest:path}", partial(redirect, path="review")),
    ]
    return Sessions(Router(routes, redirect_slashes=False), store.session_key)


def _queue(visit: Visit) -> Response:
    cause, section = visit.text("cause"), visit.text("section")
    spot_checks, skip = visit.text("show") == "spot-checks", visit.number("skip")
    read = partial(
        finding.read_queue, visit.store, spot_checks=spot_checks, cause=cause, section=section
    )
    found = read(skip=skip)
    if skip and not found.records:
        found, skip = read(), 0
    kept = {name: value for name, value in visit.fields.items() if name != "skip"}
    following = skip + PAGE_SIZE
    return visit.page(
        "queue.html",
        queue=found,
        spot_checks=spot_checks,
        more=urlencode(kept | {"skip": following}) if found.matching > following else None,
        cause=cause,
        section=section,
    )


def _history(visit: Visit) -> Response:
    wanted, skip = visit.text("q"), visit.number("skip")
    found = finding.search(visit.store, wanted, skip)
    more = urlencode({"q": wanted, "skip": skip + PAGE_SIZE}) if found[PAGE_SIZE:] else None
    return visit.page("history.html", wanted=wanted, records=found[:PAGE_SIZE], more=more)


def _overview(visit: Visit) -> Response:
    overview = read_overview(visit.store)
    checked = overview.sample.total()
    return visit.page(
        "overview.html",
        overview=overview,
        days=DAYS,
        misses=Share.of(overview.sample["remove"], checked) if checked else None,
        contest=read_contest(visit.store),
        least=MIN_VERDICTS_PER_GROUP,
        undelivered=webhooks.count_failing(visit.store),
    )


def _verdict(visit: Visit) -> Response:
    """Saves a moderator's verdict on a comment, from a form whose `reason` implies the verdict.

    The undo button posts here too. It sends the previous reason, or `none` if there was no verdict
    before.
    """
    number, seen, given = visit.number("number"), visit.number("seen"), visit.text("reason")
    if given not in (*REASONS, "none"):
        visit.tell("No reason was chosen, so nothing was saved.", is_problem=True)
        return _back(visit, number)
    reason = None if given == "none" else given
    try:
        earlier = give_verdict(visit.store, number, reason, visit.moderator or "", seen)
    except ConflictError as conflict:
        record = conflict.record
        visit.tell(_conflict(visit, conflict), is_problem=True, id=record and record["id"])
        return _back(visit, number)
    if visit.text("undo"):
        visit.tell("Undone.")
        return _back(visit, number)
    undo = {"number": number, "seen": seen + 1, "reason": earlier["reason"] or "none"}
    visit.tell(f"{OUTCOMES[reason]}.", undo=undo)
    return _back(visit, visit.number("then"))


def _conflict(visit: Visit, conflict: ConflictError) -> str:
    record = conflict.record
    if not record or not record["is_latest"]:
        return "Not saved: the comment was edited or sent again meanwhile."
    who = "you" if record["moderator"] == visit.moderator else record["moderator"] or "your site"
    return f"Not saved: {who} got there first. {OUTCOMES[record['reason']]}."


def _blur(visit: Visit) -> Response:
    visit.request.session["blur"] = visit.text("blur") == "on"
    return _back(visit, 0)


def _back(visit: Visit, number: int) -> Response:
    """Redirects to the page and filters that the form was on, scrolled to the record `number`."""
    path = _PATHS.get(visit.text("page"), "review")
    query = urlencode(parse_qsl(visit.text("query")))
    if query:
        path += f"?{query}"
    if number:
        path += f"#c{number}"
    return redirect(visit.request, path)


async def _marks(service: Service, visit: Visit) -> Response:
    """Renders a comment with the words that caused its decision highlighted.

    The page fetches this after it has loaded, because finding those words is slow: the model must
    score the text once without each word.
    """
    record = await run_in_threadpool(finding.numbered, visit.store, visit.number("number"))
    if not record or record["text"] is None:
        return Response(status_code=404)
    found = await explain_cause(service, service.source.version, record["text"], record["cause"])
    marks = [(word.start, word.end) for word in found.words] if found else []
    await run_in_threadpool(finding.keep_marks, visit.store, record["number"], marks)
    return render(visit.request, "marked.html", record={**record, "marks": marks})
