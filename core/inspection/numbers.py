"""Numbers as verdicts, the report, the command line and the window all show them."""

import math
from collections.abc import Iterable
from datetime import datetime

POWERS = {1: "", 2: "²", 3: "³"}


def figure(value: float, digits: int = 3) -> str:
    """To at least `digits` significant digits, and with an exponent only in place of many zeros."""
    if 0 < abs(value) < 1e-5:
        return f"{value:.{digits - 1}e}"
    rounded = float(f"{value:.{digits}g}")
    decimals = digits - 1 - math.floor(math.log10(abs(rounded))) if rounded and math.isfinite(rounded) else 0
    return f"{value:,.{max(decimals, 0)}f}".replace("-", "−")


def coordinates(point: Iterable[float], precision: float) -> str:
    """With the decimals that it takes to show `precision`."""
    decimals = max(0, math.ceil(-math.log10(precision)))
    return ", ".join(f"{value:z.{decimals}f}" for value in point).replace("-", "−")


def shown_unit(unit: str | None) -> tuple[str, float]:
    """The unit in which people read the measures of a scan in `unit`, and how many make one of the scan's."""
    return ("mm", 1000) if unit == "m" else (unit or "units", 1)


def with_unit(length: float, unit: str | None, digits: int = 2) -> str:
    symbol, factor = shown_unit(unit)
    return f"{figure(length * factor, digits)} {symbol}"


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def metric(value: float | None) -> str:
    """A share from 0 to 1, or a dash where it is not defined."""
    return "-" if value is None else f"{value:.4f}"


def time_now() -> str:
    """Local, with its offset from UTC."""
    return datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %z")
