"""Pretrained encoders. `load_bert` gives one for your own Keras models, on TensorFlow."""

from hatekeras.encoders.standalone import load_bert
from hatekeras.pretrained.families.bert.layer import BertEncoder
from hatekeras.pretrained.families.modernbert.layer import ModernBertEncoder

__all__ = ["BertEncoder", "ModernBertEncoder", "load_bert"]
