"""Pretrained encoders. `load_bert` gives one for your own Keras models, on TensorFlow."""

from hatekeras.encoders.standalone import load_bert
from hatekeras.pretrained.families.bert.layer import BertEncoder

__all__ = ["BertEncoder", "load_bert"]
