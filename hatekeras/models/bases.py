"""Names the pretrained weights that an adapter was trained on, and finds them again."""

from pathlib import Path

from hatekeras.encoders.base import PretrainedEncoder
from hatekeras.encoders.transformer import sources
from hatekeras.encoders.transformer.pretrained import PretrainedBert, open_bert
from hatekeras.errors import HatekerasError
from hatekeras.files import hugging_face
from hatekeras.files.atomic import checksum
from hatekeras.runs.manifests import Base


def base_of(encoder: PretrainedEncoder, source: str) -> Base | None:
    """Returns None for weights that are not one safetensors file."""
    if not isinstance(encoder, PretrainedBert) or not encoder.weights.is_file():
        return None
    folder, sha256 = encoder.weights.parent, checksum(encoder.weights)
    if (repository := sources.repository_of(source)) and folder.parent.name == "snapshots":
        return Base(source=hugging_face.PREFIX + repository, revision=folder.name, sha256=sha256)
    return Base(source=str(folder.resolve()), sha256=sha256)


def open_base(base: Base) -> PretrainedBert:
    repository = sources.repository_of(base.source)
    folder = (
        sources.fetch_repository(repository, base.revision) if repository else Path(base.source)
    )
    if not folder.is_dir() or checksum((encoder := open_bert(folder)).weights) != base.sha256:
        raise HatekerasError(
            f"This model is an adapter, and the weights that it was trained on, in {folder}, are "
            "missing or have changed. Restore them, or use an export, which holds them."
        )
    return encoder
