"""Every option, with its default and its help text. Keywords, flags, widgets and TOML view it."""

import datetime
import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import tomli_w
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from regreport.errors import SpecError, suggestion
from regreport.files import PathLike, expanded, protect, templates_in, write_files

FORMAT_VERSION = 2

Criterion = Literal["aic", "bic", "sbc", "cp", "adj_r2", "rmse"]
Heuristic = Literal["forward", "backward", "stepwise"]
Method = Literal[Criterion, Heuristic]
Family = Literal["linear", "logistic", "ordinal"]
Measure = Literal["theil", "theil_adjusted", "lmg"]
SectionName = Literal[
    "findings",
    "scores",
    "trend",
    "competitors",
    "priorities",
    "what_if",
    "segments",
    "importance",
    "selection",
    "stability",
    "regression",
    "correlations",
    "collinearity",
    "residuals",
    "data",
    "methods",
]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
HEURISTICS: tuple[Heuristic, ...] = get_args(Heuristic)
METHODS: tuple[Method, ...] = get_args(Method)
MEASURES: tuple[Measure, ...] = get_args(Measure)
SECTIONS: tuple[SectionName, ...] = get_args(SectionName)


def _listed(value: Any) -> Any:
    """One value stands for a list of one; ranges, arrays and indexes are lists too."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (value,)
    return tuple(item.item() if hasattr(item, "item") else item for item in value)


def _usable_path(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("a path with no null character")
    return expanded(path)


def _old_value(key: Any) -> Any:
    """Several values in one key of `recode`, as a file would spell them."""
    return ", ".join(map(str, key)) if isinstance(key, range | tuple | frozenset) else key


def _split_at_colon(pair: Any) -> Any:
    """ "price:region", as the flag and R spell an interaction."""
    return pair.split(":") if isinstance(pair, str) else pair


Pair = Annotated[
    tuple[str, ...], Field(min_length=2, max_length=2), BeforeValidator(_split_at_colon)
]
NewValues = dict[Annotated[str, BeforeValidator(_old_value)], int | float | str]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Codes = Annotated[tuple[bool | int | float | str, ...], BeforeValidator(_listed)]
File = Annotated[Path, AfterValidator(_usable_path)]
Box = Literal["top1", "top2", "top3", "bottom1", "bottom2", "bottom3"]
Period = Literal["week", "month", "quarter", "year"]
Transform = Literal["quadratic", "spline", "log"]
End = Literal["low", "high"]
Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]


def _option(default: Any, group: str, description: str, **limits: Any) -> Any:
    return Field(default, description=description, json_schema_extra={"group": group}, **limits)


class _Options(BaseModel):
    # TOML keys are always text, so the codes in `recode` and numbered columns are text too.
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


@dataclass(frozen=True)
class _Origin:
    """The file that a spec was loaded from, and the files that it named. Equality ignores them."""

    spec: tuple[Path, ...] = dataclass_field(default=(), compare=False)
    named: tuple[Path, ...] = dataclass_field(default=(), compare=False)


class ReportSpec(_Options):
    """What the report says and how it looks."""

    title: str | None = _option(None, "text", "The title. By default it names the response.")
    client: str | None = _option(None, "text", "Whom the report is for.")
    author: str | None = _option(None, "text", "Who prepared it.")
    date: datetime.date | None = _option(None, "text", "The report's date. By default, today.")
    commentary: dict[SectionName, str] = _option(
        {}, "text", "Your own Markdown, by the section that it goes in."
    )
    sections: Annotated[tuple[SectionName, ...], BeforeValidator(_listed)] = _option(
        SECTIONS, "content", "The sections to include, in order.", min_length=1
    )
    model: Method | tuple[str, ...] = _option(
        "sbc", "content", "The chosen model: a selection method, or a list of terms."
    )
    measure: Literal["auto", Measure] = _option(
        "auto",
        "content",
        "The share that ranks the drivers. auto is Theil's, adjusted where terms differ in width.",
    )
    focus: str | None = _option(None, "content", "The value of by that is the client's own.")
    deck: Literal["short", "full"] = _option(
        "short", "content", "The slides: the story alone, or with the appendix too."
    )
    min_base: int = _option(5, "content", "Nothing that rests on fewer cases is shown.", ge=1)
    logo: File | None = _option(None, "look", "A PNG, JPEG or SVG file for the cover.")
    colors: Annotated[tuple[Color, ...], BeforeValidator(_listed)] = _option(
        (), "look", "Brand colours such as #14365c: the main one, an accent, then any others."
    )
    font: str | None = _option(None, "look", "The name of an installed font.")
    paper: Literal["a4", "letter"] = _option("a4", "look", "The PDF's paper size.")
    templates: File | None = _option(
        None, "look", "A folder of your own Jinja2 templates, which may extend the built-in ones."
    )
    slide_template: File | None = _option(
        None, "look", "A .pptx or .potx file whose master and layouts the slides use."
    )
    word_template: File | None = _option(
        None, "look", "A .docx or .dotx file whose styles and page the Word report uses."
    )

    def inputs(self) -> list[Path]:
        """The files that these options read."""
        templates = templates_in(self.templates) if self.templates else []
        return [*filter(None, (self.logo, self.slide_template, self.word_template)), *templates]


class Spec(_Options):
    """An analysis and its report. Column names may be wildcards such as `q11_*`."""

    data: File | None = _option(None, "file", "The data file.")
    sheet: str | None = _option(None, "file", "The sheet, or a transport file's data set, by name.")
    encoding: str | None = _option(
        None, "file", "A text file's encoding, if it is not UTF-8, UTF-16 or Windows-1252."
    )
    decimal: Literal[".", ","] | None = _option(
        None, "file", "The decimal mark, where the file does not show which it uses."
    )
    header_row: int | None = _option(
        None, "file", "The row that holds the column names, counted from 1.", ge=1
    )
    correlation_n: int | None = _option(
        None, "file", "Read the data as a correlation matrix of this many cases.", ge=3
    )

    response: str = _option(..., "model", "The column to explain.")
    predictors: Names | None = _option(
        None, "model", "The columns that may explain it. By default, all usable ones."
    )
    family: Literal["auto", Family] = _option(
        "auto",
        "model",
        "The kind of model. auto is logistic for a response with two values, and otherwise linear.",
    )
    intercept: bool | Literal["both"] = _option(
        True, "model", "Whether models have an intercept. both pools the two families of subsets."
    )
    include: Names = _option((), "model", "Terms that are in every model.")
    groups: dict[str, Names] = _option(
        {}, "model", "Columns that enter, leave and are credited as one term, by the term's name."
    )
    interactions: tuple[Pair, ...] = _option(
        (), "model", "Pairs of predictors whose effects depend on each other."
    )
    transform: dict[str, Transform] = _option(
        {},
        "model",
        "A curve for a predictor, by column: quadratic, spline or log. The response takes log.",
    )
    errors: Literal["classical", "robust", "newey_west"] = _option(
        "classical",
        "model",
        "Standard errors: robust allows for uneven spread, newey_west for time order too.",
    )
    confidence: float = _option(
        0.95, "model", "The confidence level of every interval and test.", ge=0.5, lt=1
    )
    alpha_enter: float = _option(
        0.15, "model", "The p-value that a term needs to enter (SLENTRY).", gt=0, le=1
    )
    alpha_stay: float = _option(
        0.15, "model", "The p-value that a term needs to stay (SLSTAY).", gt=0, le=1
    )

    categorical: Names = _option((), "coding", "Columns to read as unordered categories.")
    numeric: Names = _option((), "coding", "Columns whose codes are taken as they are.")
    missing_codes: dict[str, Codes] = _option(
        {}, "coding", "Codes that are not answers, by column. An empty list says that all are."
    )
    recode: dict[str, NewValues | Literal[Box, "nps"]] = _option(
        {},
        "coding",
        "New values for old, by column; a box such as top2, which gives 1 or 0; or nps.",
    )
    reverse: Names = _option((), "coding", "Columns whose scale is turned round.")
    good_end: dict[str, End] = _option(
        {}, "coding", "Which end of a scale is the favourable one, by column: low or high."
    )
    reference: dict[str, str] = _option(
        {}, "coding", "The category that the others are compared with, by column."
    )
    labels: dict[str, str] = _option({}, "coding", "What the report calls each column or group.")
    pairing: dict[str, Names] = _option(
        {}, "coding", "In stacking: what the predictors call a brand, if the response differs."
    )

    where: dict[str, Codes] = _option({}, "sample", "Keep only rows with these values, by column.")
    by: str | None = _option(None, "sample", "The column that names the segments or brands.")
    wave: str | None = _option(None, "sample", "The column of dates or waves, for trends.")
    period: Literal["auto", Period] = _option(
        "auto", "sample", "What dates are grouped into. auto is the shortest with usable bases."
    )
    weights: str | Literal[False] | None = _option(
        None, "sample", "The column of weights; or false, to use none though one looks like it."
    )
    weight_kind: Literal["sampling", "precision", "frequency"] = _option(
        "sampling", "sample", "Survey weights, SAS's WEIGHT (precision) or SAS's FREQ (frequency)."
    )
    cluster: str | None = _option(
        None, "sample", "The column that ties together rows that are not independent."
    )
    strata: str | None = _option(None, "sample", "The column that names the sample's strata.")
    missing: Literal["listwise", "impute"] = _option(
        "listwise", "sample", "Drop rows with a missing predictor, or use multiple imputation."
    )

    resamples: Literal["auto"] | Annotated[int, Field(ge=0, le=100_000)] = _option(
        "auto",
        "resampling",
        "Resamples for intervals and stability. auto is 1,000, or fewer on a large problem; "
        "0 leaves them out of the report.",
    )
    seed: int = _option(1, "resampling", "The seed of everything random.", ge=0, lt=2**63)

    report: ReportSpec = ReportSpec()

    _origin: _Origin = _Origin()

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Validate options, with a `SpecError` that names each one that is wrong."""
        try:
            return cls.model_validate(dict(options))
        except ValidationError as error:
            raise SpecError(_explain(error)) from None

    def replace(self, **options: Any) -> Self:
        """A copy with these options. Those under `report` are replaced one by one."""
        current = self.model_dump()
        if isinstance(options.get("report"), Mapping):
            options["report"] = current["report"] | dict(options["report"])
        spec = self.of(current | options)
        spec._origin = self._origin
        return spec

    def inputs(self) -> list[Path]:
        """What no output may replace: the files that it reads, or was loaded with."""
        origin = self._origin
        return [*filter(None, [self.data]), *self.report.inputs(), *origin.spec, *origin.named]

    def merged(self, options: Mapping[str, Any]) -> Self:
        """A copy in which these options add to the lists and tables that are already set."""
        changes = dict(options)
        for name, value in options.items():
            current = getattr(self, name, None)
            if isinstance(current, dict):
                changes[name] = current | dict(value)
            elif isinstance(current, tuple):
                changes[name] = tuple(dict.fromkeys(current + _listed(value)))
        return self.replace(**changes)

    def options(self) -> dict[str, Any]:
        """The options that differ from their defaults, as plain data."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def to_toml(self, folder: PathLike = ".") -> str:
        """The spec as a file in `folder` would hold it, with paths relative to that folder."""
        options = self.options()
        for table, name in _paths(options):
            table[name] = _relative(Path(table[name]), Path(folder))
        return tomli_w.dumps({"version": FORMAT_VERSION} | options, multiline_strings=True)

    @classmethod
    def from_toml(cls, text: str, folder: PathLike = ".") -> Self:
        """Read a spec whose paths are relative to `folder`."""
        try:
            options = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise SpecError(f"The spec is not valid TOML: {error}.") from None
        version = options.pop("version", 1)
        if version == 1:  # every model was linear, and an old spec keeps its numbers
            options.setdefault("family", "linear")
        elif version != FORMAT_VERSION:
            raise SpecError(
                f"The spec has version {version!r}, and this regreport reads versions up to "
                f"{FORMAT_VERSION}. Upgrade regreport."
            )
        for table, name in _paths(options):
            table[name] = Path(folder).absolute() / expanded(table[name])
        return cls.of(options)

    def save(self, path: PathLike) -> None:
        """Write the spec as TOML. It may replace an earlier spec, but no other input."""
        protect(set(self.inputs()) - set(self._origin.spec), [path])
        write_files({Path(path): self.to_toml(expanded(path).parent).encode()})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a TOML spec file."""
        file = expanded(path)
        try:
            text = file.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise SpecError(f"Cannot read the spec {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise SpecError(f"The spec {path} is not UTF-8 text. Save it as UTF-8.") from None
        spec = cls.from_toml(text, file.parent)
        spec._origin = _Origin((file.absolute(),), tuple(spec.inputs()))
        return spec


def _paths(options: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Where the paths are in a spec's plain form."""
    tables = [(options, Spec.model_fields), (options.get("report"), ReportSpec.model_fields)]
    return [
        (table, name)
        for table, fields in tables
        if isinstance(table, dict)
        for name, field in fields.items()
        if File in get_args(field.annotation) and isinstance(table.get(name), str)
    ]


def _relative(path: Path, folder: Path) -> str:
    path = path.resolve()
    with suppress(ValueError):  # on another Windows drive there is no relative path
        path = Path(os.path.relpath(path, folder.resolve()))
    return path.as_posix()


def _explain(error: ValidationError) -> str:
    """One line for each wrong option; a union's alternatives are joined."""
    reasons: dict[str, list[str]] = {}
    lines = []
    for problem in error.errors():
        place = [str(part) for part in problem["loc"]]
        in_report = place[0] == "report" and len(place) > 1
        name = place[1] if in_report else place[0]
        if problem["type"] == "missing":
            lines.append(f"The option {name!r} is required.")
        elif problem["type"] != "extra_forbidden":
            reason = problem["msg"].removeprefix("Input should be ").removeprefix("Value error, ")
            reason = reason.partition(", unable to")[0].replace("tuple", "list")
            reason = reason.replace("a valid ", "a ").replace("a integer", "a whole number")
            reasons.setdefault(f"{problem['input']!r} is not valid for {name!r}", []).append(reason)
        elif name in (Spec if in_report else ReportSpec).model_fields:
            home = "the analysis, not the report" if in_report else "the report, not the analysis"
            lines.append(f"{name!r} is an option of {home}.")
        else:
            known = (ReportSpec if in_report else Spec).model_fields
            lines.append(f"There is no option {name!r}. {suggestion(name, known, listed=40)}")
    lines += [f"{wrong}. Expected: {', or '.join(why)}." for wrong, why in reasons.items()]
    return "\n".join(lines)
