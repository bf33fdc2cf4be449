"""Work that is shared among the cores."""

import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rakelight.core.support.blas import one_blas_thread
from rakelight.core.support.kernels import each_of, in_chunks


@pytest.mark.parametrize("count", [0, 1, 7, 1000])
def test_pieces_cover_a_range_once_and_in_order(count):
    assert [n for piece in in_chunks(range, count) for n in piece] == list(range(count))


def test_work_may_share_out_work_of_its_own():
    sums = each_of(lambda n: sum(each_of(abs, range(n))), range(40))
    assert sums == [sum(range(n)) for n in range(40)]


def test_a_fault_in_any_piece_reaches_the_caller_and_leaves_nothing_running():
    for faulty in range(8):
        running = set()

        def work(n, faulty=faulty, running=running):
            if n == faulty:
                raise KeyError(n)
            running.add(n)
            threading.Event().wait(0.005)
            running.remove(n)

        with pytest.raises(KeyError):
            each_of(work, range(8))
        assert not running


def test_blas_gets_its_threads_back_after_the_last_of_overlapping_limits():
    def threads():
        return max(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")

    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == 1
        second.__exit__(None, None, None)
        assert threads() == 2
