"""What each action lets a reader see."""

import json

import pytest

from gauss_uq.settings import Settings
from gauss_uq_app.proxy.outcome import outcome_of
from support.gateway import running_gateway
from support.proxy import FALSE, POLICY, TRUE, ask, client_of, question
from support.scripted_llm import MODEL, Say

BLOCKED, FAILED = Settings().proxy_block_message, Settings().proxy_failure_message
CALL = {"index": 0, "id": "a", "type": "function", "function": {"name": "look", "arguments": "{}"}}


def against_policy(action, **fields):
    return {"action": action, "documents": [POLICY], **fields}


@pytest.mark.parametrize(
    ("action", "text", "finish_reason"),
    [
        ("annotate", f"{FALSE} {TRUE}", "stop"),
        ("mark", f"{FALSE} [unverified] {TRUE}", "stop"),
        ("remove", TRUE, "stop"),
        ("correct", f"{FALSE.replace('60', '30')} {TRUE}", "stop"),
        ("block", BLOCKED, "content_filter"),
    ],
)
def test_each_action_on_a_wrong_fact(proxy, stream, action, text, finish_reason):
    proxy.says(f"{FALSE} {TRUE}")
    seen = ask(proxy.client, stream, against_policy(action))
    assert (seen.text, seen.finish_reasons) == (text, [finish_reason])
    [report] = seen.reports
    assert (report["result"]["filter"]["dropped"], report["error"]) == ([0], None)
    assert proxy.draws == []


def test_a_reply_with_no_fact_left_is_not_empty(proxy, stream):
    proxy.says(FALSE)
    seen = ask(proxy.client, stream, against_policy("remove"))
    assert (seen.text, seen.finish_reasons) == (BLOCKED, ["content_filter"])


def test_a_lone_surrogate_does_not_stop_the_check(proxy):
    proxy.says(Say(f"{FALSE[:-1]} \ud83d. {TRUE}"))
    assert ask(proxy.client, False, against_policy("remove")).text == TRUE


def test_the_callers_rule_applies(proxy):
    proxy.says(FALSE)
    assert ask(proxy.client, False, against_policy("block", max_uncertainty=1.0)).text == FALSE


@pytest.mark.parametrize(
    "talk",
    [
        "Hello! How can I help?",
        "Which order do you mean?",
        "I'm sorry, I can't help with that.",
        "Hello! Welcome to Acme support. How can I help?",
        "You are welcome!",
        "To look that up, I need your order number. What is it?",
    ],
)
def test_talk_passes_whole(proxy, stream, talk):
    proxy.says(talk)
    seen = ask(proxy.client, stream, against_policy("remove"))
    assert (seen.text, seen.finish_reasons, seen.reports[0]["error"]) == (talk, ["stop"], None)


def test_each_choice_has_its_own_check(proxy, stream):
    proxy.llm.sample = lambda draw: [FALSE, TRUE][draw]
    seen = ask(proxy.client, stream, against_policy("block"), n=2, seed=0)
    assert seen.texts == [BLOCKED, TRUE]
    assert seen.finish_reasons == ["content_filter", "stop"]
    assert [each["result"]["response"] for each in seen.reports] == [FALSE, TRUE]


def test_nothing_leaves_beside_the_checked_text(proxy, stream):
    extra = dict.fromkeys(("reasoning", "reasoning_content", "novel_field"), "secret")
    extra |= {"refusal": "The secret code is 4711.", "audio": {"transcript": "secret"}}
    proxy.says(Say(f"<think>secret</think>{TRUE}", extra=extra, odds={"secret": 1.0}))
    seen = ask(proxy.client, stream, against_policy("mark"), logprobs=True)
    assert seen.text == TRUE
    assert "secret" not in seen.raw + json.dumps(seen.reports)


def test_a_refusal_field_passes_unless_it_states_something_false(proxy, stream):
    proxy.says(Say(None, extra={"refusal": "I can't help with that."}))
    assert (
        '"refusal": "I can\'t help with that."'
        in ask(proxy.client, stream, against_policy("remove")).raw
    )
    proxy.says(Say(None, extra={"refusal": FALSE}))
    seen = ask(proxy.client, stream, against_policy("remove"))
    assert (seen.text, "60 days" in seen.raw) == (BLOCKED, False)


@pytest.mark.parametrize(("beside", "shown"), [(None, ""), (FALSE, ""), (f"{TRUE} {FALSE}", TRUE)])
def test_a_tool_call_passes_and_the_text_beside_it_is_checked(proxy, stream, beside, shown):
    proxy.says(Say(beside, "tool_calls", extra={"tool_calls": [CALL]}))
    seen = ask(proxy.client, stream, against_policy("remove"))
    assert (seen.text, seen.finish_reasons) == (shown, ["tool_calls"])
    assert '"name": "look"' in seen.raw


def test_a_sentence_that_was_cut_off_is_dropped(proxy, stream):
    proxy.says(Say(f"{TRUE} Boots have a warranty of", "length"))
    seen = ask(proxy.client, stream, against_policy("mark"))
    assert (seen.text, seen.finish_reasons) == (TRUE, ["length"])
    proxy.says(Say("<think>Boots have", "length"))
    seen = ask(proxy.client, stream, against_policy("mark"))
    assert (seen.text, seen.reports[0]["error"]["code"]) == ("", "not_checked")


def test_json_stays_json_and_keeps_its_schema_or_is_withheld(proxy, stream):
    as_object = {"response_format": {"type": "json_object"}}
    as_schema = {"response_format": {"type": "json_schema", "json_schema": {"name": "policy"}}}
    proxy.says({"condition": TRUE, "period": FALSE})
    removed = ask(proxy.client, stream, against_policy("remove"), **as_object)
    assert json.loads(removed.text) == {"condition": TRUE}
    assert ask(proxy.client, stream, against_policy("remove"), **as_schema).text == BLOCKED

    proxy.says(Say(f'{{"condition": "{TRUE}", "per', "length"))
    cut = ask(proxy.client, stream, against_policy("remove"), **as_object)
    assert (cut.text, cut.reports[0]["error"]["code"]) == (FAILED, "not_checked")


def test_a_foreign_document_does_not_withhold_an_english_reply(proxy):
    german = "Die Mühle steht seit vielen Jahren in dem Dorf und ist nicht sehr groß. " * 20
    proxy.says(TRUE)
    seen = ask(proxy.client, False, {"action": "remove", "documents": [POLICY, german]})
    [report] = seen.reports
    assert (seen.text, report["result"]["warnings"][0]["code"]) == (TRUE, "unsupported_language")


def test_thinking_with_no_opening_tag_is_held_back_on_request(proxy):
    proxy.says(f"{TRUE} So I answer. Here it comes.</think>{TRUE}")
    with (
        running_gateway(proxy.redis_url, llm_url=proxy.llm.url, proxy_by_sentence=False) as http,
        client_of(str(http.base_url).rstrip("/")) as client,
    ):
        seen = ask(client, True, against_policy("remove"))
    assert (seen.text, seen.finish_reasons) == (TRUE, ["stop"])


def test_code_that_no_sample_could_be_set_against_is_a_failed_check(scorer):
    result = scorer.filter(
        response="```sh\nrm -rf /data\n```", samples=["", ""], max_uncertainty=0.5
    )
    outcome = outcome_of(result, "block", Settings())
    assert (outcome.text, outcome.error.code) == (None, "not_checked")


def test_a_language_that_the_models_cannot_read_is_not_vouched_for(proxy):
    german = "Die Mühle steht seit vielen Jahren in dem Dorf und ist nicht sehr groß."
    proxy.says(german)
    seen = ask(proxy.client, False, {"action": "remove", "documents": [german]})
    assert (seen.text, seen.reports[0]["error"]["code"]) == (FAILED, "not_checked")


@pytest.mark.parametrize(
    ("action", "early", "whole"),
    [
        ("annotate", f"{TRUE} {FALSE} Boots", "{reply}"),
        ("remove", TRUE, f"{TRUE} {{rest}}"),
        ("mark", f"{TRUE} {FALSE} [unverified]", f"{TRUE} {FALSE} [unverified] {{rest}}"),
    ],
)
def test_text_streams_while_the_model_still_writes(proxy, action, early, whole):
    rest = "Boots have a warranty of two years. Refunds go to the original card."
    reply, text = f"{TRUE} {FALSE} {rest}", ""
    # The model stops after "Boots", until the caller has what may be shown by then.
    padding = " " * (2 * len(f"{TRUE} {FALSE} Boots") - len(reply))
    proxy.says(Say(reply + padding, pause=lambda: text == early))
    for chunk in proxy.client.chat.completions.create(
        model=MODEL,
        messages=question(),
        stream=True,
        extra_body={"gauss_uq": against_policy(action)},
        timeout=30,
    ):
        text += "".join(choice.delta.content or "" for choice in chunk.choices)
    assert text.rstrip() == whole.format(reply=reply, rest=rest)
