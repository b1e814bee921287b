import re
from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from support.encoders import objective_of, untrained_model

from hatekeras import HatekerasError
from hatekeras.data.corpus import class_weights
from hatekeras.models.scorer import probabilities_of
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.training.loop import run_training_loop, should_stop, stages_of
from hatekeras.training.objectives import ClassificationObjective
from hatekeras.training.optimizer import AdamW, learning_rate_factor
from hatekeras.training.short_texts import drop_short_texts
from hatekeras.training.step import TrainStep

pytestmark = pytest.mark.usefixtures("plain_graphs")

STRATEGY = tf.distribute.get_strategy()
NAMES = ("token_ids", "padding_mask")


def prepare(plan):
    return untrained_model(plan), plan.training_rows


@pytest.mark.parametrize(
    ("schedule", "thirds"), [("linear", [1, 2, 3, 2, 1]), ("constant", [1, 2, 3, 3, 3])]
)
def test_the_rate_warms_up_then_follows_its_schedule(schedule, thirds):
    settings = TrainingSettings(warmup=0.4, schedule=schedule)
    assert [
        3 * float(learning_rate_factor(step, settings, 5)) for step in range(5)
    ] == pytest.approx(thirds)
    assert float(learning_rate_factor(0, settings, 1)) == 1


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
        factor = tf.constant(10 ** rng.uniform(-4, 0), tf.float32)
        optimizer.apply(gradients, factor)
        oracle.apply([factor * gradient for gradient in gradients], theirs)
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


def test_saved_up_decay_stays_within_1e_5_of_decay_at_each_step():
    weight = keras.Variable(np.ones((2, 2), "float32"))
    settings = TrainingSettings(learning_rate=1e-4, warmup=0, schedule="constant")
    optimizer = AdamW([weight], (), settings, 99)
    for step in range(1, 40):
        optimizer.apply([tf.zeros((2, 2))])
        assert weight.numpy() == pytest.approx((1 - 1e-6) ** step, abs=1.1e-5)


def test_each_epoch_has_every_row_once_in_a_new_order(plan_for):
    plan = plan_for(overrides={"training.limit": 40, "text.train_on_first_window": True})
    objective, rows = objective_of(plan), plan.training_rows
    first, second, rest = (
        [
            (tuple(ids[mask].numpy()), int(np.argmax(target)))
            for inputs, targets, _ in objective.batches(*start)
            for ids, mask, target in zip(*map(inputs.get, NAMES), targets.classes, strict=True)
        ]
        for start in ((0, 0), (1, 0), (1, 1))
    )
    preprocessor = untrained_model(plan).preprocessor
    tokens = preprocessor.tokenizer(preprocessor.cleaner(tf.constant(rows.texts))).to_list()
    expected = [((2, *ids[:126], 3), label) for ids, label in zip(tokens, rows.labels, strict=True)]
    assert sorted(first) == sorted(second) == sorted(expected)
    assert first != second
    assert rest == second[32:]


def in_one_reading(rows):
    """Scoring also reads the words that cleaning drops, and training does not. These have none."""
    texts = [" ".join(re.findall("[a-zA-Z]+", text)) for text in rows.texts]
    return replace(rows, texts=np.array(texts, object))


def test_a_long_row_is_learnt_from_the_window_that_it_is_scored_by(plan_for):
    plan = plan_for(overrides={"training.limit": 32, "text.max_length": 8})
    model, rows = prepare(plan)
    rows = in_one_reading(rows)
    inputs, _, _ = next(ClassificationObjective(model, rows, rows, plan.recipe).batches(0, 0))
    learnt, first = (
        np.sort(tf.nn.softmax(model.network(each))[:, 0])
        for each in (inputs, model.preprocessor.first_windows(tf.constant(rows.texts)))
    )
    scored = np.sort(probabilities_of(model.score, rows.texts)[:, 0])
    np.testing.assert_allclose(learnt, scored, atol=1e-6)
    assert np.abs(first - scored).max() > 1e-4


def test_the_loss_is_the_class_weighted_cross_entropy(plan_for):
    plan = plan_for(overrides={"encoder.dropout": 0, "head.dropout": 0, "training.limit": 32})
    model, rows = prepare(plan)
    rows = in_one_reading(rows)
    settings = plan.recipe.training.model_copy(update={"class_weight_power": 1.0})
    model.network.get_layer("classes").bias.assign([-3.0, 0.0, 0.0])
    losses = -np.log(probabilities_of(model.score, rows.texts)[np.arange(32), rows.labels])
    # With full weights, every class counts the same.
    expected = np.mean([losses[rows.labels == label].mean() for label in range(3)])

    objective = ClassificationObjective(
        model, rows, rows, plan.recipe.model_copy(update={"training": settings})
    )
    loss = float(TrainStep(objective, STRATEGY).step(next(objective.batches(0, 0)), 0))
    assert loss == pytest.approx(expected, abs=1e-4)
    assert loss > losses.mean() + 0.1


def test_short_texts_are_judged_after_cleaning(plan_for):
    model, rows = prepare(plan_for(overrides={"training.limit": 12}))
    rows.texts[:4] = ["@ana hello http://t.co/x :)", "#GoodMorning", "", "今天的天气很好"]
    needed = np.ones(3, bool)
    assert drop_short_texts(rows, model.preprocessor, 2, needed).ids.tolist() == [
        rows.ids[1],
        *rows.ids[3:],
    ]
    assert len(drop_short_texts(rows, model.preprocessor, 0, needed)) == 12
    with pytest.raises(HatekerasError, match="No training row of class"):
        drop_short_texts(rows, model.preprocessor, 99, needed)


def test_early_stopping_restores_the_best_weights(plan_for):
    settings = {"epochs": 30, "patience": 2, "warmup": 0, "learning_rate": 0.01}
    overrides = {f"training.{name}": value for name, value in settings.items()}
    plan = plan_for("cnn0", overrides | {"encoder.source": "words"})
    model, rows = prepare(plan)
    validation = plan.corpus.split("validation")
    objective = ClassificationObjective(model, rows, validation, plan.recipe)
    seen, validate = [], objective.validate
    objective.validate = lambda: seen.append(model.network.get_weights()) or validate()
    outcome = run_training_loop(objective, STRATEGY, Checkpoints())

    scores = [epoch["validation_macro_f1"] for epoch in outcome.history]
    assert len(scores) == outcome.best_epoch + 2 < 30
    assert scores[outcome.best_epoch - 1] == max(scores)
    assert objective.validate()["macro_f1"] == max(scores) > scores[0]
    np.testing.assert_equal(model.network.get_weights(), seen[outcome.best_epoch - 1])


def test_the_average_of_the_weights_is_what_is_validated_and_kept(plan_for):
    settings = {"training.epochs": 1, "training.limit": 240, "training.batch_size": 8}
    plain = objective_of(plan_for("bert", settings))
    train_step, snapshots = TrainStep(plain, STRATEGY), []
    for number, batch in enumerate(plain.batches(0, 0)):
        train_step.step(batch, number)
        snapshots.append(plain.network.get_weights()[-2])
    assert len(snapshots) == 30

    objective = objective_of(plan_for("bert", settings | {"training.average_epochs": 1 / 3}))
    seen, validate = [], objective.validate
    objective.validate = lambda: seen.append(objective.network.get_weights()) or validate()
    run_training_loop(objective, STRATEGY, Checkpoints())
    expected = np.average(snapshots[9::10], axis=0, weights=np.exp([-2, -1, 0]))
    assert np.abs(expected - snapshots[-1]).max() > 1e-5
    np.testing.assert_allclose(objective.network.get_weights()[-2], expected, atol=1e-7)
    np.testing.assert_equal(objective.network.get_weights(), seen[0])


def after_an_epoch(plan):
    objective = objective_of(plan)
    train_step = TrainStep(objective, STRATEGY)
    losses = [float(train_step.step(batch, 0)) for batch in objective.batches(0, 0)]
    return train_step, losses, np.concatenate([w.ravel() for w in objective.network.get_weights()])


PLAIN = {"encoder.dropout": 0, "head.dropout": 0, "training.limit": 65, "training.clip_norm": 0.1}


def test_accumulation_gives_the_steps_of_whole_batches_and_nothing_retraces(plan_for):
    train_step, losses, weights = after_an_epoch(plan_for("bert", PLAIN))
    _, *in_parts = after_an_epoch(plan_for("bert", PLAIN | {"training.accumulation": 3}))
    np.testing.assert_allclose(in_parts[0], losses, atol=1e-6)
    np.testing.assert_allclose(in_parts[1], weights, atol=1e-6)
    assert train_step._traced.experimental_get_tracing_count() == 1


@pytest.mark.parametrize(
    ("model", "precision"), [("bert", "mixed_float16"), ("bert_cnn", "mixed_bfloat16")]
)
def test_mixed_precision_follows_float32(plan_for, model, precision):
    _, exact, _ = after_an_epoch(plan_for(model, PLAIN))
    _, losses, weights = after_an_epoch(plan_for(model, PLAIN | {"training.precision": precision}))
    assert losses == pytest.approx(exact, abs=0.03)
    assert losses != exact
    assert weights.dtype == np.float32
    assert keras.config.dtype_policy().name == "float32"


def test_a_step_that_overflows_is_skipped_and_halves_the_scale(plan_for):
    objective = objective_of(plan_for("bert", PLAIN | {"training.precision": "mixed_float16"}))
    train_step, before = TrainStep(objective, STRATEGY), objective.network.get_weights()
    scale, batch = train_step.variables[-2], next(objective.batches(0, 0))
    scale.assign(2.0**40)
    train_step.step(batch, 0)
    np.testing.assert_equal(objective.network.get_weights(), before)
    assert float(scale) == 2.0**39
    scale.assign(8.0)
    train_step.step(batch, 1)
    assert (objective.network.get_weights()[-1] != before[-1]).all()


def test_chain_thaw_trains_the_new_layers_then_each_old_one_then_all(plan_for):
    overrides = {"training.chain_thaw": True, "training.epochs": 1, "training.limit": 20}
    objective = objective_of(plan_for("bert", overrides))
    stages = dict(stages_of(objective))
    old = ["bert", "bert/block_0", "bert/block_1", "pooler"]
    assert list(stages) == ["the new layers", *old, "all layers"]
    before = {weight.path: weight.numpy() for weight in objective.network.weights}
    TrainStep(objective, STRATEGY, stages["bert/block_1"]).step(next(objective.batches(0, 0)), 0)
    moved = {w.path for w in objective.network.weights if (w.numpy() != before[w.path]).any()}
    assert moved == {path for path in before if "block_1" in path}
