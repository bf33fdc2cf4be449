"""The order in which a lot's parts deserve attention."""

from collections.abc import Iterable

from rakelight.core.batch.summary import Row
from rakelight.core.report.lot import TITLES
from rakelight.core.scan import MILLIMETRES_PER_UNIT


def ranked(rows: Iterable[Row]) -> list[Row]:
    """Worst first: by verdict, then by the deepest defect, then by the number of suspects."""
    return sorted(rows, key=_rank)


def _rank(row: Row) -> tuple[int, float, float]:
    order, verdict = list(TITLES), row.get("verdict", "")
    depth = _number(row.get("max_depth")) * MILLIMETRES_PER_UNIT.get(row.get("unit") or "", 1)
    return order.index(verdict if verdict in order else "error"), -depth, -_number(row.get("suspects"))


def _number(cell: object) -> float:
    """A row that was read from the summary holds text."""
    try:
        return float(str(cell))
    except ValueError:
        return 0
