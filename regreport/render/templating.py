"""Finds and runs templates. A user's folder may replace any of ours, or extend it."""

import traceback
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NoReturn

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
)

from regreport.document.blocks import summary_parts
from regreport.document.formats import show
from regreport.errors import OutputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the templates inside the package, and a checkout beside it.
TEMPLATES = next(filter(Path.is_dir, [_PACKAGE / "templates"]), _PACKAGE.parent / "templates")

Setup = Callable[[Environment], None]


def run(name: str, setup: Setup, folder: Path | None, context: Mapping[str, object]) -> str:
    """Render a template from the user's `folder` or ours. `setup` adapts Jinja to its language."""
    if folder is None:
        return _built_in(setup).get_template(name).render(context)
    folder = folder.resolve()
    if not any((folder / part).is_dir() for part in ("html", "pdf")):
        raise OutputError(
            f"There are no templates in {folder}. Give a folder that holds "
            "html/report.html.j2, pdf/report.typ.j2 or others laid out like the built-in ones."
        )
    try:
        return _environment(setup, folder).get_template(name).render(context)
    except TemplateSyntaxError as error:
        raise template_error(error.filename, error.lineno, error.message) from error
    except UnicodeDecodeError as error:
        raise OutputError(f"A template in {folder} is not UTF-8. Save it as UTF-8.") from error
    except Exception as error:  # a template's expressions can raise anything
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            f for f in frames if f.filename.endswith(".j2") or folder in Path(f.filename).parents
        ]
        theirs = [frame for frame in own if folder in Path(frame.filename).parents]
        if not own:
            raise
        reason = (
            f"there is no template {error.name!r}" if isinstance(error, TemplateNotFound) else error
        )
        frame = (theirs or own)[-1]
        raise template_error(frame.filename, frame.lineno, reason) from error


def template_error(file: object, line: int | None, reason: object) -> OutputError:
    return OutputError(f"The template {file} fails at line {line}: {str(reason).rstrip('.')}.")


def _unknown(kind: str) -> NoReturn:
    """A template's `assert_never`: the last branch of each choice by kind calls it."""
    raise NotImplementedError(f"The template cannot draw a {kind!r}")


@cache
def _built_in(setup: Setup) -> Environment:
    return _environment(setup)


def _environment(setup: Setup, *folders: Path) -> Environment:
    environment = Environment(
        loader=ChoiceLoader(
            [
                PrefixLoader({"regreport": FileSystemLoader(TEMPLATES)}),
                FileSystemLoader([*folders, TEMPLATES], encoding="utf-8-sig"),
            ]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"show": show, "summary_parts": summary_parts, "unknown": _unknown}
    setup(environment)
    return environment
