import keras

from hatekeras.models.encoders.bert_weights import load_bert_weights
from hatekeras.models.encoders.builders import ENCODERS, bert_assets
from hatekeras.pretrained.sources import find_encoder
from hatekeras.recipes.schema import BertSettings


def pretrained_network(source):
    """Returns a model that gives an encoder's states and pooled vector, and its tokenizer."""
    checkpoint = find_encoder(source)
    encoder = ENCODERS["bert"](BertSettings(source=source), bert_assets(checkpoint))
    network = keras.Model(encoder.inputs, [encoder.encoded.sequence, encoder.encoded.pooled])
    load_bert_weights(network.weights, checkpoint.weights)
    return network, encoder.tokenizer
