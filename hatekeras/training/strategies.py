"""Chooses the devices to train on, and keeps workers synchronised."""

import json
import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import get_args

import keras
import tensorflow as tf

from hatekeras.errors import HatekerasError, first_line, suggest
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.runtime import StrategyName

logger = logging.getLogger(__name__)

_EXAMPLE = '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}'


def make_strategy(name: StrategyName) -> tf.distribute.Strategy:
    """Returns the `tf.distribute` strategy of that name, and logs its devices.

    Call it before any TensorFlow op runs, or a multi-worker strategy can no longer be created.
    """
    strategy = _shared_strategy(name)
    devices, replicas = tf.config.list_logical_devices("GPU"), strategy.num_replicas_in_sync
    if replicas == 1:
        logger.info("Training on %s", _named(devices[:1]))
    else:
        logger.info("Training on %s. Devices that share each batch: %d", _named(devices), replicas)
    return strategy


# Each strategy is created once per process. A second instance would give its collective ops, such
# as all-reduce, the same ids as the first one's, and TensorFlow would then fail.
@cache
def _shared_strategy(name: StrategyName) -> tf.distribute.Strategy:
    if name == "multi-worker":
        logger.info("Waiting for the other workers in TF_CONFIG")
        with explain_device_errors():
            return tf.distribute.MultiWorkerMirroredStrategy()
    gpus = tf.config.list_logical_devices("GPU")
    if name == "auto":
        return _shared_strategy("mirrored" if len(gpus) > 1 else "single")
    if name == "single":
        return tf.distribute.get_strategy()
    return tf.distribute.MirroredStrategy(gpus or tf.config.list_logical_devices("CPU"))


def _named(gpus: Sequence[tf.config.LogicalDevice]) -> str:
    if gpus:
        return ", ".join(gpu.name.removeprefix("/device:") for gpu in gpus)
    return "the CPU, as TensorFlow sees no GPU (an NVIDIA one needs pip install '.[gpu]')"


@contextmanager
def model_scope(
    settings: TrainingSettings, strategy: tf.distribute.Strategy, fold: int = 0
) -> Iterator[None]:
    """Layers that are built in this block get training's random seed, dtype policy and devices."""
    # Each fold has its own seed. With a plain `seed + fold`, fold 1 of seed 0 would repeat fold 0
    # of seed 1, so the fold is multiplied by a large prime.
    keras.utils.set_random_seed((settings.seed + 1_000_003 * fold) % 2**31)
    earlier = keras.config.dtype_policy()
    keras.config.set_dtype_policy(settings.precision)
    try:
        with strategy.scope():
            yield
    finally:
        keras.config.set_dtype_policy(earlier)


def broadcast_metrics(
    strategy: tf.distribute.Strategy, metrics: dict[str, float]
) -> dict[str, float]:
    """Broadcasts the first worker's metrics, so that all workers stop early at the same epoch."""
    first_workers = _all_gather(strategy, list(metrics.values()))[0]
    return dict(zip(metrics, first_workers, strict=True))


def require_same_step(strategy: tf.distribute.Strategy, step: int) -> None:
    if any(other != [step] for other in _all_gather(strategy, [step])):
        raise HatekerasError(
            "The workers would start from different checkpoints. Give --resume to all or to none, "
            "and a --workdir that they share, or copy the chief's runs/ to the others."
        )


def _all_gather(strategy: tf.distribute.Strategy, values: list[float]) -> list[list[float]]:
    """Returns the `values` of every replica in the cluster. All workers must call it together."""
    if not isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy):
        return [values]
    own = strategy.run(lambda: tf.constant([values], tf.float64))
    return strategy.gather(own, axis=0).numpy().tolist()


@contextmanager
def explain_device_errors() -> Iterator[None]:
    """Turns TensorFlow's out-of-memory and lost-worker errors into messages with a remedy."""
    errors = tf.errors
    try:
        yield
    except errors.ResourceExhaustedError as error:
        raise HatekerasError(
            "The device ran out of memory. Pass --set training.accumulation=4 or more, which gives "
            "the same steps in smaller parts, or lower text.max_length."
        ) from error
    except (errors.UnavailableError, errors.AbortedError, errors.DeadlineExceededError) as error:
        raise HatekerasError(
            f"Another worker stopped or cannot be reached ({first_line(error)}). Start them all "
            "again with --resume."
        ) from error


def is_chief(strategy: StrategyName) -> bool:
    """Whether this process is the chief, the one worker that writes checkpoints and the run.

    It raises `HatekerasError` if the strategy's name or `TF_CONFIG` is invalid.
    """
    names = get_args(StrategyName)
    if strategy not in names:
        raise HatekerasError(f"There is no strategy {strategy!r}. {suggest(strategy, names)}")
    if strategy != "multi-worker":
        return True
    try:
        config = json.loads(os.environ["TF_CONFIG"])
        cluster, kind, index = config["cluster"], config["task"]["type"], config["task"]["index"]
        addresses = [address for listed in cluster.values() for address in listed]
        is_valid = (
            set(cluster) <= {"chief", "worker"}
            and int(index) in range(len(cluster[kind]))
            and len(set(addresses)) == len(addresses)
            and all(re.fullmatch(r".+:\d+", address) for address in addresses)
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise HatekerasError(
            "--strategy multi-worker needs TF_CONFIG to list every worker's own HOST:PORT and to "
            f"name this one among them. Set it to JSON such as {_EXAMPLE}."
        )
    return (kind, int(index)) == ("chief" if "chief" in cluster else "worker", 0)
