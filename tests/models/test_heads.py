import keras
import pytest

from hatekeras.models.encoders.builders import Encoded
from hatekeras.models.heads import HEADS
from hatekeras.models.outputs import OUTPUTS
from hatekeras.recipes.loading import load_recipe
from hatekeras.tasks import Task

TASK = Task(classes=("hateful", "offensive", "neither"), hateful=("hateful",))
# Mnassri's totals count Small BERT as TF Hub does.
SMALL_BERT = 28_763_649


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("bert", 28_765_188),
        ("bert_mlp", 29_027_844),
        ("bert_cnn", 28_835_428),
        ("bert_lstm", 32_963_588),
    ],
)
def test_heads_have_the_papers_parameter_counts(name, total):
    recipe = load_recipe(name)
    encoded = Encoded(
        keras.Input((None, 512)), keras.Input((None,), dtype="bool"), keras.Input((512,))
    )
    vector = HEADS[recipe.head.type](recipe.head, encoded)
    output = OUTPUTS[recipe.output.type](recipe.output, vector, TASK)
    # The inputs are outputs too, since Keras refuses one that is unused.
    model = keras.Model(list(encoded), [output, *encoded])
    assert model.count_params() == total - SMALL_BERT
