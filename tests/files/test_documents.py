"""Documents and wrong spans, as retrieval tools and pandas save them."""

import csv
import io
import json

import numpy as np
import pytest

from gauss_uq.errors import InvalidFileError
from gauss_uq.files import BadRow

PASSAGES = ['It\'s "open", daily.\nFrom 9.', "Café: 30 days."]
ORDER = {"id": 7, "status": "shipped", "gift": False, "eta": None}
ANSWER = "It opens at 9."


@pytest.fixture(params=["csv", "jsonl", "xlsx"])
def row_of(request, read, read_sheet):
    """Read one row of text cells from each kind of file."""

    def write_and_read(**cells):
        if request.param == "xlsx":
            return read_sheet([list(cells), list(cells.values())])[0]
        if request.param == "jsonl":
            return read(json.dumps(cells), "rows.jsonl")[0]
        return read(as_csv(cells))[0]

    return write_and_read


def as_csv(cells):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([cells, cells.values()])
    return text.getvalue()


@pytest.mark.parametrize(
    ("cell", "documents"),
    [
        (json.dumps(PASSAGES), PASSAGES),
        (repr(PASSAGES), PASSAGES),
        (repr(tuple(PASSAGES)), PASSAGES),
        (str(np.array(PASSAGES)), PASSAGES),
        (repr(np.array(PASSAGES)), PASSAGES),
        (repr(np.array(PASSAGES, dtype=object)), PASSAGES),
        (str(np.array([ORDER, ORDER])), [{"data": ORDER}] * 2),
        (json.dumps(ORDER), [{"data": ORDER}]),
        (repr(ORDER), [{"data": ORDER}]),
        ('{"data": [1], "next": null}', [{"data": {"data": [1], "next": None}}]),
        ('{"id": 7, "title": "Dune"}', [{"data": {"id": 7, "title": "Dune"}}]),
        ('{"id": "a", "text": "Open."}', [{"id": "a", "text": "Open."}]),
        ('[{"data": null}]', [{"data": None}]),
        ('[{"page_content": "Open.", "metadata": {}, "id": null}]', [{"text": "Open."}]),
        ("[]", []),
        *(
            (text, [text])
            for text in ("Open; daily | 9.", "[1] Open. [2] Shut.", "[Music] Hi.", "{name} is in.")
        ),
    ],
)
def test_a_cell_of_documents(row_of, cell, documents):
    assert row_of(response=ANSWER, contexts=cell).request["documents"] == documents


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ('["Open.", "Sh', "isn't valid JSON"),
        ("['Open.' ... 'Shut.']", "isn't valid JSON"),
        ('{"a": 1}\n{"a": 2}', "isn't valid JSON"),
        ("[Document(page_content='Open.')]", "Python objects"),
        ("['Open.', None]", "entry 2"),
        ("[\u201cOpen.\u201d, \u201cShut.\u201d]", "isn't valid JSON"),
        ("[3, 17]", "entry 1"),
    ],
)
def test_a_broken_list_is_never_taken_for_a_passage(row_of, cell, cause):
    message = row_of(response=ANSWER, contexts=cell).message
    assert message.startswith("`contexts`")
    assert cause in message


@pytest.mark.parametrize(
    "names",
    [
        ("query", "response", "DOCUMENTS"),
        ("question", "answer", "contexts"),
        ("user_input", "response", "Retrieved Contexts"),
        ("input", "actual_output", "retrieval_context"),
    ],
)
def test_the_names_of_retrieval_tools(row_of, names):
    cells = dict(zip(names, ["When?", ANSWER, repr(PASSAGES)], strict=True))
    row = row_of(**cells, reference="At 9.", reference_contexts="[]", context="Open.")
    assert row.request == {"query": "When?", "response": ANSWER, "documents": PASSAGES}


def test_json_values_are_taken_as_they_are(read):
    rows = [{"response": ANSWER, "documents": each} for each in (ORDER, " Open. ", None, np.nan)]
    found = [row.request.get("documents") for row in read(json.dumps(rows), "rows.json")]
    assert found == [[{"data": ORDER}], [" Open. "], None, None]


def test_deepevals_bars_separate_passages_but_not_a_tables_cells(row_of):
    table = "| Day | Opens |\n|---|---|\n| Monday | 9 |"
    assert row_of(response=ANSWER, retrieval_context="A.|B.").request["documents"] == ["A.", "B."]
    assert row_of(response=ANSWER, retrieval_context=table).request["documents"] == [table]


def test_numbered_columns_keep_their_places_for_citations(row_of):
    row = row_of(response=ANSWER, Context_3=repr(ORDER), context_1="A.", context_2="", context_4="")
    assert row.request["documents"] == ["A.", "", {"data": ORDER}]


def test_two_columns_of_documents_are_ambiguous(read):
    with pytest.raises(InvalidFileError, match="`contexts` and `documents` both mean"):
        read("response,contexts,documents\nA.,B.,C.\n")


def test_a_row_with_nothing_to_check_is_told_what_it_lacks(row_of):
    assert "If `context` holds the passages" in row_of(response=ANSWER, context="A.").message
    assert "no `response`" in row_of(question="When?", contexts="A.").message


def test_the_users_own_columns_stay_theirs(row_of):
    own = {"context": "A.", "document": "a.pdf", "content": "B.", "input": "C.", "_contexts": "D."}
    row = row_of(response=ANSWER, samples='["At 9."]', **own)
    assert (list(row.request), row.extra) == (["response", "samples"], own)
    assert row_of(response=ANSWER, samples='["At 9."]', contexts="3").extra == {"contexts": "3"}
    beside = row_of(response=ANSWER, contexts="A.", input="Own.", question="When?")
    assert (beside.request["query"], beside.extra) == ("When?", {"input": "Own."})


@pytest.mark.parametrize("spell", [str, lambda text: repr([text]), lambda t: json.dumps([t])])
def test_a_cell_of_a_million_characters(read, spell):
    text = ("Café opens, at 9.\n" * 60_000)[:1_000_000]
    [row] = read(as_csv({"response": ANSWER, "documents": spell(text)}))
    assert row.request["documents"] == [text]


@pytest.mark.parametrize(("cell", "roles"), [("Tool, system", ["tool", "system"]), ("[]", [])])
def test_documents_from_in_a_table(read, cell, roles):
    [row] = read(as_csv({"response": ANSWER, "options.documents_from": cell}))
    assert row.request["options"] == {"documents_from": roles}


@pytest.mark.parametrize(
    "cell",
    [
        "[[0, 2], [12, 14]]",
        "[(0, 2), (12.0, 14.0)]",
        str(np.array([[0, 2], [12, 14]])),
        "[array([0, 2]) array([12, 14])]",
    ],
)
def test_wrong_spans(row_of, cell):
    row = row_of(response=ANSWER, documents="A.", wrong_spans=cell)
    assert row.wrong_spans == [(0, 2), (12, 14)]
    assert (list(row.request), row.extra) == (["response", "documents"], {})


def test_no_wrong_span_is_not_the_same_as_no_label(row_of):
    assert row_of(response=ANSWER, wrong_spans="[]").wrong_spans == []
    assert row_of(response=ANSWER, wrong_spans="").wrong_spans is None
    assert row_of(response=ANSWER).wrong_spans is None


def test_spans_follow_a_response_whose_blanks_are_dropped(row_of):
    row = row_of(response="  🏭 at 9. ", wrong_spans="[[7, 8]]")
    [(start, end)] = row.wrong_spans
    assert row.request["response"][start:end] == "9"


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[[0, 15]]", "has 14 characters"),
        ("[[3, 3]]", "an end above its start"),
        ("[[-1, 3]]", "a start from 0"),
        ("[0, 3]", "two whole numbers"),
        ("[[0, 2], [true, 3]]", "entry 2"),
        ("0-3", "isn't a list"),
    ],
)
def test_a_bad_span_names_its_cause(row_of, cell, cause):
    row = row_of(response=ANSWER, wrong_spans=cell)
    assert isinstance(row, BadRow)
    assert cause in row.message
