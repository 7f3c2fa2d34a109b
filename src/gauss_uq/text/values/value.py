"""A value, what it holds, and how two values can be related."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple


class ValueKind(StrEnum):
    NUMBER = auto()
    QUANTITY = auto()
    DATE = auto()
    TIME = auto()
    IDENTIFIER = auto()
    VERSION = auto()
    FLAG = auto()
    URL = auto()
    EMAIL = auto()
    FORMULA = auto()


class Relation(StrEnum):
    """How a found value bears on a claimed one, from the most agreement to the least."""

    EQUAL = auto()
    CONSISTENT = auto()
    DIFFERENT = auto()
    UNRELATED = auto()


class ValueComparison(NamedTuple):
    relation: Relation
    closeness: float

    @property
    def agrees(self) -> bool:
        return self.relation in (Relation.EQUAL, Relation.CONSISTENT)

    def weakened(self) -> "ValueComparison":
        return CONSISTENT if self.agrees else self


EQUAL = ValueComparison(Relation.EQUAL, 1.0)
CONSISTENT = ValueComparison(Relation.CONSISTENT, 1.0)
UNRELATED = ValueComparison(Relation.UNRELATED, 0.0)
_RANK = {relation: rank for rank, relation in enumerate(Relation)}


def different(closeness: float) -> ValueComparison:
    return ValueComparison(Relation.DIFFERENT, closeness)


def best(comparisons: Iterable[ValueComparison]) -> ValueComparison:
    """The comparison that agrees most, of those for each reading of ambiguous values."""
    return min(comparisons, key=lambda c: (_RANK[c.relation], -c.closeness), default=UNRELATED)


class Bound(Enum):
    EXACT = auto()
    ABOUT = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    OVER = auto()
    UNDER = auto()


class Form(Enum):
    """How a figure is written, which says how far it may have been rounded."""

    PLAIN = auto()
    GROUPED = auto()  # 14,600
    SCALED = auto()  # 1.2 billion, 3e8
    FRACTION = auto()
    ORDINAL = auto()


@dataclass(frozen=True, slots=True)
class Amount:
    """A number or a range. `step` is the worth of the last digit written.

    `units` has each reading of the unit ("pounds" has two), and `per` the denominators of a rate,
    each with its count. `noun` is what a bare number counts, and `label` the word that
    names it, as in "port 993".
    """

    low: float
    high: float
    step: float = 1.0
    form: Form = Form.PLAIN
    units: tuple[str, ...] = ()
    per: tuple[tuple[float, str], ...] = ()
    bound: Bound = Bound.EXACT
    noun: str = ""
    label: str = ""
    interval: bool = False  # "every 8 hours"


class Day(NamedTuple):
    """The parts of a date that are given. A decade or a century has more than one year."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    years: int = 1


@dataclass(frozen=True, slots=True)
class Date:
    readings: tuple[Day, ...]
    maybe_number: bool = False  # four digits, with nothing around them to make them a year
    bound: Bound = Bound.EXACT


@dataclass(frozen=True, slots=True)
class Time:
    """Each reading in seconds after midnight, and the zone's possible offsets in hours."""

    readings: tuple[int, ...]
    offsets: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Name:
    """A string in its normal form. Only names of one `sort` can be rivals."""

    sort: str
    key: str


@dataclass(frozen=True, slots=True)
class Value:
    """A value as written at `span`. A range has its two `ends`, each a value of its own."""

    kind: ValueKind
    text: str
    span: tuple[int, int]
    content: Amount | Date | Time | Name
    ends: tuple["Value", ...] = ()


def value_at(
    kind: ValueKind,
    text: str,
    start: int,
    end: int,
    content: Amount | Date | Time | Name,
    ends: tuple[Value, ...] = (),
) -> Value:
    return Value(kind, text[start:end], (start, end), content, ends)
