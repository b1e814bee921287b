"""Gives a ready model its early exits, from training texts alone."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hatekeras.api.locating import open_run
from hatekeras.data.catalog import load_dataset
from hatekeras.data.obfuscation import OBFUSCATIONS, respell, typo
from hatekeras.data.sentences import with_full_stop
from hatekeras.rebuild.distress import passage
from hatekeras.rebuild.leaks import HeldOutTexts
from hatekeras.rebuild.pools import excerpts, unmasked
from hatekeras.rebuild.readings import ORDINARY_SETS
from hatekeras.rebuild.schema import RebuildConfig, dataset_of
from hatekeras.rebuild.written import filled, quotable, read_written
from hatekeras.runs.exits import Exits
from hatekeras.runs.manifests import LanguageShifts
from hatekeras.runs.packed import add_exits
from hatekeras.runtime import start_tensorflow
from hatekeras.tasks import Task

# These are the numbers of ordinary comments, of the other datasets' rows, and of written texts.
_ORDINARY, _OTHERS, _WRITTEN = 6000, 8000, 4000
# These shares of the texts that are not ordinary are disguised, and hidden in an ordinary comment.
_DISGUISED, _PADDED = 0.1, 0.15
# A threat or a cry for help among friendly sentences is the costliest text to lose, so the limits
# of these logits are lowered further. Ordinary comments score so low on them that few are slowed.
_EXTRA_MARGINS = {"threat": 1.0, "self_harm": 1.0}


def give_exits(config: RebuildConfig, folder: Path, shifts: LanguageShifts | None = None) -> None:
    """Fits early exits to the packed run in `folder`, for its thresholds, and stores them there.

    Args:
        shifts: The language shifts that the model will get, if its manifest lacks them as yet.
    """
    start_tensorflow()
    from hatekeras.training.exits import fit_exits, floors_of

    run = open_run(folder)
    floors = floors_of(run.manifest)
    lowered = _before_shifts(floors, shifts or run.manifest.language_shifts)
    if exits := fit_exits(run, exit_texts(config), lowered, config.exits_lose_one_in):
        add_exits(folder, _with_extra_margins(exits, run.manifest.task), floors)


def _with_extra_margins(exits: Exits, task: Task) -> Exits:
    margins = np.zeros(len(task.classes) + len(task.attributes), np.float32)
    margins[len(task.classes) :] = [_EXTRA_MARGINS.get(name, 0) for name in task.attributes]
    return {depth: probe._replace(limits=probe.limits - margins) for depth, probe in exits.items()}


def _before_shifts(floors: dict[str, float], shifts: LanguageShifts) -> dict[str, float]:
    """Returns the network's lowest scores that some language's shift can raise to the floors."""
    return {
        name: expit(logit(floor) - max([0, *(own.get(name, 0) for own in shifts.values())]))
        for name, floor in floors.items()
    }


def exit_texts(config: RebuildConfig) -> list[str]:
    """Returns the texts to fit exits on: ordinary comments, and all kinds that must not be lost."""
    rng, held_out = Random(0), HeldOutTexts.of(config)

    def sample(rows: pd.DataFrame, count: int) -> pd.DataFrame:
        return held_out.without_copies(rows.sample(min(count, len(rows)), random_state=0))

    def of_dataset(name: str, count: int) -> pd.DataFrame:
        rows = load_dataset(name).split("train")
        table = pd.DataFrame({"text": rows.texts, "source": name, "is_hateful": rows.is_hateful})
        table = sample(table, count)
        texts = map(passage if name == "cssrs" else unmasked, table["text"])
        return table.assign(text=[rng.choice([*excerpts(text)] or [""]) for text in texts])

    ordinary = pd.concat(of_dataset(n, _ORDINARY // len(ORDINARY_SETS)) for n in ORDINARY_SETS)
    others = pd.concat(of_dataset(name, count) for name, count in _counts(config).items())
    quotes = quotable(others, others["is_hateful"])
    written = pd.concat(read_written("train", code) for code in ("en", *config.languages))
    written = filled(sample(written, _WRITTEN), quotes, "exits")
    comments = ordinary["text"].tolist()
    return [*comments, *_varied([*others["text"], *written["text"]], comments, rng)]


def _counts(config: RebuildConfig) -> dict[str, int]:
    """Shares `_OTHERS` among the datasets, by the square root of the rows that a stage took."""
    taken = pd.DataFrame(stage.rows for stage in config.stages).max().groupby(dataset_of).sum()
    roots = np.sqrt(taken.drop(list(ORDINARY_SETS), errors="ignore"))
    return (_OTHERS * roots / roots.sum()).astype(int).to_dict()


def _varied(texts: list[str], comments: list[str], rng: Random) -> Iterator[str]:
    """Yields each text once, so that no variant of a probe's own texts can set its cut."""
    for text in texts:
        if (draw := rng.random()) < _DISGUISED:
            yield respell(text, rng.choice([*OBFUSCATIONS.values(), typo]), rng, words=2)
        elif draw < _DISGUISED + _PADDED:
            yield " ".join(map(with_full_stop, rng.sample([text, rng.choice(comments)], 2)))
        else:
            yield text
