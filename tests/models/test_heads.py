import keras
import pytest
from support.encoders import untrained_model

from hatekeras.encoders.base import Encoded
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


@pytest.mark.parametrize(
    ("name", "width", "spans"),
    [("cnn0", 128, [3, 4, 5]), ("cnn1", 256, [3, 4, 5]), ("cnn2", 128, [2, 3, 4, 5])],
)
def test_zhous_cnns_have_the_papers_shapes(plan_for, name, width, spans):
    weights = untrained_model(plan_for(name, {"encoder.source": "words"})).named_weights
    assert weights["words/embeddings"].shape[1] == width
    kernels = [tuple(weight.shape) for path, weight in weights.items() if path.endswith("kernel")]
    assert kernels == [*((span, width, 128) for span in spans), (128 * len(spans), 3)]
