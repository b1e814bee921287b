"""The requests that TF Serving replays before it takes traffic."""

from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

WARMUP_PATH = Path("assets.extra/tf_serving_warmup_requests")
# Between them they take every branch of the graph, several windows included.
PROBE_TEXTS = (
    "Good morning, everyone.",
    "",
    "RT @name: sooooo late &amp; cold :( #mondaymorning https://example.com Café 🙂 l 4 t e",
    "This sentence is repeated until it fills more than one window. " * 15,
)
WARMUP_BATCHES = (PROBE_TEXTS[:1], PROBE_TEXTS)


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
