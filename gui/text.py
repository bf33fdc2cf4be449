"""Numbers as the window shows them."""

import numpy as np

from rakelight.core.inspection.numbers import shown_unit

POWERS = {1: "", 2: "²", 3: "³"}


def number(value: float, digits: int = 3) -> str:
    """To `digits` significant figures, or whole, with an exponent only where there would be many zeros."""
    if abs(value) >= 10 ** (digits - 1):
        text = f"{value:,.0f}"
    elif 0 < abs(value) < 1e-5:
        text = f"{value:.{digits - 1}e}"
    else:
        text = np.format_float_positional(value, digits, fractional=False, trim="-")
    return text.replace("-", "−")


def length(value: float, unit: str | None, digits: int = 2) -> str:
    """A length in the scan's `unit`, in the unit that the report uses too."""
    symbol, factor = shown_unit(unit)
    return f"{number(value * factor, digits)} {symbol}"


def position(point: np.typing.ArrayLike, precision: float) -> str:
    """Coordinates, with the decimals that it takes to show `precision`."""
    decimals = max(0, int(np.ceil(-np.log10(precision))))
    return ", ".join(f"{value:z.{decimals}f}" for value in np.ravel(point)).replace("-", "−")


def metric(value: float | None) -> str:
    """A share from 0 to 1, or a dash where it is not defined."""
    return "–" if value is None else f"{value:.4f}"
