"""The requests that the speed benchmarks time, and the name of the machine that they run on."""

import re
from pathlib import Path

import document_rows
import planted_errors as planted

from gauss_uq.cores import usable_cores
from gauss_uq.files import read_rows
from gauss_uq.models.local.hardware import processor_identity

CHAT = Path(__file__).with_name("chat.jsonl")


def machine() -> str:
    processor = "\n".join(processor_identity())
    name = re.search(r"model name\s*: (.*)", processor)
    extensions = [each for each in ("vnni", "bf16", "amx") if each in processor]
    kind = f"with {', '.join(extensions)}" if extensions else "with no VNNI or bf16"
    return f"{usable_cores()} cores of {name[1] if name else processor}, {kind}"


def _spread(items: list, count: int) -> list:
    """Evenly spaced, since a file groups its rows by subject."""
    return items[:: max(len(items) // count, 1)][:count]


def chat(split: str, count: int, samples: int) -> list[dict]:
    return [case.request for case in _spread(planted.read_cases(CHAT, split, samples), count)]


def wikibio(data: Path, split: str, count: int, samples: int) -> list[dict]:
    rows = [row for row in read_rows(data / "wikibio" / "answers.jsonl") if row.split == split]
    return [row.first_samples(samples).request for row in _spread(rows, count)]


def ragtruth(data: Path, split: str, count: int, times: int = 1) -> list[dict]:
    """With `times`, each request also gets the documents of `times` − 1 other sources."""
    rows = document_rows.read_rows("ragtruth", split, data)
    sources = {row.group: row.request["documents"] for row in rows}
    requests = []
    for row in _spread(rows, count):
        groups = list(sources)
        at = groups.index(row.group)
        chosen = (groups[at:] + groups[:at])[:times]
        requests.append(row.request | {"documents": [d for g in chosen for d in sources[g]]})
    return requests
