"""Chat messages as real programs send them, and a query that is blank."""

import json

import pytest
from pydantic import BaseModel

from gauss_uq.errors import InvalidRequestError, LimitExceededError
from gauss_uq.files import read_rows
from gauss_uq.jobs.submission import read_stored_request, stored_request
from gauss_uq.models.llm import LLMs
from gauss_uq.models.llm.tokens import fewest_tokens, likely_tokens, most_tokens
from gauss_uq.pipeline.plan import plan_request
from gauss_uq.run import Run
from gauss_uq.schema import Message, Sampling, ScoreRequest, parse_model
from gauss_uq.settings import Settings
from support.scripted_llm import ScriptedLLM

SECRET = "my private words"
ANSWER = {"response": "It rains.", "samples": ["It rains."]}
CALL = {"id": "a", "type": "function", "function": {"name": "weather", "arguments": '{"in": 1}'}}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 200_000}}
REPLY = dict.fromkeys(["content", "refusal", "audio", "function_call", "tool_calls", "parsed"])
CHAT = [
    {"role": "system", "content": [{"type": "text", "text": "Be brief.", "cache_control": {}}]},
    {"role": "user", "content": "Hello.", "name": "ada"},
    {"role": "assistant", **REPLY, "refusal": "I can't.", "annotations": []},
    {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]},
    {"role": "assistant", "function_call": CALL["function"]},
    {"role": "function", "name": "weather", "content": None},
    {
        "role": "user",
        "content": [
            {"type": "text", "text": "Look at these."},
            IMAGE,
            {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
            {"type": "file", "file": {"file_id": "f"}},
            {"type": "text", "text": "Is it raining?"},
        ],
    },
    {"role": "assistant", **REPLY, "tool_calls": [CALL], "reasoning_content": "I'll look."},
    {"role": "tool", "tool_call_id": "a", "content": [{"type": "text", "text": "Rain."}]},
]


def parsed(**fields):
    return parse_model(ScoreRequest, ANSWER | fields)


def test_messages_reach_the_generator_as_they_were_sent():
    sent_by_a_client = parsed(messages=CHAT).model_dump_json(exclude_unset=True)
    request = read_stored_request(stored_request(ScoreRequest(**json.loads(sent_by_a_client))))
    assert request.question == "Look at these.\nIs it raining?"
    assert plan_request(request, Settings()).references == 1
    with ScriptedLLM() as llm:
        llms = LLMs(Settings(llm_url=llm.url))
        (draw,) = llms.sampler(None).draw(request.prompt, Sampling(), 1, Run())
        llms.close()
    assert draw.text
    assert llm.calls_of("sample")[0].body["messages"] == CHAT


def test_a_plain_message_keeps_its_shape():
    message = Message(role="user", content="Hello.")
    assert message.content == message.text == "Hello."
    assert message.model_dump() == {"role": "user", "content": "Hello."}


def test_a_clients_own_objects_are_taken():
    class Call(BaseModel):
        id: str

    class Reply(BaseModel):
        role: str
        content: str | None = None
        tool_calls: list[Call]

    calls = [Call(id="a")]
    turns = [Reply(role="assistant", tool_calls=calls), {"role": "assistant", "tool_calls": calls}]
    dumped = [turn.model_dump() for turn in parsed(messages=turns).prompt]
    assert dumped == [{"role": "assistant", "tool_calls": [{"id": "a"}]}] * 2


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


@pytest.mark.parametrize(
    ("turn", "field"),
    [
        ({"role": SECRET, "content": ""}, ".role"),
        ({"role": "user"}, ".content"),
        ({"role": "user", "content": None}, ".content"),
        ({"role": "user", "content": 7}, ".content"),
        ({"role": "user", "content": {"text": SECRET}}, ".content"),
        ({"role": "user", "contnet": SECRET}, ".contnet"),
        ({"role": "user", "content": "", SECRET: 1}, ".…"),
        ({"role": "assistant", "contnet": SECRET}, ".content"),
        ({"role": "user", "content": [SECRET]}, ".content[0]"),
        ({"role": "user", "content": [{"type": "text"}]}, ".content[0]"),
        ({"role": "user", "content": [{"type": SECRET}]}, ".content[0]"),
        ({"role": "user", "content": [{"type": "text", "text": 7}]}, ".content[0].text"),
        ({"role": "user", "content": [{"type": "file", "file": "\ud800"}]}, ".content[0]"),
        ({"role": "assistant", "tool_calls": SECRET}, ".tool_calls"),
        ({"role": "assistant", "tool_calls": [{"a": float("nan")}]}, ""),
        ({"role": "assistant", "content": "", "parsed": nested(300)}, ""),
    ],
)
def test_a_bad_turn_names_its_field_and_echoes_nothing(turn, field):
    with pytest.raises(InvalidRequestError) as raised:
        parsed(messages=[turn])
    assert raised.value.field == f"messages[0]{field}"
    assert SECRET not in raised.value.detail


LONG = "word " * 30


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"content": [{"type": "text", "text": LONG[:75]}] * 2}, ".content"),
        ({"refusal": LONG}, ".refusal"),
        ({"tool_calls": [{"function": {"arguments": LONG}}]}, ".tool_calls"),
        ({"reasoning_content": LONG}, ""),
    ],
)
def test_limits_and_token_counts_cover_every_text(fields, field):
    empty = {"role": "assistant", "content": None}
    request = parsed(messages=[empty | fields])
    with pytest.raises(LimitExceededError) as raised:
        plan_request(request, Settings(max_text_chars=100))
    assert raised.value.field == f"messages[0]{field}"
    assert most_tokens(request.prompt) >= most_tokens([Message(**empty)]) + len(LONG)


def test_an_image_costs_tokens_but_not_one_for_each_byte():
    prompt = [Message(role="user", content=[IMAGE])]
    assert fewest_tokens(prompt) == 0
    assert 500 < likely_tokens(prompt) < most_tokens(prompt) < 20_000


@pytest.mark.parametrize("blank", ["", " \n\u3000"])
def test_a_blank_query_means_none(blank, tmp_path):
    assert parsed(query=blank).prompt == []
    with pytest.raises(InvalidRequestError, match="`samples`"):
        parse_model(ScoreRequest, {"query": blank, "response": "It rains."})
    file = tmp_path / "rows.jsonl"
    file.write_text(json.dumps(ANSWER | {"query": blank, "messages": CHAT[1:3]}))
    (row,) = read_rows(file)
    assert parse_model(ScoreRequest, row.request).question == "Hello."
