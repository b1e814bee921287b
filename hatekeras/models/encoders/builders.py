"""The kinds of encoder, by the name that a run's recipe has for them."""

from hatekeras.models.encoders.bert_builder import BERT
from hatekeras.models.encoders.elmo_builder import ELMO
from hatekeras.models.encoders.embeddings import WORDS
from hatekeras.models.encoders.hub_builders import HUB_BERT, HUB_ELMO
from hatekeras.models.encoders.parts import EncoderBuilder

ENCODERS: dict[str | None, EncoderBuilder] = {
    "bert": BERT,
    "elmo": ELMO,
    "hub_bert": HUB_BERT,
    "hub_elmo": HUB_ELMO,
    "words": WORDS,
}
