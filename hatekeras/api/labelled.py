"""Reads the labelled data that a trained model is measured or calibrated on."""

import os
from collections.abc import Sequence

from hatekeras.data.corpus import Corpus
from hatekeras.data.loading import load_data
from hatekeras.files.tables.table import DataOptions
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.run import Run


def labelled_data(
    manifest: Manifest, run: Run | None, sources: Sequence[str], options: DataOptions
) -> Corpus:
    """Loads `sources`, reading their labels as training did unless `options` say otherwise."""
    if run is None:
        return load_data(sources, options, manifest.protocol, manifest.task)
    trained = run.manifest.data
    # All DataFrames have the same name, so only a file's name can identify the training data.
    is_same = set(sources) == set(trained.sources) and all(map(os.path.isfile, sources))
    if is_same and options == DataOptions():
        options = trained.options
    corpus = load_data(sources, options, manifest.protocol, manifest.task, trained.options)
    run.warn_if_it_may_have_learnt(corpus)
    return corpus
