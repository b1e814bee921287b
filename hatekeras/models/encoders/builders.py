"""The kinds of encoder, by the name that a run's recipe has for them."""

from hatekeras.models.encoders.bert_builder import BERT
from hatekeras.models.encoders.deepmoji import DEEPMOJI
from hatekeras.models.encoders.elmo_builder import ELMO
from hatekeras.models.encoders.embeddings import HASHTAGS, NGRAMS, VECTORS, WORDS
from hatekeras.models.encoders.hub_builders import HUB_BERT, HUB_ELMO
from hatekeras.models.encoders.parts import EncoderBuilder

ENCODERS: dict[str | None, EncoderBuilder] = {
    "bert": BERT,
    "deepmoji": DEEPMOJI,
    "elmo": ELMO,
    "hashtags": HASHTAGS,
    "hub_bert": HUB_BERT,
    "hub_elmo": HUB_ELMO,
    "ngrams": NGRAMS,
    "vectors": VECTORS,
    "words": WORDS,
}
