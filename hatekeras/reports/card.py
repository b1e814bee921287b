"""Writes the Markdown model card of a run that `export --packed` has packed for sharing."""

from collections.abc import Iterator

from hatekeras.files.escaping import markdown_text
from hatekeras.runs.packed import PackedManifest
from hatekeras.sections import as_markdown

LIMITS = (
    "It knows the language, the period and the idea of hate of its data. Measure it on your own "
    "texts before it moderates them.",
    "It reads one text, with no thread, picture or author. A score is no judgement of a person.",
    "Where hate is rarer than in its data, more of what it flags is harmless.",
)


def model_card(manifest: PackedManifest) -> str:
    return "\n\n".join(_paragraphs(manifest)) + "\n"


def _paragraphs(manifest: PackedManifest) -> Iterator[str]:
    task, data, base = manifest.task, manifest.data, manifest.base
    yield f"# {markdown_text(manifest.name)}"
    yield "A hate-speech classifier, packed by hatekeras. With this folder as MODEL:"
    yield '    hatekeras predict MODEL "some text"\n    hatekeras train --from MODEL --data my.csv'
    facts = {
        "Classes": f"{', '.join(task.classes)}. Hateful: {', '.join(task.hateful)}",
        "Attributes": ", ".join(task.attributes),
        "Encoder": manifest.recipe and manifest.recipe.encoder.source,
        "Weights": f"An adapter on {base.source} at {base.revision}" if base else "8 bits",
        "Started from": manifest.started_from
        and f"{manifest.started_from}, whose data, licences and limits apply too",
        "Teacher": manifest.teacher and f"It learnt from the scores of {manifest.teacher.name}",
        "Data": f"{data.name}, {data.rows['train']:,} training rows" if data.rows else data.name,
        "Credit": data.citation,
        "Licences": f"{data.licence or 'Not stated'}. A pretrained encoder has its own",
        "Languages": ", ".join(manifest.languages),
    }
    yield "\n".join(
        f"- **{name}:** {markdown_text(value)}" for name, value in facts.items() if value
    )
    if test := manifest.metrics.get("test"):
        yield "## Metrics\n\nThese were measured before packing, which rounds the weights."
        yield as_markdown(test.summary())
    if manifest.calibration:
        yield "## Decisions"
        yield as_markdown(manifest.calibration.sections(in_full=True))
    yield "## Limits"
    yield "\n".join(f"- {markdown_text(limit)}" for limit in (*manifest.caveats, *LIMITS))
