"""A restless user, for the endurance test and its long form among the benchmarks."""

from time import monotonic

import numpy as np

from rakelight.core.settings import FRAMEWORKS
from rakelight.gui.runner import wait_while


def fidget(window, rng, count):
    """Make random slider moves, switches, edits, undos and cancels, then wait for the answer."""
    document = window.document
    tracks = [slider.track for slider in window.docks.detection.sliders.values()]
    moves = [
        *[lambda: tracks[rng.integers(3)].setValue(int(rng.integers(300, 700)))] * 5,
        lambda: document.switch(list(FRAMEWORKS)[rng.integers(3)]),
        lambda: document.edit("Paint", document.state.edits.paint(rng.integers(len(document.scan), size=3))),
        lambda: document.edit("Exclude", document.state.edits.exclude(np.arange(rng.integers(500)))),
        document.history.undo,
        document.history.redo,
        document.runner.cancel,
    ]
    for _ in range(count):
        moves[rng.integers(len(moves))]()
        pause(rng.choice([0.001, 0.03, 0.2], p=[0.75, 0.2, 0.05]))
    window.wait_until_idle()
    document.resume()  # the last move may have been a cancel
    window.wait_until_idle()


def pause(seconds):
    end = monotonic() + seconds
    wait_while(lambda: monotonic() < end)
