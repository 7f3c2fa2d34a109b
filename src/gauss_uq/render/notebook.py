"""A result as HTML for a notebook. Styles are inline, since some viewers drop `<style>`."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise

from gauss_uq.render.overview import MEANINGS, TextRange, Trust, overview_of
from gauss_uq.render.printable import excerpt, printable
from gauss_uq.render.wording import (
    CAVEAT,
    DOCUMENTS_CAVEAT,
    deciders_of,
    gaps_in_words,
    grounds_of,
    has_documents,
    has_samples,
    mark_in_words,
)
from gauss_uq.schema import Fact, Mark, Result
from gauss_uq.schema.gaps import gaps_of

# Translucent, so that the notebook's own text colour reads on them in a light or a dark theme.
_COLOURS: dict[Trust, str] = {
    "ok": "34,160,94",
    "doubt": "224,160,0",
    "distrust": "229,57,53",
    "unjudged": "156,84,230",
}
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9;margin:.6em 0"
_MARKED = "font-weight:bold;text-decoration:underline wavy rgb(229,57,53)"
# Set apart, so that it is never read as the response's own words.
_EXPECTED = "border:1px solid;border-radius:.3em;margin:0 .3em;padding:0 .3em;unicode-bidi:isolate"
# Jupyter and MathJax would otherwise typeset whatever lies between two dollar signs.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


def result_html(result: Result) -> str:
    overview = overview_of(result)
    parts = [
        f'<div style="{_shade(overview.trust)};padding:.4em .7em;margin-bottom:.4em">'
        f"<b>{overview.headline}.</b> {_text(overview.summary)}</div>",
        *(f"<div><b>Warning:</b> {_text(caution)}</div>" for caution in overview.cautions),
        _block("".join(_response(overview.passages, result))),
    ]
    if overview.unplaced:
        lines = "\n".join(_labelled(_text(p.text), p, result) for p in overview.unplaced)
        parts += ["<b>Facts with no place in the response</b>", _block(lines)]
    if has_documents(result) and result.facts:
        parts += ["<b>Sources</b>", _block(_text("\n".join(_sources(result))))]
    if result.unchecked:
        lines = "\n".join(f"{part.reason}: {excerpt(part.text)}" for part in result.unchecked)
        parts += [
            f"<div><b>Unchecked:</b> {_text(gaps_in_words(gaps_of(result)))}.</div>",
            _block(_text(lines)),
        ]
    if result.filter is not None:
        kept = _text(result.filter.text) or "<i>Empty, since no fact was kept.</i>"
        parts += ["<b>Filtered text</b>", _block(kept)]
    if result.status == "scored":
        meanings = MEANINGS | {"ok": f"{deciders_of(result)} bear it out"}
        legend = "; ".join(f"{trust}: {meaning}" for trust, meaning in meanings.items())
        if any(fact.marks for fact in result.facts):
            legend += "; underlined: the words at fault"
        caveat = CAVEAT if has_samples(result) else DOCUMENTS_CAVEAT
        parts.append(f"<small>{legend}; unshaded: not checked. {caveat}</small>")
    return f'<div class="{_NO_MATH}" style="max-width:52em">{"".join(parts)}</div>'


def _sources(result: Result) -> Iterator[str]:
    for fact in result.facts:
        yield f"{excerpt(fact.text)}: {fact.verdict or 'no verdict'}"
        yield from (f"    {line}" for line in grounds_of(fact, result))


def _response(passages: list[TextRange], result: Result) -> Iterator[str]:
    start = 0
    for passage in passages:
        end = start + len(passage.text)
        marks = [mark for index in passage.facts for mark in result.facts[index].marks]
        yield _labelled("".join(_marked(result.response, start, end, marks)), passage, result)
        start = end


def _marked(response: str, start: int, end: int, marks: list[Mark]) -> Iterator[str]:
    """Cut at every mark's ends, since the marks of facts that share a sentence can overlap."""
    cuts = {start, end} | {at for mark in marks for at in mark.span if start < at < end}
    for left, right in pairwise(sorted(cuts)):
        text = _text(response[left:right])
        here = [mark for mark in marks if mark.span[0] <= left and right <= mark.span[1]]
        yield f'<span style="{_MARKED}">{text}</span>' if here else text
        ending = (mark.expected for mark in here if mark.span[1] == right)
        for expected in dict.fromkeys(filter(None, ending)):
            yield f'<small style="{_EXPECTED}">expected: {_text(expected)}</small>'


def _labelled(html: str, passage: TextRange, result: Result) -> str:
    if passage.trust is None:
        return html
    facts = [result.facts[index] for index in passage.facts]
    tip = escape(printable("\n".join(_describe(fact, result) for fact in facts)))
    verdicts = ", ".join(dict.fromkeys(fact.verdict for fact in facts if fact.verdict))
    label = f"{passage.trust} ({verdicts})" if verdicts else passage.trust
    return (
        f'<span style="{_shade(passage.trust)}" title="{tip}">{html}</span>'
        f'<sup style="font-weight:bold;white-space:nowrap"> {label}</sup>'
    )


def _describe(fact: Fact, result: Result) -> str:
    score = "No score" if fact.uncertainty is None else f"Uncertainty {fact.uncertainty:.2f}"
    verdict = f", {fact.verdict}" if fact.verdict else ""
    marks = "".join(f" Marked {mark_in_words(mark)}." for mark in fact.marks)
    grounds = "".join(f" {line}" for line in grounds_of(fact, result))
    votes = f"{fact.supported} agree, {fact.contradicted} disagree, {fact.not_mentioned} silent"
    if not has_documents(result):
        return f"{fact.text} {score}{verdict}: {votes}.{marks}"
    samples = f" Of the samples, {votes}." if has_samples(result) else ""
    return f"{fact.text} {score}{verdict}.{marks}{samples}{grounds}"


def _text(text: str) -> str:
    # Some viewers ignore the classes above; none pairs dollar signs across elements.
    return escape(printable(text)).replace("$", "<span>$</span>")


def _shade(trust: Trust) -> str:
    colour = _COLOURS[trust]
    return f"background:rgba({colour},.2);border-bottom:2px solid rgb({colour})"


def _block(html: str) -> str:
    return f'<div dir="auto" style="{_TEXT}">{html}</div>'
