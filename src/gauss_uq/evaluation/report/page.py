"""The report: one HTML file that loads nothing and runs no script."""

import base64
from dataclasses import dataclass

import jinja2
from markupsafe import Markup, escape

from gauss_uq.evaluation.report import wording
from gauss_uq.evaluation.report.plots import plots
from gauss_uq.evaluation.report.tables import evaluation_tables
from gauss_uq.evaluation.summary import AnswerRecord, Evaluation, FactRecord

_MISSES_SHOWN = 10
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
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": _code, "base64": lambda data: base64.b64encode(data).decode()}
    return environment.get_template("page.html").render(
        evaluation=evaluation,
        headline=wording.headline(evaluation.coverage),
        cautions=list(wording.evaluation_cautions(evaluation)),
        causes=wording.CAUSES,
        tables=list(evaluation_tables(evaluation)),
        plots=list(plots(evaluation)),
        misses=_safest_false_facts(evaluation),
        left_out_shown=_LEFT_OUT_SHOWN,
    )


def _code(text: str) -> Markup:
    """Escaped text, with what stood in backticks set as code."""
    parts = (escape(part) for part in text.split("`"))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else part
        for index, part in enumerate(parts)
    )


def _safest_false_facts(evaluation: Evaluation) -> list[_Miss]:
    misses = [
        _Miss(score, answer, fact)
        for answer in evaluation.answers
        for fact in answer.facts
        if fact.label is False and (score := fact.scores[evaluation.main]) is not None
    ]
    return sorted(misses, key=lambda miss: miss.score)[:_MISSES_SHOWN]
