"""Lists a training stage's worst mistakes, to guide the choice of data for the next stage."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from hatekeras.data.catalog import load_dataset
from hatekeras.files.atomic import replacing_file
from hatekeras.rebuild.held_out import EXAMPLES, LIKELY, HeldOut
from hatekeras.rebuild.pools import pool_of
from hatekeras.rebuild.readings import COMMENT_SETS, HATE_SETS, ORDINARY_SETS
from hatekeras.rebuild.schema import Stage
from hatekeras.rebuild.written import TARGETS, text_hash

_WORST_OF_EACH = 25
_SEARCHED_OF_EACH = 1000


def write_mistakes(validation: HeldOut, stage: Stage, path: Path) -> None:
    """Writes JSON lines, with the worst mistakes first for each source, output and kind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing_file(path) as file:
        for mistake in (*_on_validation(validation), *_on_civil_comments(validation, stage)):
            file.write(json.dumps(mistake, ensure_ascii=False) + "\n")


def worst(
    rows: pd.DataFrame, output: str, split: str, *, is_true: bool
) -> Iterator[dict[str, object]]:
    """Yields each source's most confidently wrong rows. `is_true` is the label of all `rows`."""
    wrong = rows[(rows[output] >= LIKELY) != is_true].sort_values(output, ascending=is_true)
    for source, own in wrong.groupby("source"):
        for text, score in own[["text", output]].head(_WORST_OF_EACH).itertuples(index=False):
            yield {
                "split": split,
                "source": source,
                "output": output,
                "mistake": "missed" if is_true else "false alarm",
                "score": round(score, 3),
                "hash": text_hash(text),
                "text": text,
            }


def _outputs(rows: HeldOut) -> list[str]:
    return ["hate", *(name for name in EXAMPLES if name in rows.model.attributes)]


def _on_validation(rows: HeldOut) -> Iterator[dict[str, object]]:
    labelled = rows.labelled([*HATE_SETS, *COMMENT_SETS])
    for is_hateful, side in labelled.groupby("true_hate"):
        yield from worst(side, "hate", rows.split, is_true=is_hateful)
    codes = rows.languages.scripts if rows.languages else ["en"]
    civil, written = rows.civil(*ORDINARY_SETS), pd.concat(map(rows.written_in, codes))
    for output in _outputs(rows):
        yield from worst(civil, output, rows.split, is_true=False)
        targets = written["label"].map({label: each.get(output) for label, each in TARGETS.items()})
        yield from worst(written[targets >= 0.5], output, rows.split, is_true=True)
        yield from worst(written[targets < 0.5], output, rows.split, is_true=False)
        # The writers of cssrs are real people in distress, so their posts are never listed.
        for source in sorted(EXAMPLES.get(output, {}).keys() - {"cssrs"}):
            yield from worst(rows.examples(output, source), output, rows.split, is_true=True)


def _on_civil_comments(rows: HeldOut, stage: Stage) -> Iterator[dict[str, object]]:
    """Yields false alarms on civil training rows that the stage did not use.

    They are not held out, so a later stage may relabel them and train on them.
    """
    for name in ORDINARY_SETS:
        pool = pool_of(load_dataset(name).split("train"), name, stage.order)
        rest = pool.iloc[stage.rows.get(name, 0) :]
        civil = rest.loc[rest["is_civil"].astype(bool), ["text", "source"]].head(_SEARCHED_OF_EACH)
        scored = rows.scored(civil)
        for output in _outputs(rows):
            yield from worst(scored, output, "train", is_true=False)
