"""Each example, run as its docstring says."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from gauss_uq import Calibration
from support.proxy import KEY
from support.scripted_llm import MODEL, Fault, ScriptedLLM, biography

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path):
    def run_example(name, *args, stdin="", code=0):
        command = [sys.executable, EXAMPLES / name, *args]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == code, done.stderr
        return done.stdout

    return run_example


@pytest.fixture
def chat(run, proxy, monkeypatch):
    """Asks each question of `replies`. Samples repeat the reply, and None is a biography."""

    def chat(replies):
        proxy.llm.script = lambda call: replies[call.body["messages"][-1]["content"]]
        monkeypatch.setenv("GAUSS_UQ_API_KEY", KEY)
        flags = ["--model", MODEL, "--url", proxy.service.url]
        return run("chat.py", *flags, stdin="\n".join(replies))

    return chat


def test_chat_filters_an_answer_and_withholds_what_it_cannot_check(chat, proxy):
    replies = {
        "Who was Ada Verne?": None,
        "Fail.": Fault(status=400),
        "Say too much.": "Secret. " * 20_000,
        "Auf Deutsch.": "Die Mühle steht seit vielen Jahren in dem Dorf und ist nicht sehr groß.",
        "Refuse.": "I'm sorry, but I can't help with that.",
    }
    printed = chat(replies)
    answer, failed, too_long, german, refused = printed.strip().split("\n\n")
    kept = biography(0).partition(". ")[2]
    assert answer.splitlines()[1] == kept
    assert "Facts removed: 1 of 3" in answer
    assert refused == f"{replies['Refuse.']}\n[No fact was checked.]"
    assert failed.startswith("[No answer: Error code: 400")
    assert "could not be checked.\n[`response`: 160,000 characters" in too_long
    assert "could not be checked.\n[Some text isn't English" in german
    assert "Secret" not in printed
    assert "Mühle" not in printed
    history = [turn["content"] for turn in proxy.replies[-1].body["messages"]]
    assert history == ["Who was Ada Verne?", kept, "Refuse."]


def test_chat_names_unchecked_text(chat):
    printed = chat({"Greet me.": "Hello! The mill in Orvale was built in 1702."})
    assert "Parts not checked: 1 talk." in printed


def test_batch_lists_wrong_answers_first(run, service):
    printed = run("batch.py", "--url", service.url)
    order = [line.split()[1] for line in printed.splitlines()]
    assert len(order) == 12
    assert order.index("austen") < order.index("mars")
    assert "She was born in 1801." in printed
    assert "[contradicted: '1801', expected '1775']" in printed
    assert printed.count("[risk ") == 12


def test_batch_puts_an_unscored_answer_on_top_and_fails(run, service, tmp_path):
    rows = [
        {"id": "fine", "response": "Mars is red.", "samples": ["Mars is red."]},
        {"id": "alone", "response": "Mars is red.", "samples": []},
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    printed = run("batch.py", "rows.jsonl", "--url", service.url, code=1)
    assert printed.split()[:2] == ["UNSCORED", "alone"]


def test_calibration_is_fitted_and_drops_the_wrong_year(run, tmp_path):
    kept = run("calibration.py").splitlines()[-1]
    assert "San Francisco" in kept
    assert "1952" not in kept
    fitted = Calibration.model_validate_json((tmp_path / "calibration.json").read_text())
    assert fitted.labels == "model-labelled"


def test_rag_quotes_its_passages_and_drops_the_canned_error(run):
    printed = run("rag.py")
    assert "Answer (canned, with a planted error)" in printed
    assert "contradicted: You can return shoes within 60 days" in printed
    assert "[returns] You can return shoes within 30 days of delivery." in printed
    kept = printed.splitlines()[-1]
    assert "Returned shoes must be unworn." in kept
    assert "60" not in kept


def test_rag_asks_an_llm_once_with_the_passages(run):
    answer = "Boots have a warranty of nine years. The warranty doesn't cover laces."
    with ScriptedLLM(script=lambda call: answer) as llm:
        printed = run("rag.py", "--llm-url", llm.url, "--model", MODEL, "How long is the warranty?")
    [call] = llm.calls
    assert "warranty of two years" in call.body["messages"][0]["content"]
    assert printed.endswith("Filtered answer: The warranty doesn't cover laces.\n")


def test_rag_never_passes_its_canned_answer_off_for_another_question(run):
    assert run("rag.py", "When do you open?", code=2) == ""
