"""Numbers as verdicts, the report, the command line and the window all show them."""

import math
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from rakelight.core.scan import MILLIMETRES_PER_UNIT

POWERS = {1: "", 2: "²", 3: "³"}


def figure(value: float, digits: int = 3) -> str:
    """To at least `digits` significant digits, and with an exponent only in place of many zeros."""
    if 0 < abs(value) < 1e-5:
        return f"{value:.{digits - 1}e}"
    rounded = float(f"{value:.{digits}g}")
    decimals = digits - 1 - math.floor(math.log10(abs(rounded))) if rounded and math.isfinite(rounded) else 0
    return f"{value:,.{max(decimals, 0)}f}".replace("-", "−")


def measured(value: float, uncertainty: float) -> str:
    """Such as 1.8 ± 0.3, with no digit that the uncertainty does not support, and four at most.

    The uncertainty is rounded up to one digit, or to two if the first would be a 1.
    """
    if not 0 < uncertainty < math.inf:
        return figure(value)
    place = math.floor(math.log10(uncertainty / 2))
    place = max(place, math.floor(math.log10(abs(value))) - 3) if value else place
    spread = max(1, math.ceil(round(uncertainty / 10.0**place, 6))) * 10.0**place
    decimals = max(-place, 0)
    return f"{round(value, -place):z,.{decimals}f} ± {spread:,.{decimals}f}".replace("-", "−")


def size(value: float, uncertainty: float, at_least: bool = False) -> str:
    """A measure that cannot be negative. A bound is given as far as it is sure, and so has no ±."""
    if at_least:
        return (
            f"≥ {figure(value - uncertainty, 2 if uncertainty else 3)}" if value > uncertainty else "unknown"
        )
    return f"< {figure(value + uncertainty, 2)}" if uncertainty >= value > 0 else measured(value, uncertainty)


def plain(value: float, digits: int = 12) -> str:
    """As a person would type it: with no exponent, and no zeros at the end."""
    return format(Decimal(f"{value:.{digits}g}"), "f")


def signed(value: float) -> str:
    """A tick of a scale of deviations, such as +0.25."""
    return f"{'+' * (value > 0)}{plain(value, 3)}".replace("-", "−")


def coordinates(point: Iterable[float], precision: float) -> str:
    """With the decimals that it takes to show `precision`."""
    decimals = max(0, math.ceil(-math.log10(precision)))
    return ", ".join(f"{value:z.{decimals}f}" for value in point).replace("-", "−")


def shown_unit(unit: str | None) -> tuple[str, float]:
    """The unit in which people read the measures of a scan in `unit`, and how many make one of the scan's."""
    return ("mm", 1000) if unit == "m" else (unit or "units", 1)


def limit_unit(unit: str | None, power: int = 1) -> tuple[str, float]:
    """The unit in which the limits for a scan in `unit` are typed and shown, and its size in millimetres."""
    symbol = shown_unit(unit or "mm")[0]
    return symbol + POWERS[power], MILLIMETRES_PER_UNIT[symbol] ** power


def as_limit(millimetres: float, unit: str | None, power: int = 1) -> str:
    symbol, size = limit_unit(unit, power)
    return f"{plain(millimetres / size, 6)} {symbol}"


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
