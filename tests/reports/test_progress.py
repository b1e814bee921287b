import logging
from types import SimpleNamespace

import pytest

from hatekeras.reports import progress
from hatekeras.reports.progress import StepProgress, format_duration


@pytest.mark.parametrize(("seconds", "text"), [(4.4, "4s"), (125, "2m 05s"), (7500, "2h 05m")])
def test_durations(seconds, text):
    assert format_duration(seconds) == text


@pytest.fixture
def two_steps(monkeypatch):
    """Takes two of ten steps, 20 seconds apart, after a slow start."""
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=iter([500, 520]).__next__))

    def take():
        with StepProgress(steps_per_epoch=5, epochs=2) as shown:
            shown.advance()
            shown.advance()

    return take


def test_a_log_gets_lines_with_the_time_left(two_steps, caplog):
    with caplog.at_level(logging.INFO, "hatekeras"):
        two_steps()
    assert caplog.messages == ["Step 2/10, epoch 1/2, about 2m 40s left"]


def test_a_terminal_gets_a_bar(two_steps, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    two_steps()
    shown = capsys.readouterr().err
    assert all(part in shown for part in ("━", "20%", "about 2m 40s left"))
