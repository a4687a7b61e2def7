"""What the audit says of stacked data: how the brands were paired, and what was left out."""

from collections.abc import Collection, Iterator

import pandas as pd

from regreport.data.phrases import Mention, Sentence, Several, listed
from regreport.data.stacking.grid_questions import Member, is_no_brand
from regreport.data.stacking.pairing import Evidence
from regreport.data.stacking.stacked import Stacked
from regreport.data.terms import Finding

_EVIDENCE: dict[Evidence, str] = {
    "name": "the same name",
    "code": "the same code",
    "declared": "the option pairing",
    "spelling": "nearly the same spelling",
    "answers": "the answers, which go together as those about one brand do",
    "order": "the only two left, in the same place in both lists, and the answers agree",
    "guess": "a guess",
}
_INFERRED = ("spelling", "answers", "order")


def pairing_table(data: Stacked) -> pd.DataFrame:
    """A row per brand, and then one for each entry of either list that was left out."""
    pairing, rows = data.pairing, []
    for brand in pairing.brands:
        partners = [partner.listing.member for partner in brand.partners]
        evidence = dict.fromkeys(_EVIDENCE[partner.evidence] for partner in brand.partners)
        theirs = ", ".join(_shown(member, brand.name) for member in partners)
        rows.append((brand.name, brand.response.column, theirs, True, "; ".join(evidence)))
    for member in pairing.unpaired_responses:
        rows.append((member.brand, member.column, "", False, _why_unpaired(member, data, True)))
    for member in (listing.member for listing in pairing.unpaired_listings):
        rows.append((member.brand, "", member.column, False, _why_unpaired(member, data, False)))
    columns = [data.stacked_by, "response", "predictor", "used", "reason"]
    return pd.DataFrame(rows, columns=columns).set_index(data.stacked_by)


def _shown(member: Member, brand: str) -> str:
    renamed = member.label not in (None, brand)
    return f"{member.column} (“{member.label}”)" if renamed else member.column


def _why_unpaired(member: Member, data: Stacked, in_response: bool) -> str:
    if is_no_brand(member.brand) or not data.layout.predictors:
        return f"it is no {data.stacked_by}"
    return "no predictor asks about it" if in_response else "the response does not ask about it"


def pairing_findings(
    data: Stacked, predictors: Collection[str], imputed: bool
) -> Iterator[Finding]:
    """`predictors` are those of the model."""
    pairing = data.pairing
    for brand in pairing.brands:
        for partner in (own for own in brand.partners if own.evidence in _INFERRED):
            yield Finding(
                "paired",
                "note",
                f"“{partner.listing.member.brand}” in the predictors was taken to be "
                f"“{brand.name}” in the response.",
                advice=f"If it is not, set pairing={ {brand.name: []} }.",
            )
    ours = [f"“{own.brand}”" for own in pairing.unpaired_responses if not is_no_brand(own.brand)]
    spare = (listing.member.brand for listing in pairing.unpaired_listings)
    theirs = [f"“{name}”" for name in spare if not is_no_brand(name)]
    if ours and theirs:
        yield Finding(
            "unpaired",
            "warning",
            f"Only the response asks about {listed(ours)}, and only the predictors about "
            f"{listed(theirs)}, so these are left out.",
            advice="If two of them are the same, say so in the option pairing.",
        )
    yield from _unasked(data, predictors, imputed)
    yield from _translated(data, predictors)
    if ticked := [
        own for own in (data.layout.response.name, *predictors) if own in data.tick_boxes
    ]:
        boxes = Several([_mention(data, name) for name in ticked])
        text = Sentence("In {x}, an empty cell was read as a box that was not ticked.", x=boxes)
        yield Finding("tick_boxes", "note", text, tuple(ticked))


def _mention(data: Stacked, name: str) -> Mention:
    return Mention(name, f"“{data.columns[name].label}”")


def _unasked(data: Stacked, predictors: Collection[str], imputed: bool) -> Iterator[Finding]:
    used = [own.name for own in data.layout.predictors if own.name in predictors]
    gaps: dict[tuple[str, ...], list[str]] = {}
    for brand in data.pairing.brands:
        if lacking := tuple(name for name in used if name not in brand.columns):
            gaps.setdefault(lacking, []).append(f"“{brand.name}”")
    for lacking, brands in gaps.items():
        template = (
            "The data have no column of {x} for {brands}, so those answers are all imputed."
            if imputed
            else "The data have no column of {x} for {brands}, so those ratings are all left out."
        )
        questions = Several([_mention(data, name) for name in lacking])
        text = Sentence(template, x=questions, brands=listed(brands))
        advice = "To use only real answers for every brand, leave out those predictors."
        yield Finding("unasked", "warning", text, lacking, advice)


def _translated(data: Stacked, predictors: Collection[str]) -> Iterator[Finding]:
    for name in (data.layout.response.name, *predictors):
        sources = data.stacker.sources.get(name, ())
        if columns := [
            f"“{own.column}”" for own in sources if own and own.new_codes and not own.tick_box
        ]:
            text = Sentence(
                "The answers to {x} have other codes in {columns}, and were matched by label.",
                x=_mention(data, name),
                columns=listed(columns),
            )
            yield Finding("recoded_by_label", "note", text, (name,))
