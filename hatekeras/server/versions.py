"""A version of the served model, which is scored in this process or by a TF Serving backend."""

import base64
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import quote

import numpy as np
import urllib3
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hatekeras.api.load import open_model
from hatekeras.errors import HatekerasError
from hatekeras.policy.judge import Judge, Row
from hatekeras.policy.loading import Policy
from hatekeras.runs.manifests import Manifest
from hatekeras.scoring.engines import WARMUP_BATCHES, WHOLE_NETWORK, Outputs, needs_whole_network
from hatekeras.scoring.resolver import Model
from hatekeras.scoring.word_cleaning import WordCleaner
from hatekeras.server.errors import ApiError

Text = str | bytes

# The timeout of a call to TF Serving is `_MIN_SECONDS`, plus one second for every
# `_CHARACTERS_PER_SECOND` characters of text.
_MIN_SECONDS, _CHARACTERS_PER_SECOND = 5, 5000
# The pool has more connections than there are threads that call TF Serving, so that every
# connection can be reused.
_CONNECTIONS = 16


class Version(ABC):
    """One numbered version of the served model, which can score texts and describe its outputs."""

    def __init__(self, model: Model) -> None:
        self.manifest, self.word_cleaner = model.manifest, WordCleaner(model)
        self.number = model.version
        self._whole_network = False
        self._last_check: tuple[Policy | None, bool | None] = None, None

    @property
    def name(self) -> str:
        return f"{self.manifest.name}/{self.number}"

    def under(self, policy: Policy | None) -> "Version":
        """Returns this version, or `without_exits` if `policy` needs that."""
        # The last answer is kept, since a policy with many sections takes a while to check.
        checked, is_needed = self._last_check
        if is_needed is None or checked is not policy:
            is_needed = needs_whole_network(self.manifest, Judge(self.manifest.rules, policy))
            self._last_check = policy, is_needed
        return self.without_exits if is_needed and not self._whole_network else self

    @cached_property
    def without_exits(self) -> "Version":
        """A twin that runs every block. It is cached, as a batch is for one `Version` object."""
        twin = copy(self)
        twin._whole_network = bool(self.manifest.exit_floors)
        return twin

    @abstractmethod
    def score(self, texts: Sequence[Text]) -> list[Row]: ...

    @abstractmethod
    def metadata(self) -> dict[str, Any]: ...


class LocalVersion(Version):
    """A model in this process. The constructor warms it up and checks that its scores are valid."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._classifier = open_model(model)
        for texts in WARMUP_BATCHES:
            if not _are_scores(self.score(texts), texts, self.manifest):
                raise HatekerasError(f"{model.folder} gives no valid scores. Export it again.")
        self._signatures = _signatures_of(self._classifier.outputs([""]))

    def score(self, texts: Sequence[Text]) -> list[Row]:
        classifier = self._classifier.without_exits() if self._whole_network else self._classifier
        return list(classifier.rows(texts))

    def metadata(self) -> dict[str, Any]:
        spec = {"name": self.manifest.name, "signature_name": "", "version": str(self.number)}
        return {"model_spec": spec, "metadata": {"signature_def": self._signatures}}


def _signatures_of(outputs: Outputs) -> dict[str, Any]:
    """Describes the model's outputs in the format of TF Serving's metadata endpoint."""

    def described(name: str, values: np.ndarray) -> dict[str, Any]:
        sizes = [{"size": str(size), "name": ""} for size in (-1, *values.shape[1:])]
        dtype = {"O": "DT_STRING", "b": "DT_BOOL", "f": "DT_FLOAT"}[values.dtype.kind]
        return {"dtype": dtype, "tensor_shape": {"dim": sizes, "unknown_rank": False}, "name": name}

    signature = {
        "inputs": {"text": described("text", outputs["label"])},
        "outputs": {name: described(name, values) for name, values in outputs.items()},
        "method_name": "tensorflow/serving/predict",
    }
    return {"signature_def": {"serving_default": signature}}


class BackendVersion(Version):
    """A model that the TF Serving at `url` runs. Calls go to whichever version is current there."""

    def __init__(self, model: Model, url: str) -> None:
        super().__init__(model)
        self._url = f"{url}/v1/models/{quote(self.manifest.name)}"
        self._pool = urllib3.PoolManager(maxsize=_CONNECTIONS, retries=False)

    def score(self, texts: Sequence[Text]) -> list[Row]:
        instances = [
            text if isinstance(text, str) else {"b64": base64.b64encode(text).decode()}
            for text in texts
        ]
        seconds = _MIN_SECONDS + sum(map(len, texts)) / _CHARACTERS_PER_SECOND
        signature = {"signature_name": WHOLE_NETWORK} if self._whole_network else {}
        body = {"instances": instances, **signature}
        rows = self._call(":predict", body, seconds).get("predictions")
        if not _are_scores(rows, texts, self.manifest):
            raise ApiError(503, "The backend's answer is not this model's scores.")
        return list(rows or ())

    def metadata(self) -> dict[str, Any]:
        return self._call("/metadata", None, _MIN_SECONDS)

    def served_version(self) -> int | None:
        try:
            listed = self._call("", None, _MIN_SECONDS)["model_version_status"]
            return max(int(each["version"]) for each in listed if each["state"] == "AVAILABLE")
        except (ApiError, LookupError, TypeError, ValueError):
            return None

    def _call(
        self, suffix: str, body: Any, seconds: float, *, again: bool = True
    ) -> dict[str, Any]:
        try:
            answer = self._pool.request(
                "POST" if body else "GET", self._url + suffix, json=body, timeout=seconds
            )
            content = json.loads(answer.data) if answer.status == 200 else None
        except urllib3.exceptions.ReadTimeoutError:
            raise ApiError(504, f"The backend did not answer in {seconds:.0f} seconds.") from None
        except urllib3.exceptions.HTTPError as error:
            # Retry once: the backend may have closed an idle connection just as we reused it.
            if again and isinstance(error, urllib3.exceptions.ProtocolError):
                return self._call(suffix, body, seconds, again=False)
            raise ApiError(503, "The backend cannot be reached.") from None
        except (ValueError, RecursionError):
            raise ApiError(503, "The backend's answer is not JSON.") from None
        if not isinstance(content, dict):
            raise ApiError(503, f"The backend answered {answer.status} for '{self.manifest.name}'.")
        return content


# The upper bound is just above 1, because a sum of float32 probabilities can exceed 1 by a rounding
# error.
_Probability = Annotated[float, Field(ge=0, le=1.0001)]


class _Scores(BaseModel):
    model_config = ConfigDict(strict=True)

    probabilities: list[_Probability]
    hate_score: _Probability
    label: str
    unreadable: bool = False
    truncated: bool = False
    attributes: list[_Probability] = []
    decided_by: str = ""
    language: str = ""
    decision: Annotated[str, Field(pattern="^(allow|review|block)$")] = "allow"


def _are_scores(rows: Any, texts: Sequence[Text], manifest: Manifest) -> bool:
    """Whether `rows` has a valid output for each text, with the model's classes and attributes."""
    if not isinstance(rows, list) or len(rows) != len(texts):
        return False
    try:
        parsed = [_Scores.model_validate(row) for row in rows]
    except ValidationError:
        return False
    classes = manifest.task.classes
    sizes = (len(classes), len(manifest.task.attributes))
    return all(
        r.label in classes and (len(r.probabilities), len(r.attributes)) == sizes for r in parsed
    )
