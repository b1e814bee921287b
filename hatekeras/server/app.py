"""Joins the APIs into one application, and runs it until it is told to stop."""

import logging
import signal
import socket
import threading

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from hatekeras.server.apis import openai, own, perspective, tf_serving
from hatekeras.server.connections import Connection, without_accept_errors
from hatekeras.server.gate import Gate
from hatekeras.server.refusals import Refusal
from hatekeras.server.service import Service
from hatekeras.version import __version__

logger = logging.getLogger(__name__)

# Longer than a load balancer's minute, so that we never close a connection as it is reused.
_SECONDS_KEPT_ALIVE = 75


def create_app(service: Service, api_key: str | None) -> FastAPI:
    # The documentation pages would fetch their scripts from other hosts.
    app = FastAPI(
        title="hatekeras",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unknown},
    )
    for api in (perspective, openai, own, tf_serving):
        app.include_router(api.routes(service))
    app.add_middleware(Gate, api_key=api_key)
    return app


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    # pydantic adds the name of a union's member to the path.
    parts = [str(part)[:40] for part in first["loc"][1:] if part != "str" and "[" not in str(part)]
    message = f"Invalid '{'.'.join(parts)}': {first['msg']}. /openapi.json describes the request."
    return Refusal(400, message).response(request.scope["path"])


async def _unknown(request: Request, error: HTTPException) -> JSONResponse:
    message = f"{error.detail}. /openapi.json lists the routes and their methods."
    return Refusal(error.status_code, message).response(request.scope["path"])


def run(service: Service, api_key: str | None, bound: socket.socket) -> None:
    """Returns after SIGTERM or Ctrl-C, once the requests under way are answered."""
    config = uvicorn.Config(
        create_app(service, api_key),
        # An access log would hold the keys that Perspective clients put in the URL.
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
    # uvicorn raises the signal again when it has drained, which would look like a failure.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    watcher = threading.Thread(target=service.source.watch, args=(stopped,), daemon=True)
    watcher.start()
    bound.listen(config.backlog)
    host, port = bound.getsockname()[:2]
    print(f"Listening on http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
    server.run([bound])
    stopped.set()
    watcher.join()
    logger.info("Stopped.")
