"""The `hatekeras policy` commands, which print and try a site's moderation rules."""

from pathlib import Path
from typing import Any

import typer

from hatekeras.cli.flags import (
    ENGINE,
    READING,
    REQUIRED,
    SECTIONS,
    AsJson,
    Flag,
    Format,
    Model,
    show,
    with_flags,
)

app = typer.Typer(no_args_is_help=True, help="Write and try a site's own rules.")


@app.command("show")
def show_rules(model: Model) -> None:
    """Print a model's own rules, as a policy to start from."""
    from hatekeras.api.policy import show_policy

    print(show_policy(model), end="")


@app.command("try")
@with_flags(
    policy=Flag(Path, "FILE", "The rules to try.", REQUIRED),
    input=Flag(list[str], "FILE|FOLDER|-", "Comments, as for predict. May be repeated.", REQUIRED),
    against=Flag(Path, "FILE", "Another policy.  [default: the model's own rules]"),
    **SECTIONS,
    engine=ENGINE,
    **READING,
)
def try_rules(model: Model, as_json: AsJson = False, form: Format = "table", **flags: Any) -> None:
    """Forecast what a policy would review or block. It needs no labels."""
    from hatekeras.api.policy import try_policy

    show(try_policy(model, **flags), as_json, form)
