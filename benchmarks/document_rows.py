"""Labelled answers with documents: the public sets, and this folder's model-written ones."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Span = tuple[int, int]
HERE = Path(__file__).parent
PUBLIC = ("ragtruth", "summedits", "wice", "expertqa")
WRITTEN = ("chat", "cases")


@dataclass(frozen=True)
class Row:
    """An answer and what is wrong in it.

    Attributes:
        group: Rows that share it share a source.
        contradicted: For a wrong span, whether the documents say otherwise, where that is known.
        is_placed: Whether `wrong` points at words. If not, it only says that the answer is wrong.
        original: The verified answer that this one is an edit of.
    """

    name: str
    group: str
    request: dict
    wrong: list[Span]
    contradicted: dict[Span, bool] = field(default_factory=dict)
    is_placed: bool = True
    original: str | None = None


def read_rows(name: str, split: str, data: Path | None, most: int | None = None) -> list[Row]:
    """The rows of one set; with `most`, a seeded sample of them."""
    if name in PUBLIC:
        lines = _lines(data / name / "answers.jsonl")
        rows = [_public(row, name) for row in lines if row["split"] == split]
    else:
        rows = list({"chat": _chat, "cases": _cases}[name](split))
    chosen = range(len(rows))
    if most and most < len(rows):
        chosen = sorted(random.Random(0).sample(chosen, most))
    return [rows[index] for index in chosen]


def chat_documents(split: str) -> dict[str, list]:
    """The documents of the answers in chat.jsonl, by their ids."""
    return {row["id"]: row["documents"] for row in _lines(HERE / f"chat_documents_{split}.jsonl")}


def _lines(path: Path) -> Iterator[dict]:
    return map(json.loads, path.read_bytes().splitlines())


def _public(row: dict, name: str) -> Row:
    return Row(
        name=row["id"],
        group=row["group"],
        request={key: row[key] for key in ("query", "response", "documents") if key in row},
        wrong=[tuple(span) for span in row["wrong_spans"]],
        contradicted={
            (kind["start"], kind["end"]): "Conflict" in kind["label_type"]
            and not kind["due_to_null"]
            for kind in row.get("span_kinds", [])
        },
        is_placed=name == "ragtruth",
        original=row.get("original"),
    )


def _chat(split: str) -> Iterator[Row]:
    """Each answer as it is, and put right."""
    documents = chat_documents(split)
    for row in _lines(HERE / "chat.jsonl"):
        if row["id"] in documents:
            request = {"query": row["query"], "documents": documents[row["id"]]}
            # An error that has something in its place is one that the documents contradict.
            errors = {tuple(error["span"]): bool(error["correct"]) for error in row["errors"]}
            name = row["id"]
            yield Row(name, name, request | {"response": row["response"]}, list(errors), errors)
            yield Row(f"{name}-flawless", name, request | {"response": row["flawless"]}, [])


def _cases(split: str) -> Iterator[Row]:
    for path in sorted(HERE.glob("document_cases_*.jsonl")):
        for row in _lines(path):
            for number, answer in enumerate(row["answers"] if row["split"] == split else []):
                response = answer["response"]
                errors = {
                    (at := response.index(e["text"]), at + len(e["text"])): e["kind"]
                    == "contradicted"
                    for e in answer["errors"]
                }
                request = {"query": row["query"], "documents": row["documents"]}
                request["response"] = response
                yield Row(
                    f"{path.stem}-{row['id']}-{number}", row["id"], request, list(errors), errors
                )
