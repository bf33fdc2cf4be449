"""Every detection parameter, declared once. Sliders, options and recipes derive from here."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rakelight.core.errors import RakelightError

FrameworkName = Literal["decomposition", "latent", "local"]
FormName = Literal["plane", "cylinder", "sphere"]
Solver = Literal["fast", "pointsgrade"]
Descriptor = Literal["fpfh", "pfh", "tensor"]
OutlierModel = Literal["covariance", "forest", "neighbours"]


@dataclass(frozen=True)
class Slider:
    """A parameter with a logarithmic range."""

    label: str
    low: float
    high: float
    integer: bool = False
    reach: float | None = None
    """If set, only values within this factor of the automatic one are worth a slider's travel."""

    def span(self, automatic: float) -> tuple[float, float]:
        """The ends of the slider, given the value that was chosen for the scan."""
        if self.reach is None:
            return self.low, self.high
        return max(self.low, automatic / self.reach), min(self.high, automatic * self.reach)


SLIDERS = {
    "lam": Slider("Threshold λ", 0.5, 200),
    "k": Slider("Neighbourhood k", 8, 100_000_000, integer=True, reach=8),
    "smoothness": Slider("Smoothness", 0.01, 100),
}


@dataclass(frozen=True)
class FrameworkText:
    """What the window and the command line say about a framework."""

    title: str
    prefer: str
    sliders: dict[str, str]


FRAMEWORKS: dict[FrameworkName, FrameworkText] = {
    "decomposition": FrameworkText(
        "Decomposition",
        "The first choice: fastest, with the sharpest outlines.",
        {
            "lam": "Weight of the sparsity penalty. Higher flags less.",
            "k": "Points in a neighbourhood. Lower loses wide defects, higher narrow ones.",
            "smoothness": "Stiffness of the reference surface. Higher leaves its waves as deviation.",
        },
    ),
    "latent": FrameworkText(
        "Latent variable",
        "Prefer it for wide dents hardly deeper than the noise.",
        {
            "lam": "Prior penalty on the anomaly class. Higher flags less.",
            "k": "Points in a neighbourhood. Lower loses wide defects, higher narrow ones.",
            "smoothness": "Coupling between neighbours' labels. Higher gives rounder regions.",
        },
    ),
    "local": FrameworkText(
        "Local geometry",
        "Prefer it for lost or changed texture, which has no depth.",
        {
            "lam": "Threshold on the outlier score. Higher flags less.",
            "k": "Points in a descriptor's neighbourhood. Higher favours wider defects.",
            "smoothness": "Smoothing of the score over the surface. Higher drops specks.",
        },
    ),
}

PUBLISHED = FrameworkText(
    "PointSGRADE as published",
    "PointSGRADE as published: slow, and made for gently curved sheets.",
    {
        "lam": "Weight of the sparsity penalty, times 100. Higher flags less.",
        "k": "Most neighbours from which a point is predicted.",
        "smoothness": "Width of the neighbours' weights. Higher gives a stiffer reference.",
    },
)


def _slider(name: str, description: str) -> Any:
    return Field(None, ge=SLIDERS[name].low, le=SLIDERS[name].high, description=description)


class Checked(BaseModel):
    """Values that a user gives: immutable, finite and with no unknown names."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def changed(self, **changes: object) -> Self:
        """A checked copy with some values replaced."""
        try:
            return self.model_validate({**self.model_dump(), **changes})
        except ValidationError as error:
            raise RakelightError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """The first fault that pydantic found, as one sentence."""
    fault = error.errors()[0]
    name, why = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"{name} cannot be {fault['input']!r}: {why[0].lower()}{why[1:]}." if name else f"{why}."


class Settings(Checked):
    """What to detect with. A slider that is None is chosen for the scan."""

    framework: FrameworkName = Field("decomposition", description="The method of detection.")
    lam: float | None = _slider("lam", "λ: higher flags less.")
    k: int | None = _slider("k", "Points in a neighbourhood: higher favours wider defects.")
    smoothness: float | None = _slider("smoothness", "Higher gives a stiffer reference, or smoother labels.")
    flip: bool = Field(False, description="Swap outside and inside, so that dents become bumps.")
    form: FormName | None = Field(None, description="What the part should be: plane, cylinder or sphere.")
    include_table: bool = Field(False, description="Inspect the table that the part lies on, too.")
    solver: Solver = Field("fast", description="Decomposition: pointsgrade is the slow, published form.")
    descriptor: Descriptor = Field("fpfh", description="Local geometry: what describes a neighbourhood.")
    outlier_model: OutlierModel = Field("covariance", description="Local geometry: what scores descriptors.")

    def sliders(self) -> tuple[float, int, float]:
        """λ, k and smoothness, once none is left to be chosen."""
        if self.lam is None or self.k is None or self.smoothness is None:
            raise ValueError("These settings leave a slider to be chosen for the scan.")
        return self.lam, self.k, self.smoothness
