"""Gauges judged against their own limits."""

from rakelight.core.inspection.judging.verdicts import PARTLY_SEEN, UNKNOWN_UNIT, Verdict, judge_length
from rakelight.core.inspection.measuring.readings import READS, Reading
from rakelight.core.inspection.numbers import as_limit
from rakelight.core.scan import MILLIMETRES_PER_UNIT


def judge_gauge(reading: Reading, unit: str | None) -> Verdict:
    """Against its own limits. As for a defect, a lower bound can break the upper one, but never meet it."""
    gauge = reading.gauge
    if not gauge.has_limit:
        return Verdict("inconclusive", ("It has no limit.",))
    if unit is None:
        return Verdict("inconclusive", (UNKNOWN_UNIT,))
    if reading.value is None:
        return Verdict("inconclusive", ("It has no reading.",))
    name, size = READS[gauge.kind].capitalize(), abs(reading.value)
    if (least := gauge.lower_limit_mm) is not None:
        margin = size - least / MILLIMETRES_PER_UNIT[unit]
        if margin < reading.uncertainty:
            sure = margin < -reading.uncertainty and not reading.at_least
            reason = (
                f"{name} {reading.figure(unit)} {'is' if sure else 'may be'} under {as_limit(least, unit)}."
            )
            return Verdict("fail" if sure else "inconclusive", (reason,))
    if gauge.limit_mm is None:
        return Verdict("pass")
    verdict = judge_length(name, size, reading.uncertainty, reading.at_least, gauge.limit_mm, unit)
    return (
        Verdict("inconclusive", (PARTLY_SEEN,)) if verdict.outcome == "pass" and reading.at_least else verdict
    )
