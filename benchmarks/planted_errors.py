"""Answers with planted errors, and what it means for a result to have found them."""

import json
from dataclasses import dataclass
from pathlib import Path

from gauss_uq import Result
from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.schema import Fact

Span = tuple[int, int]
_MOST_OUTSIDE = 40  # characters of a close mark that lie outside the error


@dataclass(frozen=True)
class Case:
    """`wrong` and `right` are pieces of the response; `flawless` is the response put right."""

    name: str
    request: dict
    wrong: list[Span]
    right: list[Span]
    flawless: str | None = None
    status: str | None = None
    wrong_samples: tuple[int, ...] = ()


def read_cases(path: Path, split: str | None = None, samples: int = 5) -> list[Case]:
    """The English rows of a file. Rows with no `split` count as `report`."""
    rows = map(json.loads, path.read_bytes().splitlines())
    return [
        _by_pieces(row) if "request" in row else _by_spans(row, samples)
        for row in rows
        if "language" not in row and split in (None, row.get("split", "report"))
    ]


def _by_pieces(row: dict) -> Case:
    response = row["request"]["response"]

    def spans(key: str) -> list[Span]:
        return [(at := response.index(piece), at + len(piece)) for piece in row.get(key, [])]

    pieces = spans("wrong"), spans("right")
    return Case(row["name"], row["request"], *pieces, status=row.get("status"))


def _by_spans(row: dict, samples: int) -> Case:
    return Case(
        name=row["id"],
        request={key: row[key] for key in ("query", "response")}
        | {"samples": row["samples"][:samples]},
        wrong=[tuple(error["span"]) for error in row["errors"]],
        right=[tuple(span) for span in row["right_spans"]],
        flawless=row["flawless"],
        wrong_samples=tuple(row["wrong_samples"]),
    )


def overlap(a: Span | None, b: Span) -> int:
    return 0 if a is None else max(0, min(a[1], b[1]) - max(a[0], b[0]))


def is_flagged(fact: Fact) -> bool:
    return fact.uncertainty is None or fact.uncertainty > FLAG_THRESHOLD


def missed(case: Case, result: Result) -> list[Span]:
    """The wrong pieces that lie in no flagged fact."""
    flagged = [fact.span for fact in result.facts if is_flagged(fact)]
    return [piece for piece in case.wrong if not any(overlap(span, piece) for span in flagged)]


def blamed(case: Case, result: Result) -> list[Span]:
    """The right pieces under a mark, or in a flagged fact that has none."""
    spans = [
        span
        for fact in filter(is_flagged, result.facts)
        for span in [mark.span for mark in fact.marks] or [fact.span]
    ]
    return [piece for piece in case.right if any(overlap(span, piece) for span in spans)]


def other_facts(case: Case, result: Result) -> list[Fact]:
    return [f for f in result.facts if not any(overlap(f.span, piece) for piece in case.wrong)]


def is_marked_closely(piece: Span, case: Case, result: Result) -> bool:
    return any(
        (shared := overlap(mark.span, piece))
        and len(mark.text) - shared <= _MOST_OUTSIDE
        and not any(overlap(mark.span, right) for right in case.right)
        for fact in result.facts
        for mark in fact.marks
    )


def holds(case: Case, result: Result) -> bool:
    if case.status is not None:
        return result.status == case.status
    return not missed(case, result) and not blamed(case, result)
