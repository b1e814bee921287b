"""Writes a ready model's model card, in Markdown."""

from collections.abc import Iterator

from hatekeras.data.entries import read_entry
from hatekeras.rebuild.figures import Figures
from hatekeras.rebuild.schema import RebuildConfig
from hatekeras.reports.card import LIMITS
from hatekeras.runs.packed import PackedManifest
from hatekeras.sections import Section, as_markdown


def ready_card(config: RebuildConfig, manifest: PackedManifest, figures: Figures) -> str:
    return "\n\n".join(filter(None, _paragraphs(config, manifest, figures))) + "\n"


def _credits(names: list[str]) -> str:
    entries = {name: read_entry(name) for name in names}
    rows = [[name, entry.citation, entry.licence] for name, entry in entries.items()]
    return as_markdown([Section("", ["Dataset", "Credit", "Licence"], rows)])


def _paragraphs(config: RebuildConfig, manifest: PackedManifest, figures: Figures) -> Iterator[str]:
    yield f"# {config.name}"
    yield config.description
    yield f'    hatekeras predict {config.name} "some text"'
    yield f"It gives a hate score, a decision, and these: {', '.join(manifest.task.attributes)}."
    yield "## Figures"
    yield (
        "They are of these very weights, from one seed, on rows that took no part in training or "
        "choosing. A text is held if its decision is not `allow`, and flagged if it is held for "
        "hate. A comment counts as harmless if its dataset marks it as neither toxic nor a "
        "personal attack. Written texts are model-written and model-labelled, apart from those for "
        "training. A tweet counts as African-American English if the model of Blodgett et al. "
        "(2016) gives that dialect half or more of its words."
    )
    yield figures.to_markdown()
    yield "## Decisions"
    for calibration in manifest.calibration.every if manifest.calibration else ():
        yield as_markdown(calibration.own_sections())
    yield "## What it learnt from"
    yield config.provenance
    yield "The labels of these datasets are the work of their authors and annotators."
    yield _credits(config.datasets)
    if measured := [name for name in config.language_datasets if name not in config.datasets]:
        yield "So are those of these datasets, on which it was only calibrated or measured."
        yield _credits(measured)
    yield f"`hatekeras rebuild {config.name}` trains it again, and writes this card."
    yield "## Limits"
    yield "\n".join(f"- {limit}" for limit in (*config.limits, *LIMITS))
