"""The what-if simulator as plain data: a few averages for each driver, and no respondent's row."""

from regreport.document.plain import Plain


class Slider(Plain):
    label: str
    detail: str
    """Its scale, and whether its link is unclear."""
    yes_no: bool
    """Whether a move is a part of those who can change their answer, and not points."""
    reach: float
    """The largest move either way."""
    changes: tuple[float, ...]
    margins: tuple[float, ...]
    """Both at evenly spaced moves from -reach to reach. A margin has the sign of its move."""

    @property
    def step(self) -> float:
        return 0.05 if self.yes_no else 0.1 if self.reach <= 2 else 1


class Simulator(Plain):
    """The numbers of `stats.analyses.scenario_tables`, which says how they are combined."""

    title: str
    instructions: str
    outcome: str
    """What is predicted, such as "Average “Satisfaction”"."""
    level: float
    """Its value now."""
    signed_level: bool = False
    ends: tuple[float, float] | None = None
    """Of the response's scale, which a straight line can run past."""
    unit: str
    """Of a change, such as "percentage points"."""
    decimals: int
    confidence: str
    sliders: tuple[Slider, ...]
    correlations: tuple[tuple[float, ...], ...]
    sums: tuple[float, ...]
    curvatures: tuple[float, ...]
    notes: tuple[str, ...]

    @property
    def overrun(self) -> str:
        return "This is past the end of the scale, so the model does not hold for so large a move."
