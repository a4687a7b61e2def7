"""From coded rows to a `Problem`, in one pass."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regreport.arrays import Floats, Ints
from regreport.data.design import Design
from regreport.data.interactions import factors_of, products
from regreport.data.terms import Rows, Variable, with_positions
from regreport.errors import DataError, SpecError
from regreport.kernels.blas import one_blas_thread
from regreport.kernels.factor import Factor
from regreport.spec import Family, Spec
from regreport.stats.inference.row_source import Imputations, RowSource, repeat
from regreport.stats.inference.sampling import SamplingDesign, Strata
from regreport.stats.linear.least_squares import LinearModel
from regreport.stats.model import Model
from regreport.stats.prepare import imputation
from regreport.stats.prepare.curve_imputation import with_curves_kept
from regreport.stats.prepare.redundancy import screen
from regreport.stats.problem import Problem

FEWEST_ROWS = 3


@dataclass(frozen=True)
class _Summary:
    """The factor of some rows, and what the sampling design needs to know of them."""

    factor: Factor
    rows: int
    weight_squares: float
    lightest: float
    heaviest: float
    answers: Floats
    """Up to three different values of the response."""
    clusters: list[Ints]
    strata: list[pd.DataFrame]
    """The rows and weights in each stratum, and in each of its clusters."""

    @classmethod
    def of(cls, rows: Rows) -> "_Summary":
        weights = rows.weights_or_ones
        return cls(
            factor=Factor.of(rows.values, rows.weights),
            rows=len(weights),
            weight_squares=np.square(weights).sum(),
            lightest=weights.min(),
            heaviest=weights.max(),
            answers=_few_values(rows.values[-1]),
            clusters=[] if rows.clusters is None else [np.unique(rows.clusters)],
            strata=[] if rows.strata is None else [_by_stratum(rows, weights)],
        )

    def merged(self, other: "_Summary") -> "_Summary":
        return _Summary(
            factor=self.factor.merged(other.factor),
            rows=self.rows + other.rows,
            weight_squares=self.weight_squares + other.weight_squares,
            lightest=min(self.lightest, other.lightest),
            heaviest=max(self.heaviest, other.heaviest),
            answers=_few_values(np.append(self.answers, other.answers)),
            clusters=self.clusters + other.clusters,
            strata=self.strata + other.strata,
        )

    def sampling(self, spec: Spec) -> SamplingDesign:
        total, kind = self.factor.weight, None if spec.weights is None else spec.weight_kind
        cases = round(total) if kind == "frequency" else self.rows
        return SamplingDesign(
            rows=self.rows,
            cases=cases,
            kish=float(total**2 / self.weight_squares) if kind == "sampling" else cases,
            weight_kind=kind,
            requested=spec.errors,
            lightest=float(self.lightest * self.rows / total),
            heaviest=float(self.heaviest * self.rows / total),
            clusters=len(np.unique(np.concatenate(self.clusters))) if self.clusters else None,
            strata=self._strata(kind == "frequency") if self.strata else None,
        )

    def _strata(self, frequencies: bool) -> Strata:
        groups = pd.concat(self.strata).groupby("stratum")
        if self.clusters:
            units = groups["cluster"].nunique()
        else:
            units = groups["sum" if frequencies else "size"].sum()
        return Strata(units.index.to_numpy(), units.to_numpy().round().astype(np.int64))


def _few_values(values: Floats) -> Floats:
    low, high = values.min(), values.max()
    return np.unique([low, high, values[np.argmax((values > low) & (values < high))]])


def _by_stratum(rows: Rows, weights: Floats) -> pd.DataFrame:
    clusters = 0 if rows.clusters is None else rows.clusters
    frame = pd.DataFrame({"stratum": rows.strata, "cluster": clusters, "weight": weights})
    return frame.groupby(["stratum", "cluster"])["weight"].agg(["size", "sum"]).reset_index()


@one_blas_thread
def reduce(design: Design, family: Family | None = None) -> Problem:
    """Every model needs the factor, to find redundant columns. A segment is given its `family`."""
    spec, frequencies = design.spec, design.frequencies
    imputations, set_aside = _imputed(design)
    if imputations is None:
        blocks = design.map_model("Reducing rows", _Summary.of)
        if (first := next(blocks, None)) is None:
            raise DataError("No row has all that the analysis needs.")
        reduced = [functools.reduce(_Summary.merged, blocks, first)]
    else:
        frequencies = False  # they have become repeated rows
        draws = range(len(imputations.draws))
        reduced = [_Summary.of(imputations.completed(number)) for number in draws]
    sampling = reduced[0].sampling(spec)
    if imputations is not None:
        sampling = replace(sampling, rows=design.ledger.rows_used, imputations=len(reduced))
    _check_enough(sampling, spec)

    pooled = functools.reduce(Factor.merged, (part.factor for part in reduced))
    pooled = pooled.scaled(1 / len(reduced))
    screened = screen(
        pooled,
        design.model_terms,
        design.response,
        cases=sampling.cases,
        intercept=spec.intercept is not False,
        forced=spec.include,
        set_aside={**set_aside, **design.set_aside},
    )
    if family is None:
        # Only a linear model can do without an intercept.
        either_or = len(reduced[0].answers) == 2 and spec.intercept is True
        nps = design.response.scale is not None and design.response.scale.nps
        automatic: Family = "logistic" if either_or and not nps else "linear"
        family = automatic if spec.family == "auto" else spec.family
    factors = [part.factor.take(screened.kept) for part in reduced]
    return Problem(
        spec=spec,
        response=design.response,
        terms=screened.terms,
        set_aside=screened.set_aside,
        sampling=sampling,
        source=RowSource(design, screened.kept, frequencies, imputations),
        make_model=functools.partial(_model_class(family), factors, pooled.take(screened.kept)),
    )


def _model_class(family: Family) -> Callable[..., Model]:
    if family == "linear":
        return LinearModel
    # Imported here, so that a linear analysis loads none of its kernels.
    from regreport.stats.likelihood.logit_model import LogitModel

    return functools.partial(LogitModel, family)


def _check_enough(sampling: SamplingDesign, spec: Spec) -> None:
    if sampling.cases < FEWEST_ROWS:
        raise DataError(
            f"Too few rows: a regression needs at least {FEWEST_ROWS}, and only {sampling.cases} "
            "can be used.",
            "Supply more rows, or choose columns with fewer gaps.",
        )
    if sampling.errors == "newey_west" and sampling.weight_kind == "frequency":
        raise SpecError(
            "Newey-West errors need one case in each row, in time order, and frequency weights "
            "put several in a row. Use errors='robust', or weight_kind='precision' for averages."
        )
    if sampling.clusters == 1:
        raise DataError(
            f"Every row used has the same {spec.cluster!r}, so errors cannot be estimated from "
            "the clusters.",
            "Name another column for cluster, or none.",
        )
    if sampling.strata and not sampling.df:
        raise DataError(
            f"Every stratum of {spec.strata!r} has only one "
            f"{'cluster' if sampling.clusters else 'case'}, so errors cannot be estimated.",
            "Strata are the groups within which the sample was drawn. Name another column for "
            "strata, or none.",
        )


def _imputed(design: Design) -> tuple[Imputations | None, dict[str, str]]:
    if design.spec.missing != "impute":
        return None, {}
    variables = [variable for term in design.model_terms for variable in term.variables]
    width = sum(len(variable.columns) for variable in variables) + 1
    _check_fits_in_memory(design.ledger.rows_used, width)
    blocks = list(design.map_model("Gathering rows", replace))
    if not blocks:
        return None, {}
    rows = Rows.joined(blocks)
    if design.frequencies and rows.weights is not None:
        _check_fits_in_memory(int(rows.weights.sum()), width)
        rows = repeat(replace(rows, weights=None), rows.weights.astype(np.int64))
    if not np.isnan(rows.values).any():
        return None, {}
    set_aside = imputation.unimputable(rows, variables)
    usable = imputation.usable_columns(variables, set_aside)
    # The draws are made under the usual reference levels, so that `reference` changes no fit.
    drawn = imputation.impute(_recoded(rows, variables, usual=True), usable, design.spec.seed)
    drawn = with_curves_kept(drawn, variables, usable, design.spec.seed)
    if any(variable.usual_place for variable in variables):
        each = (
            _recoded(drawn.completed(n), variables, usual=False) for n in range(len(drawn.draws))
        )
        drawn = Imputations(rows, drawn.cells, np.array([own.values[drawn.cells] for own in each]))
    return drawn, set_aside


def _recoded(rows: Rows, variables: Sequence[Variable], *, usual: bool) -> Rows:
    """From the chosen reference levels to the usual ones, or back."""
    if not any(variable.usual_place for variable in variables):
        return rows
    values = rows.values.copy()
    for variable, own in with_positions(variables):
        if place := variable.usual_place:
            order = np.insert(np.arange(1, len(own) + 1), place, 0)
            every_level = np.vstack([1 - values[own].sum(axis=0), values[own]])
            values[own] = every_level[order if usual else order.argsort()][1:]
    if factors := factors_of(variables):
        columns = [column for variable in variables for column in variable.columns]
        values[-1 - len(factors) : -1] = products(values, columns, factors)
    return replace(rows, values=values)


def _check_fits_in_memory(rows: int, width: int) -> None:
    if rows * width > imputation.MOST_CELLS:
        raise DataError(
            f"Imputation works in memory on at most {imputation.MOST_CELLS:,} values, and these "
            f"data have {rows * width:,}.",
            "Use missing='listwise', fewer predictors or a sample.",
        )
