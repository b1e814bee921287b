"""Records which pretrained weights a LoRA adapter was trained on, and opens them again."""

from hatekeras.encoders.base import PretrainedEncoder
from hatekeras.encoders.transformer.pretrained import PretrainedTransformer, open_transformer
from hatekeras.files import hugging_face
from hatekeras.files.atomic import checksum
from hatekeras.pretrained import sources
from hatekeras.runs.bases import base_weights
from hatekeras.runs.manifests import Base


def base_of(encoder: PretrainedEncoder, source: str) -> Base | None:
    """Returns the source and checksum of an encoder's weights, if they are one safetensors file."""
    if not isinstance(encoder, PretrainedTransformer) or encoder.weights.suffix != ".safetensors":
        return None
    folder, sha256 = encoder.weights.parent, checksum(encoder.weights)
    if (repository := sources.repository_of(source)) and folder.parent.name == "snapshots":
        return Base(source=hugging_face.PREFIX + repository, revision=folder.name, sha256=sha256)
    return Base(source=str(folder.resolve()), sha256=sha256)


def open_base(base: Base) -> PretrainedTransformer:
    return open_transformer(base_weights(base).parent)
