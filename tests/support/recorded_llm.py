"""Replies of a real LLM server: recorded through a scripted one, and replayed from it.

A call gets the reply that was recorded for the same body. If a prompt or the text stage has
changed since, it gets one recorded for the same kind of call, of the same size if there is one.
"""

import hashlib
import json
import os
import threading
from contextlib import contextmanager

import httpx

from gauss_uq.models.llm.server import api_root
from support.scripted_llm import Fault, ScriptedLLM

FORMAT_VERSION = 1

_lock = threading.Lock()


@contextmanager
def recorded_llm(path):
    """Replays `path`; with GAUSS_UQ_TEST_RECORD=1, rewrites it from GAUSS_UQ_TEST_LLM_URL."""
    if not os.environ.get("GAUSS_UQ_TEST_RECORD"):
        recording = json.loads(path.read_text())
        assert recording["format_version"] == FORMAT_VERSION
        with ScriptedLLM(models=recording["models"]) as llm:
            llm.script = lambda call: _reply(_closest(recording["replies"], call))
            yield llm
        return

    root, replies = api_root(os.environ["GAUSS_UQ_TEST_LLM_URL"]), []

    def forward(call):
        real = httpx.post(f"{root}/chat/completions", json=call.body, timeout=600)
        content_type = real.headers["content-type"]
        entry = _describe(call) | {"status": real.status_code, "type": content_type}
        replies.append(entry | {"body": real.text})
        return _reply(entry | {"body": real.text})

    models = [
        {name: model.get(name) for name in ("id", "owned_by", "max_model_len")}
        for model in httpx.get(f"{root}/models").json()["data"]
    ]
    with ScriptedLLM(models=models, script=forward) as llm:
        yield llm
    recording = {"format_version": FORMAT_VERSION, "models": models, "replies": replies}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(recording, indent=1) + "\n")


def _describe(call):
    items = sum(len(call.data(label)) for label in ("Sentence", "Claim", "Fact"))
    return {
        "kind": call.kind,
        "choices": call.body.get("n", 1),
        "constrained": "structured_outputs" in call.body,
        "items": items,
        "request": hashlib.sha256(json.dumps(call.body, sort_keys=True).encode()).hexdigest()[:16],
    }


def _closest(replies, call):
    wanted = _describe(call)
    with _lock:
        best = max(replies, key=lambda reply: [reply[name] == wanted[name] for name in wanted])
        replies.append(replies.pop(replies.index(best)))  # equally close replies take turns
    return best


def _reply(entry):
    return Fault(entry["status"], entry["body"].encode(), {"Content-Type": entry["type"]})
