"""Files that a run gains after training. They lie beside run.json, which never changes."""

import json
from typing import Any, Literal

from hatekeras.evaluation.decisions import Calibration
from hatekeras.runs.manifests import FORMAT_VERSION, read_stored
from hatekeras.runs.run import Run
from hatekeras.storage import replacing_file

Name = Literal["audit", "calibration"]


def write_addition(run: Run, name: Name, content: dict[str, Any]) -> None:
    with replacing_file(run.folder / f"{name}.json") as file:
        file.write(json.dumps({"format_version": FORMAT_VERSION, **content}, indent=2) + "\n")


def read_audit(run: Run) -> dict[str, Any] | None:
    path = run.folder / "audit.json"
    return read_stored(path, dict) if path.exists() else None


def read_calibration(run: Run) -> Calibration | None:
    path = run.folder / "calibration.json"
    return read_stored(path, Calibration.model_validate) if path.exists() else None
