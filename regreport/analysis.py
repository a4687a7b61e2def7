"""The analysis object: data and a spec in, results out."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from regreport.arguments import holds_models, model_name, named_items, one_of, term_list
from regreport.data.dataset import Dataset
from regreport.data.names import resolve
from regreport.data.sources import READING_OPTIONS, open_dataset
from regreport.data.stacking import stack
from regreport.document.compose import compose
from regreport.document.language.claims import measure_of
from regreport.document.language.naming import names_of
from regreport.errors import SpecError
from regreport.files import PathLike, expanded
from regreport.kernels.blas import one_blas_thread
from regreport.preparation import Prepared
from regreport.report import Report
from regreport.spec import CRITERIA, METHODS, Criterion, Method, Spec
from regreport.stats.analyses.alternatives import Alternatives, Dominance, alternatives, dominance
from regreport.stats.analyses.audit import Audit, audit
from regreport.stats.analyses.correlations import Correlations, correlations
from regreport.stats.analyses.fit import Fit, fit
from regreport.stats.analyses.hierarchical import Hierarchy, hierarchy
from regreport.stats.analyses.importance import Importance, importance
from regreport.stats.analyses.intervals import intervals as bootstrap
from regreport.stats.analyses.recovery import Recovery, recovery
from regreport.stats.analyses.scores import Scores, focus_of, scores
from regreport.stats.analyses.segments import Segments, segments
from regreport.stats.analyses.selection import Comparison, Selection, compare, select
from regreport.stats.analyses.side_by_side import SideBySide, side_by_side
from regreport.stats.analyses.stability import Stability, stability
from regreport.stats.analyses.subsets import Subsets, subsets
from regreport.stats.analyses.what_if import WhatIf, what_if
from regreport.stats.problem import Problem

if TYPE_CHECKING:
    from regreport.notebook.app import Explorer

ModelChoice = Fit | Selection | Sequence[str]


class Analysis:
    """A regression of `response` on `predictors`, and all that can be asked of it.

    An analysis never changes: it computes each result on first use and remembers it. Every result
    has a `.table`, and one that does not exist for these data raises `UndefinedError`.

    Parameters
    ----------
    data : path or table
        A file, or a pandas, Polars, Arrow or Dask table.
    response : str
        The column to explain. A name such as `q4{brand}` stacks a column for each brand into rows.
    predictors : list of str, optional
        Names or wildcards; by default every usable column.
    **options
        The other fields of `Spec`, such as `weights`, `cluster` and `by`.

    Examples
    --------
    >>> import regreport as rr
    >>> rr.Analysis(rr.datasets.collinearity(), response="y").select("sbc").terms
    ('x1', 'x3')
    """

    def __init__(
        self, data: Any, response: str, predictors: Sequence[str] | None = None, **options: Any
    ) -> None:
        self._start(Spec.of({"response": response, "predictors": predictors, **options}), data)

    @classmethod
    def from_correlation(cls, matrix: Any, response: str, n: int, **options: Any) -> Self:
        """The analysis of a correlation matrix. Its estimates are standardised.

        Parameters
        ----------
        matrix : path or table
            A square table; one triangle is enough.
        response, **options
            As for `Analysis`.
        n : int
            The number of cases behind the correlations.
        """
        return cls(matrix, response, correlation_n=n, **options)

    @classmethod
    def from_spec(cls, path: PathLike | Spec, data: Any = None) -> Self:
        """The analysis that a saved spec describes.

        Parameters
        ----------
        path : path or Spec
            A TOML file, or the spec itself.
        data : path or table, optional
            Takes the place of the file that the spec names.
        """
        spec = path.replace() if isinstance(path, Spec) else Spec.load(path)
        if data is None and spec.data is None:
            raise SpecError(
                'The spec names no data file. Add data = "..." to it, or give the data.'
            )
        analysis = cls.__new__(cls)
        analysis._start(spec, spec.data if data is None else data)
        return analysis

    def _start(self, spec: Spec, data: Any) -> None:
        if isinstance(data, str | os.PathLike):
            spec = spec.replace(data=expanded(data).absolute())
        elif not isinstance(data, Dataset):
            spec = spec.model_copy(update={"data": None})
        elif data.path:
            spec = spec.model_copy(update={"data": data.path})
        self._spec = spec
        self._dataset = stack(open_dataset(data, **spec.model_dump(include=READING_OPTIONS)), spec)
        resolve(self._dataset, spec)  # a mistyped name is an error here, not at the first result
        self._prepared = Prepared(self._dataset, spec)

    @property
    def spec(self) -> Spec:
        """The options as they were given."""
        return self._spec.model_copy(deep=True)

    @property
    def dataset(self) -> Dataset:
        """The data, opened and perhaps stacked. Another `Analysis` takes it without rereading."""
        return self._dataset

    def replace(self, **options: Any) -> Self:
        """A new analysis with these `options` changed: any fields of `Spec`, or `data`."""
        data = options.pop("data", None)
        spec = self._spec.replace(**options)
        changed = {name for name in options if getattr(spec, name) != getattr(self._spec, name)}
        if data is None:
            reread = changed & READING_OPTIONS and spec.data is not None
            data = spec.data if reread else self._dataset
        other = self.from_spec(spec, data)
        if data is self._dataset and other._prepared.spec == self._prepared.spec:
            other._prepared = self._prepared
        return other

    @property
    def terms(self) -> pd.DataFrame:
        """A row per term analysed: its `label` in a report, and whether it is `forced`."""
        problem = self._problem
        columns = {"label": names_of(problem).of(problem.names), "forced": problem.forced}
        return pd.DataFrame(columns, pd.Index(problem.names, name="term"))

    @property
    def segment_names(self) -> tuple[str, ...]:
        """The values of `by`, in their natural order."""
        return self._prepared.design().segments

    def segment(self, name: str | int) -> Self:
        """The analysis of one of `segment_names`. Its ratings have the whole data's scales."""
        design, name = self._prepared.design(), str(name)
        where = design.segment_filter(name)
        # A response may have only two values in one segment, and more in the whole.
        family = self._problem.model.family if self._spec.family == "auto" else self._spec.family
        part = self.replace(by=None, where=where, family=family, report={"focus": None})
        part._prepared = Prepared(part._dataset, part._spec, design.parent_of(name))
        return part

    def audit(self) -> Audit:
        """How each variable was read, which rows were dropped, and what looks wrong."""
        return audit(self._problem)

    def correlations(self) -> Correlations:
        """The correlation matrix, response included, with `.p_values`."""
        return correlations(self._problem)

    def fit(self, terms: Sequence[str] | None = None, *, intercept: bool | None = None) -> Fit:
        """Fit one model.

        Parameters
        ----------
        terms : list of str, optional
            Names or wildcards; by default all. Forced terms are always in.
        intercept : bool, optional
            By default, as in the spec.

        Returns
        -------
        Fit
            A row per coefficient, with `.anova`, `.criteria`, `.diagnostics()` and `.predict()`.
        """
        problem = self._problem
        if intercept not in (None, True, False):
            raise SpecError(
                f"One fit has an intercept or not: give True or False, not {intercept!r}."
            )
        names = problem.names if terms is None else problem.terms_matching(terms, "terms")
        return fit(problem, names, problem.intercept if intercept is None else bool(intercept))

    def blocks(self, blocks: Sequence[Sequence[str]] | Mapping[str, Sequence[str]]) -> Hierarchy:
        """Hierarchical regression: what each block of terms adds to the blocks before it.

        Parameters
        ----------
        blocks : list of lists of str, or dict
            Names or wildcards, in order of entry; a dict names the blocks. A term enters with the
            first block that has it, and forced terms with the first of all.

        Returns
        -------
        Hierarchy
            A row per block, with `r2`, `r2_change` and its test. `.side_by_side()` has the models.
        """
        named = named_items(blocks, "blocks", lambda place, _: f"Block {place}")
        terms = {name: term_list(block, "blocks") for name, block in named.items()}
        return hierarchy(self._problem, terms)

    def side_by_side(self, *models: ModelChoice | Mapping[str, ModelChoice]) -> SideBySide:
        """Several models in one table: estimates with their errors, then n, R² and the criteria.

        Parameters
        ----------
        *models : list of str, Fit or Selection
            Terms to fit, or results of this analysis or of another. One dict names the models.

        Returns
        -------
        SideBySide
            A column per model, and rows by coefficient and statistic.
        """
        given: Any = models[0] if len(models) == 1 and holds_models(models[0]) else models
        named = named_items(given, "side_by_side", model_name)
        return side_by_side({name: self._fitted(model) for name, model in named.items()})

    def _fitted(self, model: Any) -> Fit:
        if isinstance(model, Selection):
            return model.fit
        return model if isinstance(model, Fit) else self.fit(term_list(model, "side_by_side"))

    def subsets(self, *, best: int | None = None, criterion: Criterion | None = None) -> Subsets:
        """Subsets of the terms, with their criteria.

        Parameters
        ----------
        best : int, optional
            Keep so many of each size, or with `criterion` so many in all. By default, all.
        criterion : {"aic", "bic", "sbc", "cp", "adj_r2", "rmse"}, optional
            Rank on this, and not by size.

        Returns
        -------
        Subsets
            A row per model. `.proven` is false if the search was cut short.
        """
        if criterion is not None:
            criterion = one_of(criterion, CRITERIA, "criterion")
        return subsets(self._problem, best, criterion)

    def select(self, method: Method) -> Selection:
        """One method's choice: `.terms`, `.fit`, and in `.table` the leading models or the steps.

        `method` is aic, bic (Sawa's), sbc (Schwarz's), cp, adj_r2, rmse, forward, backward or
        stepwise.
        """
        return select(self._problem, one_of(method, METHODS, "method"))

    def compare(self) -> Comparison:
        """A row per selection method, with its choice. `.kept` says which keeps which term."""
        return compare(self._problem)

    def importance(
        self,
        *,
        order: Sequence[str] | None = None,
        intervals: bool = False,
        exact: bool | None = None,
    ) -> Importance:
        """Each term's share of what the model explains.

        Parameters
        ----------
        order : list of str, optional
            One order of entry. By default the shares are averaged over all orders.
        intervals : bool
            Add bootstrap limits, ranges of ranks and tiers.
        exact : bool, optional
            By default the average is exact up to 28 terms, and sampled beyond. A logistic or
            ordinal model samples sooner.

        Returns
        -------
        Importance
            A row per term: Kruskal's, Theil's and the LMG measures, direction and rank.
        """
        problem = self._problem
        compute = bootstrap if intervals else importance
        return compute(problem, None if order is None else problem.ordering(order), exact)

    def stability(self) -> Stability:
        """How often each method keeps each term in subsamples, and its cross-validated error."""
        return stability(self._problem)

    def segments(self) -> Segments:
        """Importance for each value of `by`, with tests of the differences."""
        return segments(self._problem, measure_of(self._problem, self._spec.report))

    def scores(self) -> Scores:
        """The level of the response and of each driver, in total and by segment and wave.

        Returns
        -------
        Scores
            Columns `variable segment wave score low high base`, and the tests of differences.
            `.at(segment, wave)` picks out one segment in one wave.
        """
        problem, options = self._problem, self._spec.report
        return scores(problem, measure_of(problem, options), focus_of(problem, options.focus))

    def what_if(
        self, scenario: Mapping[str, float | str] | None = None, *, segment: str | None = None
    ) -> WhatIf:
        """The mean change that the model predicts if answers move toward their good end.

        Parameters
        ----------
        scenario : dict, optional
            Each driver's move, as in `{"q1": 1, "q2": 0.5}`: points for a rating, the part of the
            noes who change for a yes/no driver, or a category. By default each driver moves alone.
        segment : str, optional
            Move only the rows of this value of `by`. The model is still that of all the rows.

        Returns
        -------
        WhatIf
            `change`, `change_low` and `change_high`, in points, percentage points or NPS: a row
            per driver, or for a scenario the total and then each segment.
        """
        return what_if(self._problem, scenario, segment)

    def other_measures(self) -> Alternatives:
        """Johnson's relative weights, the first and last contributions, and Pratt's measure."""
        return alternatives(self._problem)

    def dominance(self) -> Dominance:
        """Conditional dominance: each term's mean gain in R², by the size of the model."""
        return dominance(self._problem)

    def recovery(self) -> Recovery:
        """How often each method finds true models that are planted in these predictors."""
        return recovery(self._problem)

    def report(self, **options: Any) -> Report:
        """The report, which `.save("report.pdf")` writes.

        The `options` are fields of `ReportSpec`, such as `title`, `client` and `sections`.
        """
        spec = self._spec.replace(report=options)
        with one_blas_thread:
            return Report(compose(self._problem, spec, self._dataset), spec.report, spec)

    def explore(self) -> "Explorer":
        """The notebook app, starting from this analysis."""
        from regreport.notebook.app import Explorer  # the front end builds on this module

        return Explorer(self)

    def __repr__(self) -> str:
        options = {name: value for name, value in self._spec.options().items() if name != "data"}
        listed = ", ".join(f"{name}={value!r}" for name, value in options.items())
        return f"Analysis(<{self._dataset.name}>, {listed})"

    @property
    def _problem(self) -> Problem:
        return self._prepared.problem()
