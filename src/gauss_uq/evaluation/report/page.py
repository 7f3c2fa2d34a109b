"""The report: one HTML file that loads nothing and runs no script."""

import base64
from dataclasses import dataclass

import jinja2
from markupsafe import Markup, escape

from gauss_uq.evaluation.report import wording
from gauss_uq.evaluation.report.plots import plots
from gauss_uq.evaluation.report.tables import evaluation_tables
from gauss_uq.evaluation.summary import AnswerRecord, Evaluation, FactRecord
from gauss_uq.render.printable import excerpt, printable
from gauss_uq.render.wording import mark_in_words, percent
from gauss_uq.schema.gaps import MOST

_MISSES_SHOWN = 10
_ANSWERS_SHOWN = 50
_LEFT_OUT_SHOWN = 200


@dataclass(frozen=True)
class _Miss:
    score: float
    answer: AnswerRecord
    fact: FactRecord


def render_page(evaluation: Evaluation) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": _code, "base64": lambda data: base64.b64encode(data).decode()}
    environment.filters |= {"excerpt": excerpt, "mark": mark_in_words, "percent": percent}
    return environment.get_template("page.html").render(
        evaluation=evaluation,
        headline=wording.headline(evaluation.coverage),
        cautions=list(wording.evaluation_cautions(evaluation)),
        causes=wording.CAUSES,
        tables=list(evaluation_tables(evaluation)),
        plots=list(plots(evaluation)),
        misses=_safest_false_facts(evaluation),
        riskiest=_riskiest_answers(evaluation),
        left_out_shown=_LEFT_OUT_SHOWN,
    )


def _inert(value: object) -> object:
    """Escaping leaves the characters that reorder the text around them."""
    if isinstance(value, Markup):
        return Markup(printable(value))
    return printable(value) if isinstance(value, str) else value


def _code(text: str) -> Markup:
    """Escaped text, with what stood in backticks set as code."""
    parts = (escape(part) for part in text.split("`"))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else part
        for index, part in enumerate(parts)
    )


def _riskiest_answers(evaluation: Evaluation) -> list[AnswerRecord]:
    """A mostly unchecked answer comes first, since its low risk says little."""

    def concern(answer: AnswerRecord) -> tuple[bool, float]:
        return (answer.unchecked_share or 0) > MOST, answer.risk or 0

    known = (answer for answer in evaluation.answers if answer.risk is not None)
    return sorted(known, key=concern, reverse=True)[:_ANSWERS_SHOWN]


def _safest_false_facts(evaluation: Evaluation) -> list[_Miss]:
    misses = [
        _Miss(score, answer, fact)
        for answer in evaluation.answers
        for fact in answer.facts
        if fact.label is False and (score := fact.scores[evaluation.main]) is not None
    ]
    return sorted(misses, key=lambda miss: miss.score)[:_MISSES_SHOWN]
