"""Covers a long text with sliding windows of `size` tokens that overlap by a quarter or more.

The functions use only arithmetic, so that they work on both integers and tensors.
"""

from typing import Any


def window_count(length: Any, size: int) -> Any:
    """Returns the number of windows for `length` tokens. An empty text gets one empty window."""
    return 1 + (_above_zero(length - size) + _stride(size) - 1) // _stride(size)


def window_start(number: Any, length: Any, size: int) -> Any:
    """The last window ends where the text does, so that it is never a short fragment."""
    start = number * _stride(size)
    return start - _above_zero(start - _above_zero(length - size))


def _stride(size: int) -> int:
    return size - size // 4


def _above_zero(value: Any) -> Any:
    return (value + abs(value)) // 2
