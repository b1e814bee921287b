"""Cleaning and tokenizing, as TensorFlow ops. `TextCleaner` is the public part."""

from hatekeras.text.layer import TextCleaner

__all__ = ["TextCleaner"]
