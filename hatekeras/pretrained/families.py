"""What differs between the `model_type`s that `BertEncoder` can run: names, and little else."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

ModelType = Literal["bert", "distilbert", "roberta", "xlm-roberta"]


class Family(NamedTuple):
    """How to read one `model_type` as BERT.

    Attributes:
        settings: BERT's name for each key of config.json that has another.
        weights: Patterns in a weight's name, and what BERT has there. They apply in order.
        unused_positions: How many position embeddings come before that of the first token.
        pooler_activation: That of the dense layer between the first token and a classifier.
    """

    settings: Mapping[str, str] = {}
    weights: tuple[tuple[str, str], ...] = ((r"^bert\.", ""),)
    unused_positions: int = 0
    pooler_activation: str = "tanh"
    has_segments: bool = True


_ROBERTA = Family(
    weights=(
        (r"^roberta\.", ""),
        # Its classifier does not use the pooler, but starts with a layer just like it.
        (r"^classifier\.dense", "pooler.dense"),
        (r"^classifier\.out_proj", "classifier"),
    ),
    unused_positions=2,
)
_DISTILBERT = Family(
    settings={
        "dim": "hidden_size",
        "hidden_dim": "intermediate_size",
        "n_layers": "num_hidden_layers",
        "n_heads": "num_attention_heads",
        "activation": "hidden_act",
    },
    weights=(
        (r"^distilbert\.", ""),
        (r"^transformer\.", "encoder."),
        ("q_lin", "self.query"),
        ("k_lin", "self.key"),
        ("v_lin", "self.value"),
        ("out_lin", "output.dense"),
        ("sa_layer_norm", "attention.output.LayerNorm"),
        (r"ffn\.lin1", "intermediate.dense"),
        (r"ffn\.lin2", "output.dense"),
        ("output_layer_norm", "output.LayerNorm"),
        ("^pre_classifier", "pooler.dense"),
    ),
    pooler_activation="relu",
    has_segments=False,
)
FAMILIES: dict[str, Family] = {
    "bert": Family(),
    "distilbert": _DISTILBERT,
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
}


def family_of(config: Mapping[str, object]) -> Family:
    """Returns the family that a config.json names. Raises ValueError if it is none of ours."""
    if (name := str(config.get("model_type", "bert"))) not in FAMILIES:
        raise ValueError(f"its model_type is {name!r}, and hatekeras runs {', '.join(FAMILIES)}")
    return FAMILIES[name]
