"""Which weights learn in each stage of training."""

import re
from collections import defaultdict

import keras

from hatekeras.training.lesson import Lesson


def stages_of(lesson: Lesson) -> list[tuple[str, list[keras.Variable]]]:
    """Returns each stage's title and weights.

    Chain-thaw (Felbo et al. 2017) trains the new layers, then each pretrained layer alone from
    the first to the last, then all together. Each stage starts from the best weights so far.
    """
    weights = lesson.network.trainable_weights
    everything = ("all layers", weights)
    if not lesson.settings.chain_thaw:
        return [everything]
    layers: dict[str, list[keras.Variable]] = defaultdict(list, {"the new layers": []})
    for weight in weights:
        # A BERT is one Keras layer, whose blocks thaw one by one after its embeddings.
        name = re.split(r"/(?!block_)", weight.path)[0]
        layers[name if weight.path in lesson.pretrained else "the new layers"].append(weight)
    stages = [stage for stage in layers.items() if stage[1]]
    return [*stages, everything] if len(stages) > 1 else [everything]
