"""Results built by hand, for tests of how they are shown."""

from gauss_uq.schema import Fact, Mark, Unchecked
from support.desk import result

TALK, TRUE, WRONG = "Hello!", "The mill is in Orvale.", "It was built in 1702."
CODE = "for wheel in wheels_of_the_mill: grind(wheel, grain, hours=12, sieve=finest)"
HOSTILE = '=1+1;@A1 "><script>x</script> [red]$5 $6 \x1b[2J\x9b\u202e'
_SCORES = {"supported": 0.1, "disputed": 0.45, "unverified": 0.7, "contradicted": 0.9, None: None}


def span_of(response, text):
    return response.index(text), response.index(text) + len(text)


def answer(response, verdicts, marks=(), unchecked=(), **fields):
    """`verdicts` and `unchecked` map texts to verdicts and reasons; `marks`, to `expected`."""
    placed = [
        Mark(span=span_of(response, text), text=text, expected=expected)
        for text, expected in dict(marks).items()
    ]
    facts = [
        Fact(
            text=text,
            span=span_of(response, text),
            uncertainty=_SCORES[verdict],
            own_uncertainty=_SCORES[verdict],
            verdict=verdict,
            marks=[mark for mark in placed if mark.text in text],
            scores={"gauss_plus": _SCORES[verdict]},
            supported=3 * (verdict == "supported"),
            contradicted=3 * (verdict == "contradicted"),
            not_mentioned=0,
            unjudged=0,
            evidence=[],
        )
        for text, verdict in verdicts.items()
    ]
    parts = [
        Unchecked(span=span_of(response, text), text=text, reason=reason)
        for text, reason in dict(unchecked).items()
    ]
    return result(**{"response": response, "facts": facts, "unchecked": parts} | fields)


def flawed():
    verdicts = {TRUE: "supported", WRONG: "contradicted"}
    return answer(f"{TALK} {TRUE} {WRONG}", verdicts, {"1702": "1720"}, {TALK: "talk"}, risk=0.93)


def mostly_code():
    response = f"{TRUE}\n```python\n{CODE}\n```"
    return answer(response, {TRUE: "supported"}, (), {CODE: "code"}, uncertainty=0.1, risk=0.1)


def hostile():
    """`HOSTILE` is in a fact, its mark, what is expected, an unchecked part and its reason."""
    fact, rest = f"{HOSTILE} is one.", f"And {HOSTILE}?"
    return answer(
        f"{fact} {rest}", {fact: "contradicted"}, {HOSTILE: HOSTILE}, {rest: HOSTILE}, risk=0.9
    )


def as_first_release(scored):
    """The result's JSON, without the fields that the first release lacked."""
    later = {"risk": True, "unchecked": True, "job_id": True, "options": {"scoring_version"}}
    later["facts"] = {"__all__": {"verdict", "marks"}}
    return scored.model_dump(mode="json", exclude=later) | {"scoring_version": 1}
