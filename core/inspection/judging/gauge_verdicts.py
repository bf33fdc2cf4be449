"""Gauges judged against their own limits."""

from rakelight.core.inspection.judging.verdicts import PARTLY_SEEN, UNKNOWN_UNIT, Verdict, judge_length
from rakelight.core.inspection.measuring.readings import READS, Reading


def judge_gauge(reading: Reading, unit: str | None) -> Verdict:
    """Against its own limit. As for a defect, a lower bound can break that, but never meet it."""
    gauge = reading.gauge
    if gauge.limit_mm is None:
        return Verdict("inconclusive", ("It has no limit.",))
    if unit is None:
        return Verdict("inconclusive", (UNKNOWN_UNIT,))
    if reading.value is None:
        return Verdict("inconclusive", ("It has no reading.",))
    name = READS[gauge.kind].capitalize()
    verdict = judge_length(name, reading.value, reading.uncertainty, reading.at_least, gauge.limit_mm, unit)
    return (
        Verdict("inconclusive", (PARTLY_SEEN,)) if verdict.outcome == "pass" and reading.at_least else verdict
    )
