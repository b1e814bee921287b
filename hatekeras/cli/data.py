"""The commands that list and inspect datasets and recipes."""

import json
from typing import Annotated, Any

import typer

from hatekeras.api.arguments import data_options
from hatekeras.cli.flags import LABELLED, PROTOCOL, AsJson, Flag, Format, datasets, with_flags
from hatekeras.errors import HatekerasError
from hatekeras.recipes.loading import load_recipe, recipe_names
from hatekeras.runs.ready import ready_models
from hatekeras.sections import FORMATS, text_table

app = typer.Typer(help="List, download and inspect datasets.", no_args_is_help=True)


@app.command("list")
def list_datasets(as_json: AsJson = False) -> None:
    """List the named datasets, and how to get each."""
    from hatekeras.data.entries import availability, dataset_names, read_entry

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
    rows = [[entry[key] for key in header] for entry in listed]
    print(text_table(header, rows, numeric=False), end="")


@app.command()
def fetch(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="From 'hatekeras data list'.")],
) -> None:
    """Download named datasets into the cache, and check them."""
    from hatekeras.data.catalog import load_dataset
    from hatekeras.data.entries import availability, read_entry
    from hatekeras.files.downloads import find_local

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
@with_flags(
    data=datasets("The same, as train takes it."),
    compare=Flag(tuple[str, str], "SPLIT SPLIT", "The splits to compare.  [default: train test]"),
    term=Flag(list[str], "WORD[,WORD]", "Also compare this term. May be repeated."),
    protocol=PROTOCOL,
    **LABELLED,
)
def inspect(
    sources: Annotated[list[str] | None, typer.Argument(metavar="NAME|FILE")] = None,
    as_json: AsJson = False,
    form: Format = "table",
    **flags: Any,
) -> None:
    """Show class shares, duplicates and words that give a label away."""
    from hatekeras.data import inspection
    from hatekeras.data.loading import load_data
    from hatekeras.reports.inspection import inspection_sections

    data, compared, terms = (flags.pop(name, ()) for name in ("data", "compare", "term"))
    protocol = flags.pop("protocol", "standard")
    corpus = load_data([*(sources or ()), *data], data_options(flags), protocol)
    findings = inspection.inspect(corpus, compared, terms)
    print(
        json.dumps(findings.model_dump(mode="json"), indent=2)
        if as_json
        else FORMATS[form](inspection_sections(findings))
    )


def models(as_json: AsJson = False) -> None:
    """List the ready models and the recipes.

    With --json, it gives all the settings of each recipe.
    """
    from hatekeras.rebuild.schema import read_rebuild_config

    recipes = [load_recipe(name) for name in recipe_names()]
    if as_json:
        print(json.dumps([recipe.model_dump(mode="json") for recipe in recipes], indent=2))
        return
    ready = [(name, read_rebuild_config(name).description) for name in ready_models()]
    print(text_table(["ready model", "description"], ready, numeric=False))
    rows = [(recipe.name, recipe.description) for recipe in recipes]
    print(text_table(["recipe to train", "description"], rows, numeric=False), end="")
