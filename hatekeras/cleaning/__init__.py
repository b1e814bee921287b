"""The text cleaning that runs before tokenisation. Start at `steps.py` and `readings.py`.

Each step is written once, against the operations in `strings.py`. The package `text` implements
those in TensorFlow ops and `scoring.onnx` in plain Python, so both engines clean a text alike.
"""
