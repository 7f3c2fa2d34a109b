"""Documents in the commands' flags and output. No model is loaded."""

import csv
import json
import re
from contextlib import nullcontext
from pathlib import Path
from typing import get_args

import pytest

from gauss_uq.cli import model_flags
from gauss_uq.cli.batch.engine import Engine
from gauss_uq.files import result_formats
from gauss_uq.files.csv_output import SAMPLE_COLUMNS
from gauss_uq.schema.fields import DocumentRole
from support.shown_sources import QUOTE, grounded, hostile_sources

RESULTS = {"alone": grounded(), "both": grounded(samples=3), "hostile": hostile_sources()}


@pytest.fixture
def sent(monkeypatch):
    """The requests that the command makes. Each gets the result that its response names."""
    requests = []

    def call(self, fields):
        requests.append(fields)
        return RESULTS[fields["response"]]

    monkeypatch.setattr(Engine, "running", lambda self: nullcontext())
    monkeypatch.setattr(Engine, "_call", call)
    return requests


@pytest.fixture
def score(cli, write, sent, monkeypatch):
    def run(name, *flags, width=160, **columns):
        monkeypatch.setenv("COLUMNS", str(width))
        return cli("score", write({"response": name, "contexts": ["-"], **columns}), *flags)

    return run


def table():
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("width", [70, 160])
def test_documents_alone_show_quotes_and_no_votes(score, width):
    out = " ".join(score("alone", width=width).out.split())
    assert "from 2 documents." in out
    assert f'> Document 1 (guide) disagrees: "{QUOTE}"' in out
    assert '> Document 2 ($.town) agrees: "town": "Orvale"' in out
    assert not re.search("(?i)sample|silent", out)


def test_with_both_the_table_says_which_decided(score):
    out = score("both").out
    assert re.findall(r"Decided by the (\w+)", out) == ["documents", "documents", "samples"]
    assert "Silent count the samples" in out


def test_csv_has_the_sources(score):
    score("alone", "-o", "out.csv")
    [row] = table()
    assert (row["documents_used"], row["most_uncertain_decided_by"]) == ("2", "documents")
    assert row["most_uncertain_sources"] == f'Document 1 (guide) disagrees: "{QUOTE}"'
    first = json.loads(row["facts"])[0]
    assert (first["decided_by"], first["sources"][0]["path"]) == ("documents", "$.town")


def test_a_table_without_those_columns_resumes(score, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(result_formats.FORMATS, ".csv", result_formats.Csv(SAMPLE_COLUMNS))
        score("alone", "-o", "out.csv")
    assert "1 done by an earlier run" in score("alone", "-o", "out.csv").err
    assert tuple(table()[0]) == SAMPLE_COLUMNS


def test_quotes_stay_text_in_a_terminal_and_a_spreadsheet(score):
    out = score("hostile").out
    assert not re.search("[\x1b\x9b\u202e]", out)
    assert "[red]" in out
    score("hostile", "-o", "out.csv")
    [row] = table()
    assert "=1+1" in row["most_uncertain_sources"]
    assert not any(re.search(r'(^|[;\t\n])"*[=@]', cell) for cell in row.values())


@pytest.mark.parametrize(("flag", "roles"), [("tool, user", ["tool", "user"]), ("none", [])])
def test_documents_from_overrides_the_rows_own(score, sent, flag, roles):
    score("alone", "--documents-from", flag, options={"documents_from": ["system"]})
    assert sent[0]["options"] == {"documents_from": roles}


def test_documents_from_takes_the_schemas_roles(score):
    assert set(model_flags.DOCUMENT_ROLES) == set(get_args(DocumentRole))
    ended = score("alone", "--documents-from", "none,tool")
    assert (ended.code, "choose from tool" in ended.err) == (2, True)


def test_version_1_reads_a_file_as_the_first_release_did(score, sent):
    ended = score("both", "--scoring-version", "1", samples=["-"], user_input="When?")
    assert sent == [{"response": "both", "samples": ["-"]}]
    assert "columns not used: `contexts`, `user_input`" in ended.err
