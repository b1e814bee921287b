"""Builds the command line, which reports a user's mistake in one message with exit status 2."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from hatekeras.argument_names import keeping_flags
from hatekeras.cli import data, policy, pretrain, review
from hatekeras.cli.scoring import audit, calibrate, compare, evaluate, predict, serve
from hatekeras.cli.training import (
    distill,
    ensemble,
    export,
    import_model,
    rebuild,
    reproduce,
    train,
    tune,
)
from hatekeras.errors import HatekerasError, needing_full_install
from hatekeras.reports.progress import logging_to_stderr
from hatekeras.version import __version__

logger = logging.getLogger(__name__)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (train, predict, evaluate, calibrate, audit, distill, ensemble, compare, export):
    app.command()(command)
app.command("import")(import_model)
for command in (serve, data.models, tune, reproduce, rebuild):
    app.command()(command)
app.add_typer(policy.app, name="policy")
app.add_typer(review.app, name="review")
app.add_typer(data.app, name="data")
app.add_typer(pretrain.app, name="pretrain")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"hatekeras {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Train, test and serve hate-speech classifiers."""


@logging_to_stderr()
def main(arguments: Sequence[str] | None = None) -> None:
    # The text ops need TensorFlow, whichever backend the user's keras.json names.
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The CSV writer ends lines with CRLF itself, and Windows would otherwise add a second CR.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        with keeping_flags(), needing_full_install():
            # On Windows, Typer would otherwise expand $, % and * in the arguments, and so change a
            # text that is to be scored.
            app(args=arguments, prog_name="hatekeras", windows_expand_args=False)
    except HatekerasError as error:
        logger.error("%s", error)
        sys.exit(2)
    except OSError as error:
        # Any use of a path, even `exists()`, raises OSError if the path is too long or permission
        # is denied. That is the user's mistake, so it gets a message and no traceback.
        if error.filename is None:
            raise
        logger.error("Cannot use %s: %s. Check the path.", error.filename, error.strerror)
        sys.exit(2)
