"""The design that a report may show, in which no estimate rests on a few cases.

Hiding a rare category's row would not do: its coefficient follows from the other coefficients and
the means, or from the sums of squares. So the report's model has no such coefficient.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from regreport.arrays import Bools
from regreport.data import vocabulary
from regreport.data.coding.scheme import Scheme
from regreport.data.design.census import Base, Census, take_census
from regreport.data.design.coded import Design
from regreport.data.design.records import recoded
from regreport.data.design.thin_cells import thin_interactions
from regreport.data.phrases import Mention, Sentence, counted
from regreport.data.terms import Finding, Variable, mentions
from regreport.errors import DataError

POOLED = "Rare categories"
JOINED = " or other"
SMALL_SEGMENT = "the segment is missing or too small to report"
SMALL_WAVE = "the wave is missing or too small to report"
UNPLACED = "the segment or the wave is missing"
_ADVICE = "If these data expose nobody, lower the report's option min_base."


def protected(design: Design, min_base: int) -> Design:
    """The same design, if it has nothing to protect."""
    census = take_census(design, min_base)
    few = fewer_than(design, min_base)
    if census.is_small(census.everyone):
        raise DataError(f"A report would rest on {few}, and so give their answers away.", _ADVICE)
    if census.hardly_varies(design.response):
        raise DataError(
            Sentence(
                "On {y}, {few} differ from the rest, so a report would give their answers away.",
                y=Mention(design.response.name, repr(design.response.name)),
                few=few,
            ),
            _ADVICE,
        )
    for reason, excluded in _left_over(census):
        if excluded.any():
            return protected(design.without(reason, excluded), min_base)
    schemes = {own.variable.name: _pooled(own, census) for own in design.schemes}
    withheld = [name for name, scheme in schemes.items() if scheme is None]
    pooled = {
        own.variable.name: new
        for own in design.schemes
        if (new := schemes[own.variable.name]) is not None and new is not own
    }
    if len(withheld) == len(schemes):
        raise DataError(f"Every predictor's estimates would rest on {few}.", _ADVICE)
    if not (pooled or withheld):
        return _without_thin_cells(design, min_base)
    design = design.with_schemes(pooled)
    notices = _notices([own.variable for own in pooled.values()], len(withheld), few)
    design = _with_ledger(design, pooled, withheld, list(notices))
    return _without_thin_cells(replace(design, withheld=dict.fromkeys(withheld, "")), min_base)


def _left_over(census: Census) -> Iterator[tuple[str, Bools]]:
    """By segment and wave, the few cases that a total less its shown parts would give away."""
    of_segments, of_waves, unplaced = np.zeros((3, len(census.segments), len(census.waves)), bool)
    of_segments[_unshown(census, census.segments)] = True
    of_waves[:, _unshown(census, census.waves)] = True
    for cell, base in census.unplaced.items():
        unplaced[cell] = census.is_small(base)
    yield from ((SMALL_SEGMENT, of_segments), (SMALL_WAVE, of_waves), (UNPLACED, unplaced))


def _unshown(census: Census, groups: Sequence[Base]) -> list[int]:
    """The small segments or waves, and -1 for the cases in none, if they are too few together."""
    small = [place for place, base in enumerate(groups[:-1]) if census.is_small(base)] + [-1]
    return small if census.is_small(*(groups[place] for place in small)) else []


def _without_thin_cells(design: Design, min_base: int) -> Design:
    """An interaction goes whole, because any one cell's mean follows from the other figures."""
    if not (thin := thin_interactions(design, min_base)):
        return design
    text = Sentence(
        "To protect respondents, this report leaves out {names}, in which a combination of "
        "answers has {few}.",
        names=mentions(thin),
        few=fewer_than(design, min_base),
    )
    notice = Finding("withheld", "note", text, advice="Merge its rare categories with recode.")
    ledger = replace(design.ledger, findings=(*design.ledger.findings, notice))
    withheld = {own.name: "" for own in thin}
    return replace(design, ledger=ledger, withheld={**design.withheld, **withheld})


def protected_segment(design: Design, min_base: int) -> Design | None:
    """For a segment's shares; None if it is too small to be named.

    Its categories are not pooled again, which would make its shares unlike the other segments'.
    """
    census = take_census(design, min_base)
    if census.everyone.size < min_base or census.hardly_varies(design.response):
        return None
    few = fewer_than(design, min_base)
    withheld = {
        own.name: Sentence("{x} is left out: {few} differ from the rest.", x=own.mention, few=few)
        for own in design.variables[:-1]
        if census.hardly_varies(own)
    }
    thin = "{x} is left out: a combination of answers has {few}."
    for own in thin_interactions(design, min_base):
        withheld[own.name] = Sentence(thin, x=own.mention, few=few)
    return replace(design, withheld={**withheld, **design.withheld})


def fewer_than(design: Design, min_base: int) -> str:
    cluster, unit = design.spec.cluster, "case"
    if cluster:
        people = cluster == design.dataset.respondent or vocabulary.name_kind(cluster) == "person"
        unit = "respondent" if people else "group"
    return f"fewer than {counted(min_base, unit)}"


def _pooled(scheme: Scheme, census: Census) -> Scheme | None:
    """Rare categories become one, or if still too few join the largest. None withholds it all."""
    variable = scheme.variable
    if census.hardly_varies(variable):
        return None
    bases = census.levels[variable.name]
    common = [level for level, base in enumerate(bases) if base.size >= census.min_base]
    if not variable.levels or len(common) == len(bases):
        return scheme
    rare = [level for level in range(len(bases)) if level not in common]
    names = [variable.levels[level] for level in common]
    if common and sum((bases[level] for level in rare), Base()).size >= census.min_base:
        host = len(names)
        names.append(POOLED + " (pooled)" * (POOLED in names))
    elif len(common) < 2:
        return None
    else:
        host = max(range(len(common)), key=lambda place: bases[common[place]].cases)
        names[host] += JOINED
    places = dict.fromkeys(rare, host) | {level: place for place, level in enumerate(common)}
    usual_place = sum(0 < level <= variable.usual_place for level in common) if 0 in common else 0
    return replace(
        scheme,
        variable=replace(variable, levels=tuple(names), usual_place=usual_place),
        scores={answer: float(places[int(old)]) for answer, old in scheme.scores.items()},
        bands={band: float(places[int(old)]) for band, old in scheme.bands.items()},
    )


def _notices(pooled: Sequence[Variable], withheld: int, few: str) -> Iterator[Finding]:
    if pooled:
        text = Sentence(
            "To protect respondents, categories of {names} with {few} are not named, and are "
            "combined with others throughout this report.",
            names=mentions(pooled),
            few=few,
        )
        yield Finding("withheld", "note", text)
    if withheld:
        text = Sentence(
            "To protect respondents, this report leaves out {predictors} whose estimates would "
            "rest on {few}.",
            predictors=counted(withheld, "predictor"),
            few=few,
        )
        yield Finding("withheld", "note", text)


def _with_ledger(
    design: Design, pooled: Mapping[str, Scheme], withheld: Sequence[str], notices: list[Finding]
) -> Design:
    """Without the lines that name what is pooled or withheld."""
    ledger, entries = design.ledger, design.codebook.entries
    variables = tuple(
        recoded(own, entries[own.name], pooled[own.name].variable, design.spec)
        if own.name in pooled
        else own
        for own in ledger.variables
        if own.name not in withheld
    )
    kept = [
        found
        for found in ledger.findings
        if not (found.kind == "tiny_category" and found.columns[0] in pooled)
        and not (found.severity == "note" and set(found.columns) & set(withheld))
    ]
    return replace(design, ledger=replace(ledger, variables=variables, findings=(*kept, *notices)))
