"""A result in words, and in a notebook."""

import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.render.overview import overview_of, trust_of
from gauss_uq.schema import Fact
from support.desk import RISKY, SAFE, result

MARKUP = '"><script>alert(1)</script> &amp; $5 or $6 🏭'


def fact(score, span=None, text="A fact.", supported=3):
    return Fact(
        text=text,
        span=span,
        uncertainty=score,
        own_uncertainty=score,
        scores={"gauss_plus": score},
        supported=supported,
        contradicted=0,
        not_mentioned=4 - supported,
        unjudged=0,
        evidence=[],
    )


class Page(HTMLParser):
    def __init__(self, scored):
        super().__init__()
        self.text, self.tags, self.titles = "", set(), []
        self.feed(scored._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.titles += [value for name, value in attributes if name == "title"]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("score", "supported", "trust"),
    [
        (0.29, 3, "ok"),
        (0.1, 2, "doubt"),
        (0.296, 3, "doubt"),
        (0.49, 3, "doubt"),
        (0.496, 3, "distrust"),
        (None, 4, "unjudged"),
    ],
)
def test_bands(score, supported, trust):
    assert trust_of(fact(score, supported=supported)) == trust


@given(st.text(min_size=1), st.data())
def test_passages_keep_the_text_and_give_each_character_its_worst_fact(response, data):
    ends = st.lists(st.integers(0, len(response)), min_size=2, max_size=2, unique=True).map(sorted)
    facts = data.draw(st.lists(st.builds(fact, st.sampled_from([0.1, 0.9]), ends), min_size=1))
    passages = overview_of(result(response=response, facts=facts)).passages
    assert "".join(passage.text for passage in passages) == response
    shown = [passage.trust for passage in passages for _ in passage.text]
    for at, trust in enumerate(shown):
        scores = [each.uncertainty for each in facts if each.span[0] <= at < each.span[1]]
        assert trust == {None: None, 0.1: "ok", 0.9: "distrust"}[max(scores, default=None)]


def test_an_answer_with_a_warning_is_never_ok():
    assert overview_of(result(facts=[fact(0.1)])).trust == "ok"
    warnings = [{"code": "unreliable_judge", "message": "The judge is unreliable."}]
    assert overview_of(result(facts=[fact(0.1)], warnings=warnings)).trust == "doubt"


def test_a_notebook_labels_each_sentence_and_lists_the_unplaced():
    facts = [fact(0.1, (0, len(SAFE))), fact(0.9, (len(SAFE) + 1, 44)), fact(None, text="Lost.")]
    text = Page(result(facts=facts)).text
    assert text.startswith("Distrust 2 of 3 facts. Uncertainty 0.50 from 1 sample.")
    assert f"{SAFE} ok {RISKY} distrust" in text
    assert "Lost. unjudged" in text


@pytest.mark.parametrize("status", ["abstained", "no_claims", "insufficient_samples"])
def test_a_notebook_says_that_an_answer_is_unscored(status):
    nothing = {"threshold": None, "kept": [], "dropped": [], "text": ""}
    text = Page(result(status=status, uncertainty=None, facts=[], filter=nothing)).text
    assert text.startswith("Not scored.")
    assert "Empty, since no fact was kept." in text


def test_text_stays_text_in_a_notebook():
    page = Page(
        result(
            response=MARKUP * 2,
            facts=[fact(0.1, (0, len(MARKUP)), MARKUP), fact(0.9, None, MARKUP)],
            warnings=[{"code": "few_samples", "message": MARKUP}],
            filter={"threshold": 0.5, "kept": [0], "dropped": [1], "text": MARKUP},
        )
    )
    assert page.text.count(MARKUP) == 5
    assert [title.startswith(MARKUP) for title in page.titles] == [True, True]
    assert page.tags <= {"div", "span", "b", "sup", "small"}


def test_displaying_loads_no_numeric_library():
    program = (
        "import sys; from gauss_uq import Result; "
        "Result.model_validate_json(sys.stdin.read())._repr_html_(); print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", program], input=result().model_dump_json(), text=True
    )
    assert not {"numpy", "torch", "onnxruntime", "transformers"} & set(loaded.split())
