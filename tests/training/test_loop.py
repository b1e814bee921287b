import keras
import numpy as np
import pytest
import tensorflow as tf
from support.commands import run_python
from support.encoders import untrained_model

from hatekeras import HatekerasError
from hatekeras.data.weighting import class_weights
from hatekeras.models.batching import probabilities_of
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.training.examples import drop_short_texts, training_batches
from hatekeras.training.loop import fit, should_stop
from hatekeras.training.optimizer import AdamW, rate_share
from hatekeras.training.step import make_step

STRATEGY = tf.distribute.get_strategy()


def prepare(plan):
    return untrained_model(plan), plan.training_rows


@pytest.mark.parametrize(
    ("schedule", "thirds"), [("linear", [1, 2, 3, 2, 1]), ("constant", [1, 2, 3, 3, 3])]
)
def test_the_rate_warms_up_then_follows_its_schedule(schedule, thirds):
    settings = TrainingSettings(warmup=0.4, schedule=schedule)
    assert [3 * float(rate_share(step, settings, 5)) for step in range(5)] == pytest.approx(thirds)
    assert float(rate_share(0, settings, 1)) == 1


def test_the_optimizer_gives_the_weights_of_keras_adamw():
    rng = np.random.default_rng(0)
    values = [rng.normal(size=shape).astype("float32") for shape in ((4, 3), (3,))]
    ours, theirs = ([keras.Variable(value) for value in values] for _ in range(2))
    settings = TrainingSettings(learning_rate=0.1, weight_decay=0.5, warmup=0, schedule="constant")
    optimizer = AdamW(ours, (), settings, 9)
    oracle = keras.optimizers.AdamW(0.1, weight_decay=0.5, epsilon=1e-6)
    oracle.exclude_from_weight_decay(theirs[1:])
    for _ in range(9):
        gradients = [tf.constant(rng.normal(size=value.shape), tf.float32) for value in values]
        optimizer.apply(gradients)
        oracle.apply(gradients, theirs)
    for weight, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(weight.numpy(), expected.numpy(), atol=1e-5)


def test_class_weights():
    counts = np.array([10, 90])
    assert class_weights(counts, 1) == pytest.approx(100 / (2 * counts))
    assert class_weights(counts, 0.5) == pytest.approx([2.5, 2.5 / 3])
    assert class_weights(counts, 0) == pytest.approx([1, 1])


@pytest.mark.parametrize(("best_epoch", "last_epoch"), [(1, 8), (5, 8), (10, 13)])
def test_patience_does_not_run_during_warm_up(best_epoch, last_epoch):
    settings = TrainingSettings(epochs=50, warmup=0.1, patience=3)
    stops = [epoch for epoch in range(best_epoch, 50) if should_stop(epoch, best_epoch, settings)]
    assert stops[0] == last_epoch


def test_each_epoch_has_every_row_once_in_a_new_order(plan_for):
    plan = plan_for(overrides={"training.limit": 40, "training.epochs": 2})
    model, rows = prepare(plan)
    seen = [
        (tuple(ids[mask]), label)
        for inputs, labels, weights in training_batches(
            rows, model.frontend, plan.recipe.training, replicas=3
        ).as_numpy_iterator()
        for ids, mask, label, weight in zip(
            inputs["token_ids"], inputs["padding_mask"], labels, weights, strict=True
        )
        if weight
    ]
    tokens = model.frontend.tokenizer(model.frontend.cleaner(tf.constant(rows.texts))).to_list()
    expected = [((2, *ids[:126], 3), label) for ids, label in zip(tokens, rows.labels, strict=True)]
    assert sorted(seen[:40]) == sorted(seen[40:]) == sorted(expected)
    assert seen[:40] != seen[40:]


def test_the_loss_is_the_class_weighted_cross_entropy(plan_for):
    plan = plan_for(overrides={"encoder.dropout": 0, "head.dropout": 0, "training.limit": 32})
    model, rows = prepare(plan)
    settings = plan.recipe.training.model_copy(update={"class_weight_power": 1.0})
    model.network.get_layer("classes").bias.assign([-3.0, 0.0, 0.0])
    losses = -np.log(probabilities_of(model.score, rows.texts)[np.arange(32), rows.labels])
    # With full weights, every class counts the same.
    expected = np.mean([losses[rows.labels == label].mean() for label in range(3)])

    batches = iter(training_batches(rows, model.frontend, settings, replicas=1))
    loss = float(make_step(model, settings, 1, STRATEGY)(batches))
    assert loss == pytest.approx(expected, abs=1e-4)
    assert loss > losses.mean() + 0.1


def test_short_texts_are_judged_after_cleaning(plan_for):
    model, rows = prepare(plan_for(overrides={"training.limit": 12}))
    rows.texts[:3] = ["@ana hello http://t.co/x :)", "#GoodMorning", ""]
    assert drop_short_texts(rows, model.frontend, 2).ids.tolist() == [rows.ids[1], *rows.ids[3:]]
    assert len(drop_short_texts(rows, model.frontend, 0)) == 12
    with pytest.raises(HatekerasError, match="No training row of class"):
        drop_short_texts(rows, model.frontend, 99)


def test_early_stopping_restores_the_best_weights(plan_for):
    settings = {"epochs": 30, "patience": 2, "warmup": 0, "learning_rate": 0.01}
    plan = plan_for(overrides={f"training.{name}": value for name, value in settings.items()})
    model, rows = prepare(plan)
    validation = plan.corpus.split("validation")
    outcome = fit(model, rows, validation, plan.recipe.training, STRATEGY)

    scores = [epoch["validation_macro_f1"] for epoch in outcome.history]
    assert len(scores) == outcome.best_epoch + 2 < 30
    assert scores[outcome.best_epoch - 1] == max(scores)
    np.testing.assert_array_equal(
        probabilities_of(model.score, validation.texts), outcome.validation.probabilities
    )


REPLICAS = """
import sys
from pathlib import Path
import numpy as np, tensorflow as tf
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from hatekeras.recipes.loading import load_recipe, parse_overrides
from hatekeras.training import loop
from support.encoders import untrained_model
from hatekeras.training.plan import make_plan

plan = make_plan(load_recipe("bert_cnn", parse_overrides(sys.argv[1:])), ["sample"], None, Path())
weights = []
for strategy in (tf.distribute.get_strategy(), tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])):
    model, rows = untrained_model(plan, strategy), plan.training_rows
    loop.fit(model, rows, plan.corpus.split("validation"), plan.recipe.training, strategy)
    weights.append(np.concatenate([weight.ravel() for weight in model.network.get_weights()]))
print(np.abs(weights[0] - weights[1]).max())
"""


def test_two_replicas_end_with_the_weights_of_one(encoder_folder, tmp_path):
    # The last batch has one row, and the gradients are clipped.
    settings = ["epochs=1", "limit=65", "learning_rate=0.001", "clip_norm=0.01"]
    finished = run_python(
        *("-c", REPLICAS, f"encoder.source={encoder_folder}", "encoder.dropout=0"),
        *("head.dropout=0", *(f"training.{setting}" for setting in settings)),
        cwd=tmp_path,
    )
    assert finished.returncode == 0, finished.stderr
    assert float(finished.stdout) < 1e-5
