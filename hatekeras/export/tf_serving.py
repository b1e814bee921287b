"""Writes the configuration files and warm-up requests that TF Serving needs for an export."""

import logging
from pathlib import Path

import tensorflow as tf
from google.protobuf import text_format
from tensorflow_serving.apis import prediction_log_pb2
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.atomic import replacing_file
from hatekeras.runs.exports import versions
from hatekeras.scoring.engines import WARMUP_BATCHES

logger = logging.getLogger(__name__)


_MOUNT = "/models/"
BATCHING = """\
# A request of more than 64 texts is split, and one of more than 1,000 is refused.
max_batch_size { value: 1000 }
enable_large_batch_splitting { value: true }
max_execution_batch_size { value: 64 }
batch_timeout_micros { value: 1000 }
max_enqueued_batches { value: 64 }
# The second thread serves short texts while a long one holds the first.
num_batch_threads { value: 2 }
"""


def write_configs(base: Path) -> tuple[Path, Path]:
    """Adds the model at `base` to TF Serving's config files, keeping the user's settings."""
    models, batching = base.parent / "models.config", base.parent / "batching.config"
    config = ModelServerConfig()
    if models.exists():
        try:
            text_format.Parse(models.read_text("utf-8-sig"), config)
        except (text_format.ParseError, UnicodeDecodeError) as error:
            raise HatekerasError(
                f"{models} is not a TF Serving model config ({first_line(error)}). Mend it, or "
                "delete it to get a new one."
            ) from error
    listed = config.model_config_list.config
    if all(model.name != base.name for model in listed):
        listed.add(name=base.name, base_path=_MOUNT + base.name, model_platform="tensorflow")
        with replacing_file(models) as file:
            file.write(text_format.MessageToString(config, as_utf8=True))
    for model in listed:
        folder = base.parent / model.base_path.removeprefix(_MOUNT)
        if model.base_path.startswith(_MOUNT) and not versions(folder):
            logger.warning(
                "%s also lists '%s', which has no export. Remove it.", models, model.name
            )
    if not batching.exists():
        with replacing_file(batching) as file:
            file.write(BATCHING)
    return models, batching


WARMUP_PATH = Path("assets.extra/tf_serving_warmup_requests")


def write_warmup(export_folder: Path, name: str) -> None:
    """Writes one `PredictionLog` record for each batch of texts."""
    with tf.io.TFRecordWriter(str(export_folder / WARMUP_PATH)) as writer:
        for texts in WARMUP_BATCHES:
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.name = name
            request.model_spec.signature_name = tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY
            request.inputs["text"].CopyFrom(tf.make_tensor_proto(list(texts), tf.string))
            writer.write(log.SerializeToString())
