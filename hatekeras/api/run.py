"""The object that `fit`, `distill` and `ensemble` return."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from hatekeras.api.argument_errors import require_place
from hatekeras.api.arguments import Place
from hatekeras.api.export import export, export_new_run, export_onnx, pack
from hatekeras.api.load import open_model
from hatekeras.api.locating import find_model, own_run
from hatekeras.argument_names import naming_arguments
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.comparison import Comparison
from hatekeras.evaluation.predictions import OUT_OF_FOLD
from hatekeras.evaluation.results import TITLES, Metrics
from hatekeras.evaluation.significance import Spread
from hatekeras.records import Displayable
from hatekeras.runs.exports import newest_export_of
from hatekeras.runs.manifests import InfluentialFeature
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run, find_by_id
from hatekeras.runs.seeds import other_seeds
from hatekeras.scoring.classifier import Classifier
from hatekeras.scoring.result import Result
from hatekeras.sections import Section, notes

if TYPE_CHECKING:
    import pandas as pd

_FEATURES_SHOWN = 15


class TrainedRun(Displayable):
    """A stored run. It can be passed wherever a model's path can, and it prints its metrics.

    Args:
        path: The run's folder, such as `runs/NAME`. A packed run or `hf://owner/name` is first
            copied into `runs/`.

    Attributes:
        comparison: For an ensemble that was just made, how it compares with its members.
    """

    comparison: Comparison | None = None

    @naming_arguments
    def __init__(self, path: Place) -> None:
        require_place("path", path)
        self._run = own_run(path, Path())
        self._place = self._run.folder.absolute()
        self._classifier: tuple[Path, Classifier] | None = None
        # `distill` needs the training data again, and a DataFrame is not stored with the run.
        self._sources: Sequence[str] = ()

    @classmethod
    def of_new_run(cls, run: Run, workdir: Path, no_export: bool = False) -> Self:
        from hatekeras.reports.page import write_report

        write_report(run)
        if not no_export:
            export_new_run(run, workdir)
        return cls(run.folder)

    def _stored(self) -> Run:
        """Finds the run by its id, since a later run of the same name moves it to `NAME@1`."""
        moved = self._place.parent.glob(f"{self._place.name}@*")
        if run := find_by_id(
            chain([self._run.folder, self._place], moved), self._run.manifest.run_id
        ):
            return run
        raise HatekerasError(f"The run is no longer at {self._place}. Open it by its new path.")

    @property
    def path(self) -> Path:
        """The run's folder."""
        return self._stored().folder

    @property
    def metrics(self) -> dict[str, Metrics]:
        """The metrics on `validation`, `test`, any `calibration` split and any `out_of_fold`."""
        return self._stored().read_metrics()

    @property
    def over_seeds(self) -> dict[str, dict[str, Spread]]:
        """The `mean` and `deviation` of `macro_f1` and `accuracy` over its seeds, by split."""
        run = self._stored()
        seeds = [each.read_metrics() for each in (run, *other_seeds(run))]
        return {
            split: {name: Spread.of([getattr(s[split], name) for s in seeds]) for name in TITLES}
            for split, metrics in seeds[0].items()
            if metrics.n and all(split in seed for seed in seeds)
        }

    @property
    def over_folds(self) -> dict[str, Spread]:
        """The `mean` and `deviation` of `macro_f1` and `accuracy` over its folds, if it has any."""
        folds = self._run.manifest.fold_metrics
        return {name: Spread.of([fold[name] for fold in folds]) for name in TITLES if folds}

    @property
    def export_path(self) -> Path | None:
        """The folder of the run's newest export, if it has one."""
        newest = newest_export_of(self._stored())
        return newest.folder if newest else None

    def predict(self, texts: Iterable[str | bytes], *, explain: bool = False) -> list[Result]:
        """Scores texts with the run's newest export, as `Classifier.predict` does."""
        return self._newest_classifier().predict(texts, explain=explain)

    def predict_frame(self, texts: Iterable[str | bytes]) -> "pd.DataFrame":
        """Scores texts with the run's newest export, as `Classifier.predict_frame` does."""
        return self._newest_classifier().predict_frame(texts)

    def _newest_classifier(self) -> Classifier:
        found = find_model(self.path)
        if self._classifier is None or self._classifier[0] != found.folder:
            self._classifier = found.folder, open_model(found)
        return self._classifier[1]

    @naming_arguments
    def export(
        self,
        workdir: Place | None = None,
        *,
        force: bool = False,
        serving_config: bool = False,
        packed: bool = False,
        onnx: bool = False,
    ) -> Path:
        """Exports the run as the next version of its SavedModel.

        Args:
            workdir: Where `saved_models/` goes. By default, it is beside `runs/`.
            force: Whether to export it even over a newer or a calibrated model.
            serving_config: Whether to write TF Serving's two configuration files too.
            packed: Whether to write a small folder to share, `packed/NAME`, instead.
            onnx: Whether to write `onnx/NAME`, a graph and a tokenizer for ONNX Runtime, instead.

        Returns:
            The folder that was written.
        """
        run = self._stored()
        if packed + onnx + serving_config > 1:
            raise HatekerasError(
                "--packed, --onnx and --serving-config, which is for a SavedModel, each ask for "
                "another kind of export. Give one at a time."
            )
        write = pack if packed else export_onnx if onnx else export
        folder = write(run, Path(workdir or run.workdir).expanduser(), force=force)
        if serving_config:
            from hatekeras.export.tf_serving import write_configs

            write_configs(folder.parent)
        return folder

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"TrainedRun({str(self._run.folder)!r})"

    def sections(self) -> Iterator[Section]:
        yield from self.comparison.sections() if self.comparison else self._results()
        yield Section(f"Run:    {self.path}")
        if (report := self.path / "report.html").exists():
            yield Section(f"Report: {report}")
        if folder := self.export_path:
            yield Section(f"Export: {folder}")

    def _results(self) -> Iterator[Section]:
        run, manifest = self._stored(), self._run.manifest
        for metrics in self.metrics.values():
            yield from metrics.summary()
        if over_folds := self.over_folds:
            header = [f"mean ± deviation of {len(manifest.fold_metrics)} folds", *TITLES.values()]
            yield Section("", header, [[OUT_OF_FOLD, *map(str, over_folds.values())]])
            yield Section(
                f"{OUT_OF_FOLD} is the cross-validation: each training row was scored by the one "
                "model that did not learn from it."
            )
        if others := other_seeds(run):
            header = [f"mean ± deviation of {1 + len(others)} seeds", *TITLES.values()]
            spreads = [[split, *map(str, of.values())] for split, of in self.over_seeds.items()]
            yield Section("", header, spreads)
        features = (manifest.findings.influential or [])[:_FEATURES_SHOWN]
        rows = [_feature_row(each, manifest.task.classes) for each in features]
        yield Section("", ["most influential", "points to", "weight", "influence"], rows)
        if manifest.threshold is not None:
            note = "It was chosen on validation, which flatters those metrics."
            yield Section(f"Threshold: {manifest.threshold:.4f}. {note}")
        if not self.metrics:
            task = manifest.task
            yield Section(f"Classes: {quoted(task.classes)}. Hateful: {quoted(task.hateful)}.")
            yield Section(f"Attributes: {quoted(task.attributes) or 'none'}.")
        with suppress(HatekerasError):
            teacher = manifest.teacher and find_member(run, manifest.teacher)
            if teacher and teacher.is_measured and self.metrics["test"].n:
                yield _against_teacher(run, teacher)
        yield from notes(manifest.caveats)


def _feature_row(feature: InfluentialFeature, classes: Sequence[str]) -> list[str]:
    """Shows the class that a feature points to. A negative weight points away from its class."""
    label = feature.label
    if feature.weight < 0:
        others = [name for name in classes if name != label]
        label = others[0] if len(others) == 1 else f"any but {label}"
    return [repr(feature.feature), label, f"{abs(feature.weight):.2f}", f"{feature.influence:.3f}"]


def _against_teacher(student: Run, teacher: Run) -> Section:
    kept, of = (run.read_metrics()["test"].macro_f1 for run in (student, teacher))
    fast, slow = (run.manifest.cost.texts_per_second for run in (student, teacher))
    return Section(
        f"The student has a test macro-F1 of {kept:.4f}, {kept / (of or 1):.1%} of its teacher's "
        f"{of:.4f}, and scored its held-out rows {fast / slow:.1f} times as fast."
    )
