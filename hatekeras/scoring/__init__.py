"""Inference: scores texts with a trained model.

resolver.py finds a model and chooses its engine, which is either TensorFlow (saved_model.py) or
ONNX Runtime (onnx/). `Classifier`, in classifier.py, wraps the engine and returns a `Result` for
each text. Only the TensorFlow engine imports TensorFlow, so the light install can do without it.
"""
