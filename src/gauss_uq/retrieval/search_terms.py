"""The words and values of a part, by which its evidence is found and checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gauss_uq.retrieval.keywords import Keyword, keywords, stems_of
from gauss_uq.retrieval.subjects import Sentence
from gauss_uq.retrieval.value_checks import respelt
from gauss_uq.text import without_citations
from gauss_uq.text.parts import Part
from gauss_uq.text.values import Value, ValueKind, find_values

_MOST_VALUES = 24


@dataclass(frozen=True)
class SearchTerms:
    """A part, ready to be looked for.

    Attributes:
        sentence: The fact that it is a part of, with its subject.
        values: The values in its own words, other than addresses of links.
        words: Its other keywords, less those that the query gave or that name the subject.
        given: The stems of the query, which a reference needn't repeat.
        said: The stems of the query and of the whole answer.
        stated: Gives the values of the whole answer, which are seldom needed.
    """

    part: Part
    sentence: Sentence
    values: tuple[Value, ...]
    words: tuple[Keyword, ...]
    stems: frozenset[str]
    context: frozenset[str]
    given: frozenset[str]
    said: frozenset[str]
    stated: Callable[[], Sequence[Value]]


def search_terms(
    part: Part,
    sentence: Sentence,
    given: frozenset[str],
    said: frozenset[str],
    stated: Callable[[], Sequence[Value]] = tuple,
) -> SearchTerms:
    found = find_values(part.text)
    cited = stems_of(part.text) - stems_of(without_citations(part.text))
    in_values = {at for value in found for at in range(*value.span)}
    own = [k for k in keywords(part.text) if k.span[0] not in in_values and k.stem not in cited]
    values = [
        v for v in found if v.kind is not ValueKind.URL and cited.isdisjoint(stems_of(v.text))
    ]
    known = given | stems_of(sentence.subject or "")
    words = [word for word in own if word.stem not in known]
    statement = respelt(part.statement, find_values(part.statement), ())
    return SearchTerms(
        part=replace(part, statement=statement),
        sentence=sentence,
        values=tuple(values[:_MOST_VALUES]),
        words=tuple(words if words or values else own),
        stems=frozenset(stems_of(statement)),
        context=frozenset(stems_of(f"{part.context} {sentence.subject or ''}")),
        given=given,
        said=said,
        stated=stated,
    )
