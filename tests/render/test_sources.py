"""Documents' quotes and what decided each fact, in words and in a notebook."""

import html
import re

import pytest

from gauss_uq.errors import InvalidRequestError
from gauss_uq.render.overview import overview_of
from gauss_uq.schema import ScoreRequest, parse_model
from support.shown_sources import QUOTE, grounded, hostile_sources


def test_documents_alone_never_speak_of_samples():
    page = html.unescape(grounded()._repr_html_())
    assert "sample" not in page.casefold()
    assert "0 agree" not in page
    assert "from 2 documents." in page
    shown = re.sub(r"<[^>]*>", "", page)
    assert f'Document 1 (guide) disagrees: "{QUOTE}"' in shown
    assert 'Document 2 ($.town) agrees: "town": "Orvale"' in shown
    assert "The documents don't state it." in shown


def test_with_both_each_fact_says_which_decided():
    shown = re.sub(r"<[^>]*>", "", grounded(samples=3)._repr_html_())
    assert "from 2 documents and 3 samples." in shown
    assert re.findall(r"Decided by the (\w+)", shown) == ["documents", "documents", "samples"]


@pytest.mark.parametrize(("samples", "who"), [(0, "documents"), (3, "documents and samples")])
def test_the_headline_names_what_bears_the_answer_out(samples, who):
    scored = grounded(samples)
    scored.facts = [fact for fact in scored.facts if fact.verdict == "supported"]
    scored.response = scored.facts[0].text
    assert overview_of(scored).headline.startswith(f"The {who} bear out")


def test_a_judges_failure_is_not_blamed_on_samples():
    failed = grounded().model_copy(update={"status": "insufficient_samples", "uncertainty": None})
    assert overview_of(failed).summary.startswith("No fact got a verdict against the documents.")


def test_quotes_and_ids_stay_text():
    page = hostile_sources()._repr_html_()
    assert set(re.findall(r"<(\w+)", page)) <= {"div", "span", "b", "sup", "small"}
    assert not re.search("[\x1b\x9b\u202e]", page)


def test_a_files_name_for_documents_points_at_the_field():
    with pytest.raises(InvalidRequestError, match="send the passages as `documents`"):
        parse_model(ScoreRequest, {"response": "A.", "contexts": ["A."]})
