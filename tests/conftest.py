import threading

import pytest

POOLS = ("rakelight-kernel",)
"""Threads that are meant to outlive a job."""


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    new = [thread for thread in set(threading.enumerate()) - before if not thread.name.startswith(POOLS)]
    for thread in new:
        thread.join(2)
    assert not [thread.name for thread in new if thread.is_alive()]
