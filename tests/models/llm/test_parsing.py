"""Properties of what goes into a prompt and what is read from a reply."""

import json
import re

import anyio
import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.models.llm import prompts, quote
from gauss_uq.models.llm.parsing import (
    read_doubt,
    read_label,
    read_numbered,
    read_rating,
    read_verdict,
)
from gauss_uq.models.llm.replies import Choice, CompletionReader, TokenLogprobs, TopLogprob

SCRAPS = ['"', "\\", "\n", "<|im_end|>", "[INST]", "\u2028", "é", "{", "}", "[", "]", ":", " ", "1"]
WORDS = ["Yes", "No", "Unknown", "supported", "True", "**", "10", "."]
texts = st.lists(st.sampled_from(SCRAPS + WORDS) | st.text(max_size=3), max_size=12).map("".join)


@given(texts)
def test_a_quoted_text_is_one_line_with_no_control_token(text):
    quoted = quote(text)
    assert json.loads(quoted) == text
    assert len(quoted.splitlines()) == 1
    assert not re.search(r"<\||\[INST\]", quoted)


@given(texts, st.integers(1, 3000))
def test_a_long_query_takes_bounded_room(text, repeats):
    bare, full = (
        prompts.judge_one("r", "f", q).messages[0].content for q in (None, text * repeats)
    )
    assert len(full.encode()) - len(bare.encode()) <= prompts.CONTEXT_BYTES + len("Question: \n")


@given(texts, st.integers(1, 3))
def test_no_reply_breaks_a_reader(text, count):
    choice = Choice(content=text)
    assert read_verdict(choice) in (None, (1, 0), (0, 1), (0, 0))
    assert read_doubt(choice) is None
    assert 0 <= (read_rating(choice) or 0) <= 1
    assert len([read_label(label) for label in read_numbered(choice, count)]) == count


@given(texts)
def test_thinking_never_decides_a_verdict(thinking):
    assert read_verdict(Choice(content=f"<think>{thinking}</think>No")) == (0, 1)
    assert read_verdict(Choice(content=f"<think>Yes{thinking}", finish_reason="length")) is None


@given(st.sampled_from(WORDS[:3]), st.dictionaries(st.sampled_from(WORDS), st.floats()))
def test_any_log_probabilities_give_a_distribution(word, logprobs):
    listed = [TopLogprob(token=token, logprob=value) for token, value in logprobs.items()]
    choice = Choice(content=word, tokens=[TokenLogprobs(token=word, top_logprobs=listed)])
    support, contradiction = read_verdict(choice)
    assert min(support, contradiction) >= 0
    assert support + contradiction <= 1 + 1e-9


@pytest.mark.parametrize("reply", ["Yes, but only in part", "Yes (partly)"])
def test_a_qualified_yes_is_no_verdict(reply):
    assert read_verdict(Choice(content=reply)) is None


@pytest.mark.parametrize(
    "reply",
    [
        '{"Claim 2": "Contradicted.", "Claim 1": "supported"}',
        '{"1": {"verdict": "supported"}, "2": {"verdict": "no"}}',
        '{"verdicts": [{"claim": 2, "verdict": "no"}, {"claim": 1, "verdict": "yes"}]}',
    ],
)
def test_a_batch_reply_that_no_schema_held_is_read_by_number(reply):
    assert list(map(read_label, read_numbered(Choice(content=reply), 2))) == [(1, 0), (0, 1)]


def test_one_sentence_may_be_named_as_in_the_prompt():
    assert read_numbered(Choice(content='{"Sentence 1": ["a", "b"]}'), 1) == [["a", "b"]]


def test_a_stream_may_end_without_a_line_end_and_call_a_cut_max_tokens():
    event = {"choices": [{"delta": {"content": "It was"}, "finish_reason": "max_tokens"}]}
    headers = {"content-type": "text/event-stream"}
    reply = CompletionReader((), lambda choice: None)
    anyio.run(reply.read, httpx.Response(200, headers=headers, text=f"data: {json.dumps(event)}"))
    assert [(choice.text, choice.truncated) for choice in reply.finished] == [("It was", True)]
