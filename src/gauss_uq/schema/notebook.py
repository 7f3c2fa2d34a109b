"""A result as HTML for a notebook. Styles are inline, since some viewers drop `<style>`."""

from html import escape

from gauss_uq.schema.reading import CAVEAT, MEANINGS, Passage, Trust, read
from gauss_uq.schema.result import Fact, Result

# Translucent, so that the notebook's own text colour reads on them in a light or a dark theme.
_COLOURS: dict[Trust, str] = {
    "ok": "34,160,94",
    "doubt": "224,160,0",
    "distrust": "229,57,53",
    "unjudged": "156,84,230",
}
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9;margin:.6em 0"
# Jupyter and MathJax would otherwise typeset whatever lies between two dollar signs.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


def result_html(result: Result) -> str:
    reading = read(result)
    parts = [
        f'<div style="{_shade(reading.trust)};padding:.4em .7em;margin-bottom:.4em">'
        f"<b>{reading.headline}.</b> {_text(reading.summary)}</div>",
        *(f"<div><b>Warning:</b> {_text(caution)}</div>" for caution in reading.cautions),
        _block("".join(_passage(passage, result) for passage in reading.passages)),
    ]
    if reading.unplaced:
        lines = "\n".join(_passage(passage, result) for passage in reading.unplaced)
        parts += ["<b>Facts with no place in the response</b>", _block(lines)]
    if result.filter is not None:
        kept = _text(result.filter.text) or "<i>Empty, since no fact was kept.</i>"
        parts += ["<b>Filtered text</b>", _block(kept)]
    if result.status == "scored":
        legend = "; ".join(f"{trust}: {meaning}" for trust, meaning in MEANINGS.items())
        parts.append(f"<small>{legend}; unshaded: not checked. {CAVEAT}</small>")
    return f'<div class="{_NO_MATH}" style="max-width:52em">{"".join(parts)}</div>'


def _passage(passage: Passage, result: Result) -> str:
    if passage.trust is None:
        return _text(passage.text)
    tip = "\n".join(_describe(result.facts[index]) for index in passage.facts)
    return (
        f'<span style="{_shade(passage.trust)}" title="{escape(tip)}">{_text(passage.text)}</span>'
        f'<sup style="font-weight:bold;white-space:nowrap"> {passage.trust}</sup>'
    )


def _describe(fact: Fact) -> str:
    score = "No score" if fact.uncertainty is None else f"Uncertainty {fact.uncertainty:.2f}"
    return (
        f"{fact.text} {score}: {fact.supported} agree, {fact.contradicted} disagree, "
        f"{fact.not_mentioned} silent."
    )


def _text(text: str) -> str:
    # Some viewers ignore the classes above; none pairs dollar signs across elements.
    return escape(text).replace("$", "<span>$</span>")


def _shade(trust: Trust) -> str:
    colour = _COLOURS[trust]
    return f"background:rgba({colour},.2);border-bottom:2px solid rgb({colour})"


def _block(html: str) -> str:
    return f'<div dir="auto" style="{_TEXT}">{html}</div>'
