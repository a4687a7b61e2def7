"""The experiments of the two papers, run on simulated data with the product's own code."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from regreport import datasets
from regreport.data.sources import open_dataset
from regreport.document.beal_report import beal_document
from regreport.document.retzer_report import collinearity_document
from regreport.errors import SpecError
from regreport.report import Report
from regreport.result import result
from regreport.rivals import settled_design
from regreport.spec import ReportSpec, Spec
from regreport.stats import beal as _beal
from regreport.stats import retzer as _retzer
from regreport.stats.prepare.reduction import reduce

__all__ = ["BealStudy", "CollinearityStudy", "beal", "collinearity"]

_Coefficient = Annotated[float, Field(ge=-1e12, le=1e12)]
_PARAMETERS: dict[str, tuple[Any, str]] = {
    "n": (Annotated[int, Field(ge=15, le=1_000_000)], "a whole number from 15 to 1,000,000"),
    "seed": (Annotated[int, Field(ge=0, lt=2**63)], "a whole number, 0 or more"),
    "rho": (Annotated[float, Field(ge=-0.9999, le=0.9999)], "a number from -0.9999 to 0.9999"),
    "noise": (Annotated[float, Field(ge=1e-12, le=1e12)], "a number from 1e-12 to 1e12"),
    "coefficients": (
        tuple[_Coefficient, _Coefficient] | Literal["normal"],
        "the two ends of a range, such as (10, 100), or 'normal'",
    ),
}
Value = TypeVar("Value")


@result
class BealStudy(_beal.BealResult):
    """A row per method: `percent_correct`, and `paper` where the paper has this sample size."""

    def report(self, **options: Any) -> Report:
        """This run and the paper's two sample sizes, with the options of `ReportSpec`."""
        chosen, own = _report_options(options), self.settings
        others = [
            beal(n, own.seed, noise=own.noise, coefficients=own.coefficients)
            for n in _beal.PAPER
            if n != own.n
        ]
        return Report(beal_document([self, *others], chosen), chosen)


@result
class CollinearityStudy(_retzer.RetzerResult):
    """A row per predictor: its information, and its ranks by information and by p-value."""

    def report(self, **options: Any) -> Report:
        """The paper's tables and the sweep, with the options of `ReportSpec`."""
        chosen = _report_options(options)
        return Report(collinearity_document(self, chosen), chosen)


def beal(
    n: int = 1000,
    seed: int = 1,
    *,
    noise: float = _beal.NOISE,
    coefficients: _beal.Coefficients = _beal.COEFFICIENTS,
) -> BealStudy:
    """How often each of nine methods finds the true model, over all 2,046 models of Beal's design.

    Parameters
    ----------
    n, seed : int
        The sample size, and the seed of the simulation.
    noise : float
        The error's standard deviation.
    coefficients : (low, high) or "normal"
        Uniform between two ends, or N(0, 1). The default is calibrated to the paper's results.

    Returns
    -------
    BealStudy
        A row per method, with `.by_group`, `.by_size` and `.report()`.

    Examples
    --------
    >>> beal().table.percent_correct.idxmax()
    'sbc'
    """
    law = _checked("coefficients", coefficients)
    if law != "normal" and (law[0] > law[1] or not any(law)):
        raise SpecError(f"coefficients must run from low to high and not both be 0, not {law!r}.")
    settings = _beal.BealSettings(
        _checked("n", n), _checked("seed", seed), _checked("noise", noise), law
    )
    predictors = datasets.beal(settings.n, settings.seed).drop(columns="y")
    return BealStudy(settings=settings, models=_beal.run(predictors, settings))


def collinearity(rho: float = 0.7, n: int = 1000, seed: int = 1) -> CollinearityStudy:
    """Retzer and Pflughoeft's experiment: y = x1 + x3 + noise, and x4 correlates with x3 at `rho`.

    Parameters
    ----------
    rho : float
        The correlation of x3 and x4.
    n, seed : int
        The sample size, and the seed of the simulation.

    Returns
    -------
    CollinearityStudy
        A row per predictor, with the paper's other tables, `.sweep` and `.report()`.

    Examples
    --------
    >>> collinearity().table["rank"].tolist()
    [1, 4, 2, 3]
    """
    rho, n, seed = _checked("rho", rho), _checked("n", n), _checked("seed", seed)
    dataset = open_dataset(datasets.collinearity(rho, n, seed))
    problem = reduce(settled_design(dataset, Spec(response="y", predictors=_retzer.TERMS)))
    return CollinearityStudy(problem=problem, rho=rho, n=n, seed=seed)


def _checked(name: str, value: Value) -> Value:
    kind, expected = _PARAMETERS[name]
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError:
        raise SpecError(f"{name} must be {expected}, not {value!r}.") from None


def _report_options(options: dict[str, Any]) -> ReportSpec:
    """Validated through a `Spec`, which explains what is wrong with an option."""
    return Spec.of({"response": "y", "report": options}).report
