"""Numbers and settings in the words that the report and the command line share."""

import math

from rakelight.core.inspection.findings import Findings
from rakelight.core.settings import FRAMEWORKS, SLIDERS


def figure(value: float, digits: int = 3) -> str:
    """To at least `digits` significant digits, and never with an exponent."""
    rounded = float(f"{value:.{digits}g}")
    decimals = digits - 1 - math.floor(math.log10(abs(rounded))) if rounded and math.isfinite(rounded) else 0
    return f"{value:,.{max(decimals, 0)}f}"


def with_unit(value: float, unit: str | None) -> str:
    return f"{figure(value, 2)} {unit or 'units'}"


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def settings_used(findings: Findings) -> dict[str, str]:
    """By label: the framework, the sliders, and any other setting that is not at its default."""
    used, automatic = findings.result.settings, findings.result.automatic
    words = {"Framework": FRAMEWORKS[used.framework].title}
    for name, slider in SLIDERS.items():
        value = getattr(used, name)
        number = f"{value:,}" if slider.integer else f"{value:.4g}"
        words[slider.label] = f"{number} (automatic)" if value == getattr(automatic, name) else number
    return words | labelled(used.model_dump(exclude_defaults=True, exclude={"framework", *SLIDERS}))


def labelled(options: dict[str, object]) -> dict[str, str]:
    """Options by name, as words."""
    return {name.replace("_", " ").capitalize(): _word(value) for name, value in options.items()}


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, tuple) else str(value)
