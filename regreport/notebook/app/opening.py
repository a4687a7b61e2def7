"""Opening data, a spec or remembered choices. The work in hand stays until they have been read."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from regreport.data.sources import READING_OPTIONS
from regreport.errors import AmbiguousDataError, DataError, SpecError
from regreport.notebook.app.choices import Choices
from regreport.notebook.app.data_source import Source
from regreport.notebook.app.jobs import Finish, Job, Jobs
from regreport.notebook.app.screen_wording import SpecFileError
from regreport.notebook.app.session import Session
from regreport.notebook.app.state import BLANK, State
from regreport.spec import Spec

_ABOUT_THE_DATA = {"title", "commentary", "model", "focus"}
_DEFAULT_READING = dict.fromkeys(READING_OPTIONS)

Target = Callable[[State], State]
"""From the present state to the one that an opening leads to."""


class Opener:
    def __init__(self, session: Session, jobs: Jobs, opened: Callable[[], None]) -> None:
        self._session, self.jobs, self._opened = session, jobs, opened
        self._job: Job | None = None

    def open(self, data: Any, uploaded_as: str | None = None) -> None:
        source = data if isinstance(data, Source) else Source(data)
        self._start(source.name, partial(state_for, source, uploaded_as=uploaded_as))

    def replace_data(self, source: Source) -> None:
        """Go on with every choice."""
        self._start(source.name, partial(with_source, source))

    def restore(self, state: State) -> None:
        self._start("the last choices", lambda _: state)

    def _start(self, name: str, target: Target) -> None:
        if self._job:
            self._job.drop()
        work = partial(self._read, target, self._session.state)
        self._job = self.jobs.run(
            f"Opening {name}", work, f"{name} was not opened.", transient=True
        )

    def _read(self, target: Target, present: State) -> Finish:
        state = target(present)
        try:
            with suppress(AmbiguousDataError):  # a question is no failure: the app asks it
                if state.source:
                    state.read()
        except DataError as error:
            if state.source and state.source.path and _is_about_reading(error):
                return partial(self._offer_anyway, target, error)
            raise
        return partial(self._finish, target)

    def _finish(self, target: Target, job: Job) -> None:
        # Again, for the choices may have changed meanwhile, and the columns are now known.
        state = target(self._session.state)
        if state.mismatch and state.source is self._session.state.source:
            raise state.mismatch
        if self._session.chosen.response and state.source and not state.choices.spec.response:
            job.succeed(
                f"{state.source.name} has other columns, so only the Document page’s client and "
                "look are kept. Undo goes back to your choices."
            )
        else:
            job.drop()
        self._session.go_to(state)
        self._opened()

    def _offer_anyway(self, target: Target, error: DataError, job: Job) -> None:
        job.fail(error, ("Open it, to say how it is read", partial(self._finish, target, job)))


def _is_about_reading(error: DataError) -> bool:
    """Whether its advice is an option of the file, which can be set only once the file is open."""
    return any(option in str(error) for option in READING_OPTIONS)


def state_for(source: Source, present: State, uploaded_as: str | None = None) -> State:
    """The same data, read afresh or corrected, keep every choice.

    Other data keep the choices if they have the columns, but not what the report says of the old
    data. Otherwise only the branding stays.
    """
    if source.origin:
        return State(source, Choices(source.origin.spec))
    if source.path and source.path.suffix.lower() == ".toml":
        try:
            spec = Spec.load(source.path)
        except SpecError as error:
            raise SpecFileError(*error.args) from None
        if spec.data is None:  # it applies to the data that are open
            return State(present.source, Choices(spec.replace(data=present.choices.spec.data)))
        return State(source.named(spec.data), Choices(spec))
    if present.source is None or _is_same(present.source, source, uploaded_as):
        return with_source(source, present)
    carried = with_source(
        source, present, **_DEFAULT_READING, report={"title": None, "commentary": {}}
    )
    if carried.columns and not carried.mismatch:
        return carried
    branding = present.choices.spec.report.model_dump(exclude=_ABOUT_THE_DATA)
    return State(source, Choices(BLANK.replace(data=source.path, report=branding)))


def with_source(source: Source, present: State, **options: Any) -> State:
    spec = present.choices.spec.replace(data=source.path, **options)
    return State(source, replace(present.choices, spec=spec))


def with_copy(path: Path, present: State) -> State:
    """On a Parquet copy of the data, which needs no reading options."""
    return with_source(Source(path), present, **_DEFAULT_READING)


def _is_same(old: Source, new: Source, uploaded_as: str | None) -> bool:
    if uploaded_as and old.path:
        # An upload gets a number if its name is taken.
        name = PurePath(uploaded_as)
        numbered = rf"{re.escape(name.stem)}(-\d+)?{re.escape(name.suffix)}"
        return bool(re.fullmatch(numbered, old.path.name))
    return (old.path, old.name) == (new.path, new.name)
