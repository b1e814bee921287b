"""The `hatekeras review` commands, which manage the store of decisions and its moderators."""

import sys
from typing import Annotated, Any

import typer

from hatekeras.cli.flags import ENGINE, POLICY, READING, SECTIONS, AsJson, Flag, show, with_flags
from hatekeras.errors import HatekerasError

app = typer.Typer(no_args_is_help=True, help="Manage the store of decisions and its moderators.")

Place = Annotated[str, typer.Option("--store", metavar="FILE|URL", help="As for serve.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that they sign in with.")]

_OTHER_COPIES = """\
These may still hold the texts, and hatekeras cannot reach them:
- your site, files that you imported, and a --feedback file;
- backups and disk snapshots of the store, and PostgreSQL's write-ahead log, archives and replicas;
- runs that were trained on the store: their mistakes.json and report.html quote texts, and their
  weights have learnt from them. Delete those runs and their exports, and train again."""


@app.command("import")
@with_flags(
    model=Flag(str, "MODEL", "What scores the comments.", "moderator"),
    policy=POLICY,
    **SECTIONS,
    engine=ENGINE,
    **READING,
)
def import_comments(
    source: Annotated[str, typer.Argument(metavar="FILE", help="Comments, as for predict.")],
    store: Place,
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Score a file of comments, and queue them for review."""
    from hatekeras.api import review

    show(review.import_comments(source, store, **flags), as_json)


@app.command()
def add_moderator(name: Name, store: Place) -> None:
    """Add a moderator, or give one a new password. It is asked for, or read from standard input."""
    from hatekeras.review.moderators import set_moderator
    from hatekeras.review.store import Store

    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    with Store(store, create=True) as opened:
        is_new = set_moderator(opened, name, password)
    print(f"{name} can sign in at /review." if is_new else f"{name} has a new password.")


@app.command()
def remove_moderator(name: Name, store: Place) -> None:
    """Remove a moderator. Their verdicts are kept."""
    from hatekeras.review import moderators
    from hatekeras.review.store import Store

    with Store(store) as opened:
        moderators.remove_moderator(opened, name)
    print(f"{name} can no longer sign in.")


@app.command()
def forget(
    store: Place,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="As it was sent.")] = None,
    comment_id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="A comment's.")
    ] = None,
) -> None:
    """Erase a person's texts, or one comment's, for good."""
    from hatekeras.review import erasing
    from hatekeras.review.store import Store

    if bool(author) == bool(comment_id):
        raise HatekerasError("Give either --author NAME or --id ID.")
    with Store(store) as opened:
        erased = erasing.forget(opened, author=author, comment_id=comment_id)
    if not erased.records:
        raise HatekerasError(
            "No record has that author or id. It must be exactly as the site sent it, unless it "
            "has been forgotten already."
        )
    print(
        f"Records found: {erased.records:,}. Texts erased: {erased.texts:,}. Copies erased above "
        f"replies: {erased.quotes:,}. The decisions stay, with no author.\n{_OTHER_COPIES}"
    )
