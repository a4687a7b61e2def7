"""Which of the predictors' columns belong with each brand of the response, and on what evidence."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import numpy as np

from regreport.data.dataset import Dataset
from regreport.data.phrases import listed
from regreport.data.stacking.affinity import CLEAR, Affinity, Pair
from regreport.data.stacking.grid_questions import GridQuestion, Member, is_no_brand
from regreport.data.stacking.placeholders import is_code, squashed
from regreport.errors import Choice, DataError, Question, SpecError, suggestion

Evidence = Literal["name", "code", "declared", "spelling", "answers", "order", "guess"]

_MISSPELT, _SIMILAR = 0.88, 0.5
"""Ratios of the letters that two names share."""
_MOST_CHOICES = 4


@dataclass(frozen=True)
class Listing:
    """A brand as the predictors list it."""

    member: Member
    """Its first column."""
    place: int
    """In that column's question."""
    columns: dict[str, str] = field(default_factory=dict)
    """By question."""


class Partner(NamedTuple):
    listing: Listing
    evidence: Evidence


@dataclass(frozen=True)
class Brand:
    name: str
    response: Member
    partners: tuple[Partner, ...]

    @property
    def columns(self) -> dict[str, str]:
        """The predictors', by question."""
        return {q: own for each in self.partners for q, own in each.listing.columns.items()}

    def column_in(self, question: GridQuestion) -> str | None:
        """Its column in a question that took no part in the pairing."""
        known = (self.response, *(partner.listing.member for partner in self.partners))
        names = {squashed(name) for own in known for name in (own.brand, own.key)}
        return next((own.column for own in question.members if squashed(own.brand) in names), None)


@dataclass(frozen=True)
class Pairing:
    brands: tuple[Brand, ...]
    unpaired_responses: tuple[Member, ...]
    unpaired_listings: tuple[Listing, ...]
    questions: tuple[Question, ...]
    """What is still open. Meanwhile `brands` has the likeliest answers."""


class Pairer:
    """Pairs what the names settle when it is made. `settled` reads rows, if it has to."""

    def __init__(
        self,
        response: GridQuestion,
        predictors: Sequence[GridQuestion],
        declared: Mapping[str, Sequence[str]],
    ) -> None:
        self._response, self._has_predictors = response, bool(predictors)
        self._members, self._listings = response.members, _listings(predictors)
        self._pairs: dict[Pair, Evidence] = {}
        self._declared = {self._member_named(name): own for name, own in declared.items()}
        for r, names in self._declared.items():
            self._declare(r, names)
        self._pair_by("name", lambda own: squashed(own.brand) if own.is_named else None)
        self._pair_by("name", lambda own: None if is_code(own.key) else squashed(own.key))
        self._pair_by("code", lambda own: squashed(own.key))

    @property
    def sure_columns(self) -> set[str]:
        """Those that are paired by their names alone."""
        responses = {self._members[r].column for r, _ in self._pairs}
        return responses.union(*(self._listings[p].columns.values() for _, p in self._pairs))

    def settled(self, dataset: Dataset) -> Pairing:
        pairs, questions = dict(self._pairs), list[Question]()
        candidates = list(self._candidates())
        if candidates or "code" in pairs.values():
            affinity = Affinity.of(
                dataset,
                [member.column for member in self._members],
                [listing.columns for listing in self._listings],
                [*pairs, *filter(self._in_place, candidates)],
            )
            questions += self._doubted_codes(affinity)
            questions += self._pair_near_matches(candidates, affinity, pairs)
        kept = [r for r in range(len(self._members)) if self._is_kept(r, pairs)]
        if len(kept) < 2:
            raise self._too_few(len(kept))
        used = {p for r, p in pairs if r in kept}
        return Pairing(
            tuple(self._brand(r, pairs) for r in kept),
            tuple(member for r, member in enumerate(self._members) if r not in kept),
            tuple(listing for p, listing in enumerate(self._listings) if p not in used),
            tuple(questions),
        )

    def _member_named(self, name: str) -> int:
        for spelling in (lambda own: own.brand, lambda own: own.key):
            for r, member in enumerate(self._members):
                if squashed(spelling(member)) == squashed(name):
                    return r
        known = [member.brand for member in self._members]
        raise SpecError(
            f"'pairing' names {name!r}, which {self._response.name!r} does not have. "
            + suggestion(name, known)
        )

    def _declare(self, r: int, names: Sequence[str]) -> None:
        spellings = [squashed(listing.member.brand) for listing in self._listings]
        for name in names:
            found = [p for p, spelling in enumerate(spellings) if spelling == squashed(name)]
            # A later file may have mended its labels, and then the entry is not needed.
            if not found and spellings and squashed(self._members[r].brand) not in spellings:
                known = [listing.member.brand for listing in self._listings]
                raise SpecError(
                    f"'pairing' names {name!r}, which no predictor has. {suggestion(name, known)}"
                )
            for p in found:
                if not self._is_free((r, p), self._pairs):
                    raise SpecError(
                        f"'pairing' gives {name!r} to two brands, or gives one brand two columns "
                        "of the same question. Correct it."
                    )
                self._pairs[r, p] = "declared"

    def _pair_by(self, evidence: Evidence, spelling: Callable[[Member], str | None]) -> None:
        places = {spelling(own): r for r, own in enumerate(self._members) if self._is_brand(r)}
        for p, listing in enumerate(self._listings):
            theirs = listing.member
            if not (spelt := spelling(theirs)) or (r := places.get(spelt)) is None:
                continue
            # Where both sides name their brands, a shared number means nothing.
            named = theirs.is_named and self._members[r].is_named
            overruled = evidence == "code" and (named or r in self._declared)
            if not (overruled or is_no_brand(theirs.brand)) and self._is_free((r, p), self._pairs):
                self._pairs[r, p] = evidence

    def _is_brand(self, r: int) -> bool:
        return bool(self._declared.get(r)) or not is_no_brand(self._members[r].brand)

    def _is_free(self, pair: Pair, pairs: Mapping[Pair, Evidence]) -> bool:
        """Whether the listing has no brand yet, and the brand has none of its questions."""
        questions = self._listings[pair[1]].columns.keys()
        return not any(
            p == pair[1] or (r == pair[0] and not questions.isdisjoint(self._listings[p].columns))
            for r, p in pairs
        )

    def _is_odd(self, member: Member, among: Sequence[Member]) -> bool:
        """Whether its key is unlike the numbers of the rest, as that of q4_7_TEXT is."""
        return (
            not is_code(member.key) and sum(is_code(own.key) for own in among) > len(among) * 2 / 3
        )

    def _candidates(self) -> Iterator[Pair]:
        theirs, taken = [own.member for own in self._listings], {p for _, p in self._pairs}
        spare = [
            p
            for p, own in enumerate(theirs)
            if not (p in taken or is_no_brand(own.brand) or self._is_odd(own, theirs))
        ]
        for r, member in enumerate(self._members):
            if self._is_brand(r) and not (
                r in self._declared or self._is_odd(member, self._members)
            ):
                yield from ((r, p) for p in spare if self._is_free((r, p), self._pairs))

    def _in_place(self, pair: Pair) -> bool:
        return self._listings[pair[1]].place == pair[0]

    def _likeness(self, pair: Pair) -> float:
        """Of the two spellings. Names with different numbers, as in "Galaxy 8", are not alike."""
        ours, theirs = self._members[pair[0]], self._listings[pair[1]].member
        first, second = squashed(ours.brand), squashed(theirs.brand)
        same_numbers = [*filter(str.isdigit, first)] == [*filter(str.isdigit, second)]
        named = ours.is_named and theirs.is_named
        return SequenceMatcher(None, first, second).ratio() if named and same_numbers else 0.0

    def _resemble(self, pair: Pair) -> bool:
        """Whether one name could be short for the other, as Coke and VW are."""
        ours, theirs = self._members[pair[0]], self._listings[pair[1]].member
        first, second = squashed(ours.brand), squashed(theirs.brand)
        alike = first[:1] == second[:1] or first in second or second in first
        return self._likeness(pair) > 0 and alike

    def _is_possible(self, pair: Pair, affinity: Affinity) -> bool:
        # Drivers explain some brands far less than others, so a likely pair is given more leeway.
        likely = self._in_place(pair) or self._resemble(pair)
        ruled_out = affinity.contradicts(pair, 2 * CLEAR if likely else CLEAR)
        return not ruled_out or self._likeness(pair) >= _MISSPELT

    def _evidence(self, pair: Pair, alone: bool, affinity: Affinity) -> Evidence | None:
        """What settles a near match. It is `alone` if neither has another partner left."""
        expected, likeness = alone or self._in_place(pair), self._likeness(pair)
        if affinity.confirms(pair) and (expected or likeness >= _SIMILAR):
            return "answers"
        if expected and likeness >= _MISSPELT and not affinity.contradicts(pair, CLEAR):
            return "spelling"
        all_agree = alone and self._in_place(pair) and self._resemble(pair)
        return "order" if all_agree and affinity.supports(pair) else None

    def _pair_near_matches(
        self, candidates: Sequence[Pair], affinity: Affinity, pairs: dict[Pair, Evidence]
    ) -> Iterator[Question]:
        """Add to `pairs` what the evidence settles, and then the likeliest of what it does not."""

        def odds(pair: Pair) -> float:
            link = np.nan_to_num(affinity.correlations[pair])
            return (
                2 * affinity.confirms(pair) + self._likeness(pair) + self._in_place(pair) / 2 + link
            )

        possible = [pair for pair in candidates if self._is_possible(pair, affinity)]
        possible.sort(key=odds, reverse=True)
        rows, columns = defaultdict(list), defaultdict(list)
        for pair in candidates:
            rows[pair[0]].append(pair)
            columns[pair[1]].append(pair)
        for pair in (own for own in possible if self._is_free(own, pairs)):
            rivals = (own for own in (*rows[pair[0]], *columns[pair[1]]) if own != pair)
            alone = not any(self._is_free(own, pairs) for own in rivals)
            if evidence := self._evidence(pair, alone, affinity):
                pairs[pair] = evidence
        still_open = [pair for pair in possible if self._is_free(pair, pairs)]
        for pair in still_open:
            if self._is_free(pair, pairs):
                pairs[pair] = "guess"
        for r in sorted({r for r, _ in still_open}):
            yield self._question(r, [p for brand, p in still_open if brand == r], pairs)

    def _question(self, r: int, rivals: Sequence[int], pairs: Mapping[Pair, Evidence]) -> Question:
        """The first choices of all the questions agree with each other."""
        brand = self._members[r].brand
        own = {self._listings[p].member.brand: how for (b, p), how in pairs.items() if b == r}
        settled = [name for name, how in own.items() if how in ("answers", "spelling", "order")]
        guessed = [name for name, how in own.items() if how == "guess"]
        others = [self._listings[p].member.brand for p in rivals if (r, p) not in pairs]
        answers = [guessed] * bool(guessed) + [[name] for name in others[: _MOST_CHOICES - 1]]
        choices = [
            Choice(
                f"{brand!r} is {listed([*map(repr, names)])}",
                {"pairing": {brand: [*settled, *names]}},
            )
            for names in answers
        ]
        none = Choice(f"They do not ask about {brand!r}", {"pairing": {brand: settled}})
        choices.insert(len(choices) if guessed else 0, none)
        spare = listed([repr(self._listings[p].member.brand) for p in rivals], _MOST_CHOICES)
        return Question(
            f"The response has {brand!r} (in {self._members[r].column!r}) and the predictors have "
            f"{spare}. Neither the names nor the answers show whether they are the same.",
            tuple(choices),
        )

    def _doubted_codes(self, affinity: Affinity) -> Iterator[Question]:
        """Without labels, only the answers can show that two questions are numbered differently."""
        coded = {r: p for (r, p), how in self._pairs.items() if how == "code"}
        better = {
            r: found for r, p in coded.items() if (found := affinity.better((r, p))) is not None
        }
        if not better:
            return
        moved = {r: p for r, p in better.items() if [*better.values()].count(p) == 1}
        displaced = [r for r, p in coded.items() if r not in moved and p in moved.values()]
        vacated = [coded[r] for r in moved if coded[r] not in moved.values()]
        changes = {r: [p] for r, p in moved.items()} | {r: list[int]() for r in displaced}
        if len(displaced) == len(vacated) == 1:
            changes[displaced[0]] = vacated

        def choice(label: str, partners: Mapping[int, Sequence[int]]) -> Choice:
            named = {
                self._members[r].brand: [self._listings[p].member.brand for p in own]
                for r, own in partners.items()
            }
            return Choice(label, {"pairing": named})

        r, p = next(iter(better.items()))
        as_numbered = choice("Pair them by their numbers", {r: [coded[r]] for r in better})
        yield Question(
            "The response and the predictors seem to number the brands differently: "
            f"{self._members[r].column!r} goes better with the brand of "
            f"{self._listings[p].member.column!r} than with that of "
            f"{self._listings[coded[r]].member.column!r}.",
            (*[choice("Pair them as the answers suggest", changes)] * bool(changes), as_numbered),
        )

    def _is_kept(self, r: int, pairs: Mapping[Pair, Evidence]) -> bool:
        if self._has_predictors:
            return any(brand == r for brand, _ in pairs)
        return self._is_brand(r) and not self._is_odd(self._members[r], self._members)

    def _brand(self, r: int, pairs: Mapping[Pair, Evidence]) -> Brand:
        member = self._members[r]
        partners = [Partner(self._listings[p], how) for (b, p), how in pairs.items() if b == r]
        named = (own for own in (member, *(p.listing.member for p in partners)) if own.is_named)
        return Brand(next(named, member).brand, member, tuple(partners))

    def _too_few(self, found: int) -> DataError:
        ours, theirs = (
            listed([repr(member.brand) for member in members], 8)
            for members in (self._members, [own.member for own in self._listings])
        )
        return DataError(
            f"Stacking needs two brands or more, and there {'is one' if found else 'are none'}. "
            f"The response has {ours}{f', and the predictors have {theirs}' * bool(theirs)}. Check "
            "the names, or say in the option pairing which is which."
        )


def _listings(questions: Sequence[GridQuestion]) -> list[Listing]:
    found: dict[tuple[bool, str], Listing] = {}
    for question in questions:
        for place, member in enumerate(question.members):
            identity = member.is_named, squashed(member.brand)
            listing = found.setdefault(identity, Listing(member, place))
            listing.columns.setdefault(question.name, member.column)
    return list(found.values())
