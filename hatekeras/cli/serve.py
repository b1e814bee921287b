"""`hatekeras serve`"""

import logging
import os
import re
from pathlib import Path
from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import Model
from hatekeras.errors import HatekerasError, require_extra

logger = logging.getLogger(__name__)

# TF Serving has other machines' cores, which one call at a time would leave idle.
_CALLS_TO_BACKEND = 4


def serve(
    model: Model,
    host: Annotated[str, Option(metavar="H", help="Any but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 takes a free one.")] = 8501,
    backend: Annotated[
        str | None, Option(metavar="URL", help="TF Serving's REST address.  [default: score here]")
    ] = None,
    api_key: Annotated[
        str | None,
        Option(metavar="KEY", envvar="HATEKERAS_API_KEY", help="What clients must send."),
    ] = None,
    no_api_key: Annotated[
        bool, Option("--no-api-key", help="Serve other machines without a key.")
    ] = False,
    maps: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="ATTRIBUTE[=CLASS,...]",
            help="Answer another attribute with the hate score, or with the sum of some classes. "
            "May be repeated.",
        ),
    ] = None,
    language: Annotated[
        list[str] | None,
        Option(metavar="CODE", help="For Perspective. May be repeated.  [default: the model's]"),
    ] = None,
    pass_unreadable: Annotated[
        bool, Option("--pass-unreadable", help="Treat text in an unlearnt script as any other.")
    ] = False,
    fill_unscored: Annotated[
        bool, Option("--fill-unscored", help="Give OpenAI clients a 0 for what is not scored.")
    ] = False,
    feedback: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Keep moderators' corrections here.")
    ] = None,
    max_queue: Annotated[
        int, Option(metavar="N", min=1, help="Short requests that may wait before 429.")
    ] = 256,
    timeout: Annotated[
        float, Option(metavar="SECONDS", min=0.01, max=3600, help="For scoring, before 504.")
    ] = 60,
) -> None:
    """Serve a model through the APIs of TF Serving, Perspective and OpenAI, and on a page."""
    for module in ("fastapi", "uvicorn", "prometheus_client"):
        require_extra(module, "serve")
    if api_key is not None and (no_api_key or not re.fullmatch("[!-~]+", api_key)):
        raise HatekerasError(
            "Give either --no-api-key, or a key of ASCII characters with no spaces. "
            "HATEKERAS_API_KEY counts as --api-key."
        )
    if backend and not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", backend):
        raise HatekerasError("--backend takes TF Serving's REST address, such as http://HOST:8501.")
    # A long text's ops would otherwise take every thread, and short ones would wait for it.
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str((os.cpu_count() or 1) + 4))
    # oneDNN keeps a kernel for each shape of batch that it meets, up to 330 MB for each thread.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

    from hatekeras.server.app import run
    from hatekeras.server.binding import bind
    from hatekeras.server.coverage import Coverage
    from hatekeras.server.feedback import Feedback
    from hatekeras.server.queues import Queues
    from hatekeras.server.service import Service
    from hatekeras.server.sources import LocalSource, RemoteSource

    coverage = Coverage(maps or [], language or [], pass_unreadable, fill_unscored)
    model = model.expanduser()
    with bind(host, port, may_be_public=bool(api_key) or no_api_key) as bound:
        corrections = Feedback(feedback.expanduser()) if feedback else None
        source = (
            RemoteSource(model, coverage.check, backend.rstrip("/").partition("/v1/models")[0])
            if backend
            else LocalSource(model, coverage.check)
        )
        for caveat in source.engine.manifest.caveats:
            logger.warning("%s", caveat)
        coverage.announce(source.engine.manifest)
        queues = Queues(max_queue, _CALLS_TO_BACKEND if backend else 1)
        run(Service(source, queues, coverage, corrections, timeout), api_key, bound)
