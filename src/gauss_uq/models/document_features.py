"""What the words, the values and the reader's probabilities show of a statement, as numbers."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from gauss_uq.models.local.reader import LogProbabilities
from gauss_uq.models.local.word_reader import Matrix, WordReading
from gauss_uq.retrieval.documents.lookups import Focus, Lookup
from gauss_uq.retrieval.keywords import keywords, stems_of
from gauss_uq.retrieval.passages import Pair
from gauss_uq.retrieval.value_checks import ValueCheck
from gauss_uq.text import Span
from gauss_uq.text.words import has_digit, word_spans

_NEGATION = re.compile(r"(?i)not|no|never|none|neither|nor|cannot|without|\w+n['’]t")
_IS_CONTENT, _IS_MISSING, _IS_ASTRAY, _FOLLOWS_ALIKE = 1, 2, 8, 10  # columns of a word's features
# Columns of a statement's features.
ODDS_OF_SUPPORT, ODDS_OF_CONTRADICTION, FOCUS_IS_NULL = 0, 1, -2
_FLOOR = 0.002  # below this, differences between the reader's probabilities are noise


def features_of(
    lookup: Lookup, reading: WordReading, close: Mapping[Pair, LogProbabilities]
) -> tuple[Matrix, Matrix]:
    """Those of each word of the hypothesis, shape (words, f), and of the whole, shape (g,).

    A word's first feature says whether the fact itself has it, and its last ones are `likeness`.

    Args:
        close: The readings of the lookup's `close_pairs`.
    """
    clauses = np.array([_focus_features(focus, lookup, close) for focus in lookup.focuses])
    words = _word_features(lookup, reading, clauses)
    whole = np.hstack([_statement_features(lookup, reading, words), clauses.max(axis=0)])
    return words, whole.astype(np.float32)


def _focus_features(
    focus: Focus, lookup: Lookup, close: Mapping[Pair, LogProbabilities]
) -> list[float]:
    is_read = focus.pair is not None
    supported, contradicted, neutral = np.exp(close[focus.pair]) if focus.pair else (0, 0, 0)
    first = lookup.index.segments[focus.segments[0]]
    return [
        1 - focus.share,
        not focus.is_plain,
        1 - supported - focus.is_plain,
        supported,
        contradicted,
        neutral,
        contradicted * focus.share**2,
        is_read * (_log_odds(contradicted) + 1.5) * focus.share,
        is_read * (1.5 - _log_odds(supported)) * focus.share,
        (first.literal == "null") * focus.share**2,
        (first.literal in ("true", "false")) * (1 - supported) * focus.share**2,
    ]


def _log_odds(probability: float) -> float:
    """From about −1.5 to 1.5."""
    return math.log((probability + _FLOOR) / (1 - probability + _FLOOR)) / 4


def _word_features(lookup: Lookup, reading: WordReading, clauses: Matrix) -> Matrix:
    statement, index = lookup.statement, lookup.index
    premise, text = lookup.pair
    spans = word_spans(text)
    words = [text[a:b].casefold() for a, b in spans]
    read = [premise[a:b].casefold() for a, b in word_spans(premise)]
    read_words, read_stems, bigrams = set(read), stems_of(premise), set(pairwise(read))
    best = set().union(*(index.stems[match.best] for match in lookup.matches))
    found = list(keywords(text))
    checks = list(_placed_checks(lookup))
    by_literal = {
        literal: {
            stem
            for each in lookup.chosen
            if index.segments[each].literal == literal
            for stem in stems_of(index.segments[each].text.rpartition(":")[0])
        }
        for literal in ("true", "false", "null")
    }
    rows = []
    for number, span in enumerate(spans):
        own = [each for each in found if _overlap(each.span, span)]
        stems = {each.stem for each in own}
        is_unknown = not all(map(index.has, stems))
        is_given = bool(stems) and stems <= statement.whole.given
        check = next((check for where, check in checks if _overlap(where, span)), None)
        is_agreed = check is not None and check.agreeing is not None
        is_missing = is_unknown and not is_given and not is_agreed
        clause = _clause_of(lookup, number, words[number])
        match = lookup.matches[clause]
        is_in_focus = all(
            any(stem in index.stems[each] for each in lookup.focuses[clause].segments)
            for stem in stems
        )
        rows.append(
            [
                statement.own[number],
                bool(stems),
                is_missing,
                is_missing and any(each.is_name for each in own),
                is_missing and has_digit(words[number]),
                is_missing * min(len(words[number]), 12) / 12,
                is_given,
                not stems <= read_stems,
                not stems <= best,
                words[number] in read_words,
                (words[number - 1], words[number]) in bigrams and number > 0,
                tuple(words[number : number + 2]) in bigrams,
                bool(_NEGATION.fullmatch(words[number])),
                is_agreed,
                check is not None and not is_agreed,
                0.0 if check is None or is_agreed else check.closeness,
                check.closeness if check is not None and is_agreed else 0.0,
                *(not stems.isdisjoint(keys) for keys in by_literal.values()),
                match.cosine,
                match.coverage,
                match.near_coverage,
                match.clash,
                match.denies,
                not is_in_focus,
                *clauses[clause],
            ]
        )
    return np.hstack([np.array(rows, np.float32), reading.likeness])


def _statement_features(lookup: Lookup, reading: WordReading, words: Matrix) -> Matrix:
    supported, contradicted, neutral = np.exp(reading.log_probabilities)
    matches, own = lookup.matches, words[words[:, 0] > 0]
    content, missing = own[:, _IS_CONTENT].sum(), own[:, _IS_MISSING].sum()
    return np.array(
        [
            *map(_log_odds, (supported, contradicted)),
            supported,
            contradicted,
            neutral,
            math.log1p(content) / 3,
            math.log1p(missing) / 2,
            missing / (content + 1),
            own[:, _IS_ASTRAY].sum() / (content + 1),
            own[:, _FOLLOWS_ALIKE].mean(),
            min(match.cosine for match in matches),
            min(match.coverage for match in matches),
            max(match.clash for match in matches),
            max(match.clash for match in matches) * contradicted,
            max(match.misplaced for match in matches),
            any(match.missing_figure for match in matches),
            any(match.missing_names for match in matches),
            any(match.consensus.has_other_basis for match in matches),
        ],
        np.float32,
    )


def _placed_checks(lookup: Lookup) -> Iterator[tuple[Span, ValueCheck]]:
    """Each value's check, with the place of the value in the hypothesis."""
    text, position = lookup.statement.text, 0
    for terms, match in zip(lookup.statement.clauses, lookup.matches, strict=True):
        for value, check in zip(terms.values, match.values, strict=True):
            if (at := text.find(value.text, position)) >= 0:
                position = at + len(value.text)
                yield (at, position), check


def _clause_of(lookup: Lookup, number: int, word: str) -> int:
    place = lookup.statement.places[number]
    for clause, terms in enumerate(lookup.statement.clauses):
        span = terms.part.span
        if _overlap(place, span) if place and span else word in terms.part.text.casefold():
            return clause
    return 0


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
