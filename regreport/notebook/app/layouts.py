"""Carrying choices over to other columns: those of a stacked file, or of a corrected one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from regreport.data.interactions import interaction_name
from regreport.data.names import ROLES
from regreport.data.stacking import WideGrid
from regreport.data.stacking.placeholders import PLACEHOLDER
from regreport.notebook.app.choices import Choices, expanded, members
from regreport.notebook.app.option_schema import CODING
from regreport.notebook.app.state import BLANK, State
from regreport.spec import Spec

_OF_THE_LAYOUT = {"response", "predictors", "include", "groups", "interactions", "pairing"}
_BY_COLUMN = (*CODING, "where")


def stacked(state: State, grid: WideGrid, history: Sequence[State]) -> State:
    last = _last_choices(state, history, lambda response: response in grid.questions)
    return _laid_out(state, last or Choices(Spec.of(grid.options)))


def unstacked(state: State, history: Sequence[State]) -> State:
    last = _last_choices(state, history, lambda response: not PLACEHOLDER.search(response))
    return _laid_out(state, last or Choices(BLANK))


def _last_choices(
    state: State, history: Sequence[State], in_layout: Callable[[str], bool]
) -> Choices | None:
    """The latest choices for these data in a layout, which is told by the response."""
    earlier = (own.choices for own in reversed(history) if own.source is state.source)
    return next((own for own in earlier if in_layout(own.spec.response)), None)


def _laid_out(state: State, layout: Choices) -> State:
    """The choices about columns that both layouts have carry over. `layout` gives the rest."""
    spec, own = state.choices.spec, layout.spec
    terms = own.model_dump(include=_OF_THE_LAYOUT | ({"by"} if own.by else set()))
    columns = State(state.source, Choices(spec.replace(**terms))).columns
    model = spec.report.model
    if not (isinstance(model, str) and isinstance(own.report.model, str)):
        model = own.report.model
    report = {"model": model, "focus": own.report.focus}
    spec = spec.replace(**_fitted(spec, columns) | terms, report=report)
    spec = spec.merged(_by_column(own, lambda name: not expanded([name], state.columns)))
    exclusive = layout.exclusive | state.choices.exclusive
    return State(state.source, replace(layout, spec=spec, exclusive=exclusive))


def without_absent(state: State) -> State:
    """Without the choices about columns that the data lack, which no control can reach."""
    spec, columns = state.choices.spec, state.columns
    named = [*(spec.predictors or ()), *spec.include, *members(spec.groups, spec.interactions)]
    named += () if isinstance(spec.report.model, str) else spec.report.model
    terms = {*spec.groups, *map(interaction_name, spec.interactions)}
    absent = {name for name in named if name not in terms and not expanded([name], columns)}
    fitted = _fitted(spec, [*columns, *terms])
    fitted["response"] = fitted.get("response", spec.response) or ""
    unticked = state.choices.unticked | absent
    return State(
        state.source, replace(state.choices, spec=spec.replace(**fitted), unticked=unticked)
    )


def _fitted(spec: Spec, columns: Collection[str]) -> dict[str, Any]:
    """The roles and the options by column, without the names that are none of the `columns`."""

    def exists(name: object) -> bool:
        return not isinstance(name, str) or bool(expanded([name], columns))

    absent = (role for role in ROLES if not exists(getattr(spec, role)))
    return dict.fromkeys(absent) | _by_column(spec, exists)


def _by_column(spec: Spec, wanted: Callable[[str], bool]) -> dict[str, Any]:
    """The options that are set for each column, with only the `wanted` columns."""
    kept: dict[str, Any] = {}
    for option in _BY_COLUMN:
        own = getattr(spec, option)
        names = list(filter(wanted, own))
        kept[option] = {name: own[name] for name in names} if isinstance(own, dict) else names
    return kept
