"""What the speed benchmarks share."""

import resource
import sys
from time import perf_counter, process_time

from scipy.spatial import cKDTree


def neighbour_search(points):
    """The unit of time that does not depend on the machine."""
    tree = cKDTree(points)
    tree.query(points[tree.indices], 16, workers=2)


def timed(call, *args, **options):
    """Seconds by the clock, and of the processor."""
    start = perf_counter(), process_time()
    call(*args, **options)
    return perf_counter() - start[0], process_time() - start[1]


def seconds(call, *args, **options):
    return timed(call, *args, **options)[0]


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
