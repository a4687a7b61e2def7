"""What every result of an analysis starts from."""

from typing import Any

from regreport.data.dataset import Dataset
from regreport.data.design import Design, Parent
from regreport.data.stacking import Stacked
from regreport.errors import AmbiguousDataError, DataError
from regreport.rivals import settled_design
from regreport.spec import ReportSpec, Spec
from regreport.stats.prepare.matrix import from_matrix
from regreport.stats.prepare.reduction import reduce
from regreport.stats.problem import Problem, remembered


class Prepared:
    """The design and the problem, each made on first use. Analyses that agree on them share one."""

    def __init__(self, dataset: Dataset, spec: Spec, inherited: Parent | None = None) -> None:
        # Results display themselves in the report's colours and font, and read no more of it.
        look = ReportSpec(colors=spec.report.colors, font=spec.report.font)
        self.spec = spec.model_copy(update={"report": look})
        self._dataset, self._inherited = dataset, inherited
        self.memory: dict[Any, Any] = {}

    @remembered
    def design(self) -> Design:
        dataset = self._dataset
        questions = dataset.pairing.questions if isinstance(dataset, Stacked) else ()
        if not questions:
            return settled_design(dataset, self.spec, self._inherited)
        try:  # the likeliest pairing shows what else is open, so that one rerun settles it all
            settled_design(dataset, self.spec, self._inherited)
        except DataError as error:
            questions += error.questions if isinstance(error, AmbiguousDataError) else ()
        raise AmbiguousDataError(questions)

    @remembered
    def problem(self) -> Problem:
        n = self.spec.correlation_n
        return reduce(self.design()) if n is None else from_matrix(self._dataset, self.spec, n)
