"""The ONNX engine, which scores texts with 8-bit weights and needs no TensorFlow.

building.py writes a run's ONNX export, and engine.py runs one. The graph contains only the network.
Cleaning, tokenising and language detection run in Python, and must match the ops in `text/`.
"""
