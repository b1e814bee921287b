"""Joins the APIs into one application, and runs it until it is told to stop."""

import gc
import logging
import os
import re
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NoReturn

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from hatekeras.api.locating import locate
from hatekeras.errors import HatekerasError
from hatekeras.review import webhooks
from hatekeras.review.store import Store
from hatekeras.runtime import EngineName, usable_cores
from hatekeras.server import google_batch
from hatekeras.server.apis import (
    comments,
    openai,
    own,
    perspective,
    perspective_corrections,
    tf_serving,
)
from hatekeras.server.attributes import AttributeMap
from hatekeras.server.connections import Connection, bind, without_accept_errors
from hatekeras.server.errors import ApiError
from hatekeras.server.feedback import Feedback
from hatekeras.server.middleware import Middleware
from hatekeras.server.pages import trying
from hatekeras.server.pages.review import review_pages
from hatekeras.server.policy_file import PolicyFile
from hatekeras.server.queues import Queues
from hatekeras.server.recorder import Recorder
from hatekeras.server.service import Service
from hatekeras.server.shadow import Shadow
from hatekeras.server.sources import BackendSource, LocalSource, servable
from hatekeras.server.upkeep import Webhook, watch_old_texts
from hatekeras.server.versions import LocalVersion
from hatekeras.tasks import Task
from hatekeras.version import __version__

logger = logging.getLogger(__name__)

# Idle connections stay open for longer than a load balancer's usual 60 seconds, so that the server
# never closes one that the load balancer is about to reuse.
_SECONDS_KEPT_ALIVE = 75
_DAYS_KEPT = 90
# A `Watch` is a background job, which runs in its own thread until the event is set.
Watch = Callable[[threading.Event], None]


def create_app(service: Service, api_key: str | None) -> FastAPI:
    # FastAPI's documentation pages are off, because they load scripts from other hosts.
    app = FastAPI(
        title="hatekeras",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unknown},
    )
    for api in (perspective, perspective_corrections, openai, own, comments, tf_serving, trying):
        app.include_router(api.routes(service))
    app.include_router(google_batch.routes(api_key))
    app.mount("/static", StaticFiles(packages=[("hatekeras.server.pages", "static")]))
    if service.recorder:
        pages = review_pages(service, service.recorder.store)
        app.router.routes += [Route(path, pages) for path in ("/review", "/review/{rest:path}")]
    app.add_middleware(Middleware, api_key=api_key)
    return app


async def _invalid(request: Request, error: RequestValidationError) -> NoReturn:
    first = error.errors()[0]
    # For a union type, pydantic adds names such as "str" to the error's path. They are not keys of
    # the request, so they are left out.
    parts = [
        str(part)[:40]
        for part in first["loc"][1:]
        if part not in ("str", "int") and "[" not in str(part)
    ]
    message = f"Invalid '{'.'.join(parts)}': {first['msg']}. /openapi.json describes the request."
    raise ApiError(400, message)


async def _unknown(request: Request, error: HTTPException) -> NoReturn:
    message = f"{error.detail}. /openapi.json lists the routes and their methods."
    raise ApiError(error.status_code, message)


def serve(
    model: str,
    attributes: AttributeMap,
    *,
    host: str,
    port: int,
    max_queue: int,
    timeout: float,
    no_api_key: bool,
    api_key: str | None = None,
    engine: EngineName | None = None,
    backend: str | None = None,
    feedback: Path | None = None,
    policy: Path | None = None,
    store: str | None = None,
    keep_days: float | None = None,
    webhook: str | None = None,
    webhook_secret: str | None = None,
    shadow: str | None = None,
) -> None:
    """Serves a model until SIGTERM or Ctrl-C. The arguments are the command's flags."""
    if api_key is not None and (no_api_key or not re.fullmatch("[!-~]+", api_key)):
        raise HatekerasError(
            "Give either --no-api-key, or a key of ASCII characters with no spaces. "
            "HATEKERAS_API_KEY counts as --api-key."
        )
    if backend and not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", backend):
        raise HatekerasError("--backend takes TF Serving's REST address, such as http://HOST:8501.")
    if backend and engine:
        raise HatekerasError("With --backend, TF Serving does the scoring. Leave out --engine.")
    if not store and (keep_days or webhook or shadow):
        raise HatekerasError("--keep-days, --webhook and --shadow need --store, such as review.db.")
    sender = Webhook(webhook, webhook_secret) if webhook else None
    # Give TensorFlow more inter-op threads than there are cores. Otherwise the ops of one long text
    # could take them all, and short texts would have to wait.
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(usable_cores() + 4))
    # oneDNN is off because it caches a kernel per batch shape, which takes up to 330 MB per thread.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

    folder, policy_file = locate(model), PolicyFile(policy.expanduser()) if policy else None

    def check(task: Task) -> None:
        attributes.check(task)
        if policy_file:
            policy_file.policy.check(task)

    with (
        bind(host, port, may_be_public=bool(api_key) or no_api_key) as bound,
        Store(store, create=True) if store else nullcontext() as opened,
    ):
        # A full garbage collection stops every request while it visits the imported libraries'
        # objects, so they are excluded. The model loads later, so that it can still be freed.
        gc.freeze()
        corrections = Feedback(feedback.expanduser()) if feedback else None
        source = (
            BackendSource(folder, check, backend.rstrip("/").partition("/v1/models")[0])
            if backend
            else LocalSource(folder, check, engine)
        )
        if policy_file:
            # Clean an empty text now, to load the dictionary that the search for a policy's words
            # needs. The first request then does not have to wait for it.
            source.version.word_cleaner("")
        for caveat in source.version.manifest.caveats:
            logger.warning("%s", caveat)
        attributes.announce(source.version.manifest)
        # A local model uses all the cores for one call. A remote TF Serving has its own cores, and
        # needs concurrent calls to keep them busy.
        queues = Queues(max_queue, threads=4 if backend else 1)
        service = Service(source, queues, attributes, corrections, timeout, policy_file)
        watches: list[Watch] = [source.watch]
        if policy_file:
            watches.append(partial(policy_file.watch, source))
        if opened:
            service.recorder = Recorder(opened)
            watches.append(partial(watch_old_texts, opened, keep_days or _DAYS_KEPT))
            if sender:
                webhooks.enable(opened)
                watches.append(partial(sender.watch, opened))
            if shadow:
                service.shadow = Shadow(LocalVersion(servable(locate(shadow), None)), opened)
            logger.info(
                "Decisions are recorded in %s. Moderators sign in at /review.", opened.address
            )
        _run(service, api_key, bound, watches)


def _run(service: Service, api_key: str | None, bound: socket.socket, watches: list[Watch]) -> None:
    """Runs the server until SIGTERM or Ctrl-C, and lets the requests in progress finish."""
    config = uvicorn.Config(
        create_app(service, api_key),
        # The access log is off, because Perspective clients put their API key in the URL.
        access_log=False,
        log_level="error",
        lifespan="off",
        loop="asyncio",
        http=Connection,
        ws="none",
        server_header=False,
        timeout_keep_alive=_SECONDS_KEPT_ALIVE,
        timeout_graceful_shutdown=int(service.timeout) + 1,
    )
    logging.getLogger("asyncio").addFilter(without_accept_errors)
    server, stopped = uvicorn.Server(config), threading.Event()
    # After a graceful shutdown, uvicorn raises the signal again. The default handler would then end
    # the process with a failure status, so it is replaced.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    # Each background job has its own thread, so that loading a model does not delay the others.
    watchers = [threading.Thread(target=each, args=(stopped,), daemon=True) for each in watches]
    for watcher in watchers:
        watcher.start()
    bound.listen(config.backlog)
    host, port = bound.getsockname()[:2]
    print(f"Listening on http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
    server.run([bound])
    stopped.set()
    for watcher in watchers:
        watcher.join()
    logger.info("Stopped.")
