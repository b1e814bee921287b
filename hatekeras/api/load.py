"""`hatekeras.load`, which opens a model for scoring."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from hatekeras.api.argument_errors import require_place
from hatekeras.api.arguments import Place
from hatekeras.api.locating import find_model
from hatekeras.argument_names import naming_arguments
from hatekeras.errors import needing_full_install
from hatekeras.files.atomic import put_in_place, staging_folder
from hatekeras.policy.judge import Judge
from hatekeras.policy.loading import Policy, PolicySource, load_policy
from hatekeras.runs.cache import cached
from hatekeras.runs.exports import Export
from hatekeras.runs.manifests import Manifest, damaged
from hatekeras.runtime import EngineName, start_keras, start_tensorflow
from hatekeras.scoring.classifier import Classifier
from hatekeras.scoring.engines import Engine, LazyEngine
from hatekeras.scoring.resolver import Model, find_run
from hatekeras.scoring.word_cleaning import WordCleaner

logger = logging.getLogger(__name__)


@naming_arguments
def load(
    model: Place, engine: EngineName | None = None, *, policy: PolicySource = None
) -> Classifier:
    """Opens a trained model for scoring.

    The engine starts at the first `predict`, so a process may load a model and then fork. The
    first use of a ready, packed or `hf://` model also prepares it in the cache.

    Args:
        model: A ready model such as `moderator`, a run, an export (which means its newest
            version), one version, a packed run, or `hf://owner/name`.
        engine: `onnx` or `tensorflow`. By default it is `onnx` for a ready model, a packed run, an
            ONNX export and what is made from them, and `tensorflow` for the rest.
        policy: A site's own rules: the path of a YAML file, or a dict with the same keys.

    Returns:
        A classifier, whose `predict` takes a list of texts.

    Examples:
        >>> hatekeras.load("moderator").predict(["have a nice day"])[0].hate_score
    """
    require_place("model", model)
    with needing_full_install():
        return open_model(find_model(model, engine), load_policy(policy))


def open_model(model: Model, policy: Policy | None = None) -> Classifier:
    judge = judge_of(model, policy)
    # Check the files now, and build the cached export of a packed or imported model. A damaged
    # model then fails here, and the first `predict` does not wait for an export.
    if not (export := _stored_export(model)):
        find_run(model.folder).check_files()
    start = partial(_start, model, export, _stamps(export))
    return Classifier(model.manifest, LazyEngine(start), judge)


def judge_of(model: Model, policy: Policy | None) -> Judge:
    if not policy:
        return Judge(model.manifest.rules)
    policy.check(model.manifest.task)
    return Judge(model.manifest.rules, policy, WordCleaner(model))


@contextmanager
def export_of(model: Model) -> Iterator[Export]:
    """Yields the export that the model's engine runs. If there is none, it is a temporary one."""
    if stored := _stored_export(model):
        yield stored
        return
    with tempfile.TemporaryDirectory() as folder:
        _write_export(model, Path(folder, "export"))
        yield Export.open(Path(folder, "export"))


def _stored_export(model: Model) -> Export | None:
    if model.is_shared:
        key = f"{model.manifest.run_id}-{model.manifest.engine}"
        return cached(key, partial(_write_export, model), partial(_read_cached, model.manifest))
    if model.export:
        model.export.check_files()
    return model.export


def _read_cached(manifest: Manifest, folder: Path) -> Export:
    export = Export.open(folder)
    export.check_files()
    if export.manifest != manifest.model_copy(update={"checksums": export.manifest.checksums}):
        raise damaged(folder, ValueError("its manifest is not that of the model"))
    return export


def _write_export(model: Model, folder: Path) -> None:
    if model.is_shared:
        logger.info("Preparing %s for scoring, which is done once", model.manifest.name)
    elif model.manifest.engine == "tensorflow":
        logger.warning("%s has no export, so a temporary one is made.", model.folder)
    if model.manifest.engine == "onnx":
        from hatekeras.scoring.onnx.building import write_onnx as write
    else:
        start_keras()
        from hatekeras.export.saving import write_saved_model as write
    with staging_folder(folder.parent) as staged:
        write(find_run(model.folder), model.manifest, staged)
        put_in_place(staged, folder)


def _stamps(export: Export | None) -> list[tuple[int, int]]:
    """Returns each file's size and the time of its last change, or nothing if one is missing."""
    paths = [export.folder / name for name in export.manifest.checksums] if export else []
    try:
        return [(file.st_size, file.st_ctime_ns) for file in map(Path.stat, paths)]
    except OSError:
        return []


def _start(model: Model, checked: Export | None, stamps: list[tuple[int, int]]) -> Engine:
    """Starts the engine. The export's checksums are verified again only if a file has changed."""
    is_unchanged = stamps and stamps == _stamps(checked)
    with nullcontext(checked) if checked and is_unchanged else export_of(model) as export:
        if model.manifest.engine == "onnx":
            from hatekeras.scoring.onnx.engine import OnnxEngine

            return OnnxEngine(export)
        start_tensorflow()
        from hatekeras.scoring.saved_model import TensorFlowEngine

        return TensorFlowEngine(export.folder)
