"""Small modules with the signatures of TF Hub's BERT, its preprocessor and elmo/3."""

import tensorflow as tf
import tensorflow_text

from support import tiny_bert

WIDTH, LENGTH = 8, 128
TEXTS = tf.TensorSpec([None], tf.string)


def _write_vocabulary(folder):
    path = folder.with_name(f"{folder.name}-source") / "vocab.txt"
    path.parent.mkdir(parents=True)
    path.write_text("\n".join(tiny_bert.vocabulary()) + "\n")
    return str(path)


def write_bert(folder, length=None, positions=512):
    module, rng = tf.Module(), tf.random.Generator.from_seed(0)
    shapes = [(len(tiny_bert.vocabulary()), WIDTH), (WIDTH, WIDTH)]
    table, kernel = module.weights = [tf.Variable(0.3 * rng.normal(shape)) for shape in shapes]
    module.vocab_file = tf.saved_model.Asset(_write_vocabulary(folder))

    @tf.function(autograph=False)
    def call(inputs, training=False):
        mask = tf.cast(inputs["input_mask"], tf.float32)[..., None]
        tokens = tf.gather(table, inputs["input_word_ids"] + inputs["input_type_ids"])
        tokens += tf.slice(tf.zeros([positions, WIDTH]), [0, 0], tf.shape(tokens)[1:])
        context = tf.reduce_sum(tokens * mask, 1) / tf.reduce_sum(mask, 1)
        sequence = tf.tanh((tokens + context[:, None]) @ kernel)
        sequence = tf.nn.dropout(sequence, 0.1) if training else sequence
        return {"sequence_output": sequence, "pooled_output": sequence[:, 0]}

    names = ("input_word_ids", "input_mask", "input_type_ids")
    for training in (False, True):
        call.get_concrete_function(
            {name: tf.TensorSpec([None, length], tf.int32) for name in names}, training
        )
    root = tf.train.Checkpoint(module=module, trainable_variables=module.weights)
    root.__call__ = call
    tf.saved_model.save(root, str(folder))
    return str(folder)


def write_preprocessor(folder, with_tokenize=True):
    root = tf.train.Checkpoint()
    root.pieces = tensorflow_text.BertTokenizer(
        _write_vocabulary(folder), lower_case=True, token_out_type=tf.int32
    )
    tokenize = tf.function(lambda texts: root.pieces.tokenize(texts), [TEXTS], autograph=False)

    @tf.function(input_signature=[TEXTS], autograph=False)
    def call(texts):
        ids, _ = tensorflow_text.combine_segments(
            [tokenize(texts).merge_dims(1, 2)[:, : LENGTH - 2]], 2, 3
        )
        ids, mask = tensorflow_text.pad_model_inputs(ids, LENGTH)
        return {"input_word_ids": ids, "input_mask": mask, "input_type_ids": 0 * ids}

    root.__call__ = call
    if with_tokenize:
        root.tokenize = tokenize
    tf.saved_model.save(root, str(folder))
    return str(folder)


def write_elmo(folder, resource_variables=True):
    """Writes a TensorFlow 1 module, with a graph for inference and one for training."""
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        tokens, lengths = v1.placeholder(tf.string, [None, None]), v1.placeholder(tf.int32, [None])
        table = v1.Variable(
            tf.random.stateless_normal([999, 4], [0, 0]), use_resource=resource_variables
        )
        mask = tf.sequence_mask(lengths, tf.shape(tokens)[1], tf.float32)[..., None]
        words = tf.gather(table, tf.strings.to_hash_bucket_fast(tokens, 999)) * mask
        first = tf.tanh(tf.concat([tf.cumsum(words, 1), tf.cumsum(words, 1, reverse=True)], -1))
        outputs = {"word_emb": words, "lstm_outputs1": first, "lstm_outputs2": first**2}
        signature = v1.saved_model.predict_signature_def(
            {"tokens": tokens, "sequence_len": lengths}, outputs | {"elmo": first + first**2}
        )
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(session, [], {"tokens": signature})
        builder.add_meta_graph(["train"], {"tokens": signature})
        builder.save()
    (folder / "tfhub_module.pb").write_bytes(b"\x08\x03")
    return str(folder)
