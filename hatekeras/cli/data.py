"""`hatekeras data list|fetch|inspect`"""

import json
from typing import Annotated

import typer

from hatekeras.cli.arguments import AsJson, ProtocolFlag
from hatekeras.cli.data_flags import with_flags
from hatekeras.data.options import DataOptions
from hatekeras.errors import HatekerasError

app = typer.Typer(help="List, download and inspect datasets.", no_args_is_help=True)


@app.command("list")
def list_datasets(as_json: AsJson = False) -> None:
    """List the named datasets, and whether each is present, a download, or on request."""
    from hatekeras.data.entries import availability, dataset_names, read_entry
    from hatekeras.reports.tables import print_table

    shown = {"description", "source", "citation", "licence", "task"}
    listed = [
        {"name": name, "status": availability(entry := read_entry(name))}
        | entry.model_dump(mode="json", include=shown)
        for name in dataset_names()
    ]
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    header = ["name", "status", "licence", "description"]
    print_table(header, ([entry[key] for key in header] for entry in listed), figures=False)


@app.command()
def fetch(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="From 'hatekeras data list'.")],
) -> None:
    """Download named datasets into the cache, and check them."""
    from hatekeras.data.catalog import load_dataset
    from hatekeras.data.entries import availability, read_entry
    from hatekeras.downloads import find_local

    entries = {name: read_entry(name) for name in names}
    for name, entry in entries.items():
        corpus = load_dataset(name)
        if availability(entry) != "present":
            raise HatekerasError(f"Only a part of '{name}' could be downloaded. Try again later.")
        print(f"{name}: {len(corpus):,} rows. Licence: {corpus.licence}. Cite: {corpus.citation}")
        for forms in entry.splits.values():
            for form in [form for form in forms if form.is_local][:1]:
                print(f"  {find_local(form.path)}")


@app.command()
@with_flags
def inspect(
    options: DataOptions,
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="NAME|FILE", help="One or more datasets.")
    ] = None,
    data: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="The same, as train takes it.")
    ] = None,
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ROLE ROLE", help="The splits to compare.  [default: train test]"),
    ] = None,
    term: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD[,WORD]", help="Also compare this term. May be repeated."),
    ] = None,
    protocol: ProtocolFlag = None,
    as_json: AsJson = False,
) -> None:
    """Show class shares, lengths, duplicates, overlap, and the terms that give labels away."""
    from hatekeras.data import inspection
    from hatekeras.data.selection import load_data
    from hatekeras.reports.inspection import print_inspection

    if not (named := [*(sources or []), *(data or [])]):
        raise HatekerasError("Name the data to inspect: a file, or one of 'hatekeras data list'.")
    corpus = load_data(named, options, protocol or "standard")
    findings = inspection.inspect(corpus, compare or (), term or ())
    if as_json:
        print(json.dumps(findings, indent=2))
    else:
        print_inspection(findings)
