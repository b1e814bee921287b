"""Maps each supported `model_type` of a config.json to the `Family` that implements it."""

import json
from collections.abc import Mapping
from typing import Any

from hatekeras.pretrained.config import TransformerConfig
from hatekeras.pretrained.families.base import Family
from hatekeras.pretrained.families.bert.family import BERT, DISTILBERT, ROBERTA
from hatekeras.pretrained.families.modernbert.family import ModernBert

FAMILIES: dict[str, Family[Any]] = {
    "bert": BERT,
    "distilbert": DISTILBERT,
    "modernbert": ModernBert(),
    "roberta": ROBERTA,
    "xlm-roberta": ROBERTA,
}


def family_of(settings: Mapping[str, object]) -> Family[Any]:
    """Returns the family that a config.json names. Raises ValueError if it is none of ours."""
    if (name := str(settings.get("model_type", "bert"))) not in FAMILIES:
        raise ValueError(f"its model_type is {name!r}, and hatekeras runs {', '.join(FAMILIES)}")
    return FAMILIES[name]


def parse_config(stored: bytes) -> TransformerConfig:
    """Reads the config that a run stores, as its own family's class."""
    settings = json.loads(stored)
    return family_of(settings).config_type.model_validate(settings)
