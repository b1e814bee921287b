"""An experiment's metrics, as stored in its JSON file, which contains no texts from a dataset."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from hatekeras.evaluation.significance import Gain
from hatekeras.experiments.schema import Paper, Scale
from hatekeras.records import Interval

UNTRAINED = "It has not been trained yet."


class Lead(Gain):
    """A system's gain in the dataset's main metric, compared with the system named `over`."""

    over: str


class Row(BaseModel):
    """One system on one dataset. Metrics and interval bounds are means over the seeds.

    Attributes:
        system: The system's title. `key` is its name in the experiment's YAML file.
        selected: Whether it has the dataset's best main metric on validation.
        spreads: Standard deviations over the seeds, if there are several.
        held_out: The main metric on the `validation` split, and on any `calibration` split.
        footnotes: How it differs from the paper's system, such as by a stand-in encoder.
        details: Extra data for particular tables, such as the confusion matrix, of the first seed.
    """

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    dataset: str
    system: str
    key: str
    split: Literal["test"] = "test"
    selected: bool = False
    n: int
    macro_f1: float
    accuracy: float
    macro_precision: float
    hateful_f1: float
    intervals: dict[str, Interval]
    spreads: dict[str, float]
    held_out: dict[str, float]
    gain: Lead | None
    cost: dict[str, float]
    runs: list[str]
    footnotes: list[str] = Field(alias="marks")
    details: dict[str, Any]


def with_selection(rows: list[Row]) -> list[Row]:
    """Marks as `selected` the system with the best validation score on each dataset.

    A tie goes to the one listed first, which is the simpler.
    """
    ranked = sorted(rows, key=lambda row: -row.held_out["validation"])
    best = {row.dataset: row.key for row in reversed(ranked)}
    return [row.model_copy(update={"selected": row.key == best[row.dataset]}) for row in rows]


class Results(BaseModel):
    """An experiment's results.

    `datasets` has each dataset's caveats and baseline, and `not_run` says why a system has no row.
    """

    format_version: Literal[1] = 1
    experiment: Paper
    scale: Scale
    seeds: int
    versions: dict[str, str]
    datasets: dict[str, dict[str, Any]]
    rows: list[Row]
    not_run: dict[str, dict[str, str]]

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, content: Any) -> Any:
        # Result files from earlier releases lack `tested_on_dev`, so it is recovered from the
        # wording of their caveats.
        for dataset in content["datasets"].values():
            said = any("plays the test role" in caveat for caveat in dataset.get("caveats", ()))
            dataset.setdefault("tested_on_dev", said)
        return content

    def to_json(self) -> str:
        # Floats are rounded, so that numerical noise does not change a committed file.
        rounded = json.loads(self.model_dump_json(), parse_float=lambda text: round(float(text), 6))
        return json.dumps(rounded, indent=1) + "\n"

    def of(self, dataset: str) -> dict[str, Row]:
        return {row.key: row for row in self.rows if row.dataset == dataset}
