"""Finds the pretrained base weights that a LoRA adapter was trained on."""

from pathlib import Path

from hatekeras.errors import HatekerasError
from hatekeras.files.atomic import checksum
from hatekeras.pretrained.sources import fetch_repository, repository_of
from hatekeras.runs.manifests import Base


def base_weights(base: Base) -> Path:
    """Returns the base's safetensors file, after downloading it if needed and verifying it."""
    repository = repository_of(base.source)
    folder = fetch_repository(repository, base.revision) if repository else Path(base.source)
    if not (path := folder / "model.safetensors").is_file() or checksum(path) != base.sha256:
        raise HatekerasError(
            f"This model is an adapter, and the weights that it was trained on, in {folder}, are "
            "missing or have changed. Restore them, or use an export, which holds them."
        )
    return path
