"""Columns' names and cells' values."""

import csv
import io
import json

import pytest

from gauss_uq.errors import InvalidFileError

BASE = {"response": "A. B.", "samples": ["C."]}


@pytest.fixture
def from_json(read):
    return lambda fields: read(json.dumps(fields), "row.json")[0]


@pytest.fixture
def from_cells(read):
    def write_and_read(cells):
        text = io.StringIO()
        csv.writer(text).writerows([["response", *cells], ["A. B.", *cells.values()]])
        return read(text.getvalue())[0]

    return write_and_read


@pytest.mark.parametrize(
    "names",
    [
        ("prompt", "answer", "sampled_responses"),
        ("Question", "OUTPUT", "sampledResponses"),
        ("query", "gpt3_text", "gpt3_text_samples"),
    ],
)
def test_other_names(from_json, names):
    row = from_json(dict(zip(names, ["Q?", "A. B.", ["C."]], strict=True)))
    assert row.request == {"query": "Q?", **BASE}


def test_wikibio_as_it_is_published(from_cells):
    row = from_cells(
        {
            "gpt3_sentences": "['A.'\n \"It's B.\" 'C.']",
            "annotation": "['accurate' 'minor_inaccurate'\n 'major_inaccurate']",
            "gpt3_text_samples": "['One.', 'Two.']",
            "wiki_bio_text": "The truth.",
        }
    )
    assert row.request["facts"] == ["A.", "It's B.", "C."]
    assert row.request["samples"] == ["One.", "Two."]
    assert (row.labels, row.grades, row.golden) == ([True, False, False], [0, 0.5, 1], "The truth.")


@pytest.mark.parametrize("name", ["sample", "fact", "respone", "responses", "qeury", "response_2"])
def test_a_near_miss_is_not_ignored(from_json, from_cells, name):
    assert f"`{name}` isn't a field, but looks like" in from_json(BASE | {name: "x"}).message
    with pytest.raises(InvalidFileError, match=f"line 1: `{name}`"):
        from_cells({name: "x"})


def test_the_users_own_columns_are_kept(from_json):
    own = {"response_id": 3, "sample_count": 1, "model": "m", "method": "rag", "_answer": "x"}
    row = from_json(BASE | own)
    assert (row.request, row.extra) == (BASE, own)


@pytest.mark.parametrize("name", ["answer", "Response"])
def test_two_columns_with_one_meaning(from_cells, name):
    with pytest.raises(InvalidFileError, match=f"`response` and `{name}` both mean `response`"):
        from_cells({name: "x"})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"llm": "It is in Paris.", "samples": ["a", "b"]}, "`llm` could be it"),
        ({"model_answer": "Paris.", "samples": ["a", "b"]}, "`model_answer` could be it"),
        ({"response": None, "samples": ["a", "b"]}, "`response` is empty"),
        ({"text": "x"}, "has no `response`"),
        (BASE | {"alpha": 0.2}, "`options.alpha`"),
        (BASE | {"method": "gauss"}, "`options.method`"),
        (BASE | {"sample_1": "x"}, "both as one list and as numbered columns"),
        (BASE | {"options": {"alpha": 1}, "options.alpha": 0}, "set the same thing"),
        (BASE | {"id": [1]}, "`id` must be"),
        (BASE | {"labels": [True]}, "needs the list of `facts`"),
        (BASE | {"facts": ["A."], "labels": [1, 0]}, "2 entries for 1 facts"),
        (BASE | {"facts": ["A."], "labels": [0.5]}, "entry 1 of `labels`"),
        (BASE | {"facts": ["A."], "annotation": [1]}, "1 could mean"),
    ],
)
def test_what_is_ambiguous_is_named(from_json, fields, cause):
    assert cause in from_json(fields).message


def test_numbered_columns_go_by_number_and_keep_gaps(from_cells):
    cells = {"sample_10": "j", "sample_2": "", "Sample 1": "a", "sample_9": "i", "sample_11": "NaN"}
    assert from_cells(cells).request["samples"] == ["a", "", "i", "j"]


def test_numbered_labels_follow_their_facts(from_cells):
    facts = {"fact_1": "A.", "fact_2": "B.", "fact_3": ""}
    row = from_cells({"samples": '["C."]', **facts, "label_1": "S", "label_2": "", "label_3": ""})
    assert (row.request["facts"], row.labels) == (["A.", "B."], [True, None])
    shifted = from_cells({"samples": '["C."]', **facts, "label_2": "S"})
    assert "numbered" in shifted.message


@pytest.mark.parametrize(
    "labels", ["[true, false]", "[True, False]", "Yes; no", "1,0", "S NS", "['S', 'NS']", "1.0|0.0"]
)
def test_spellings_of_labels(from_cells, labels):
    row = from_cells({"sample_1": "C.", "facts": "A.\nB.", "labels": labels})
    assert (row.request["facts"], row.labels) == (["A.", "B."], [True, False])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"samples": "One. | Two."}, "sample_1, sample_2"),
        ({"samples": '["One.", "Tw'}, "Unterminated string"),
        ({"samples": "['One.' ... 'Nine.']"}, "isn't valid JSON"),
        ({"samples": "[" * 5000}, "nests too deeply"),
        ({"samples": "[print('x')]"}, "isn't valid JSON"),
        ({"sample_1": "C.", "facts": "A; B"}, "one fact or several"),
        ({"query": "Q?", "n_samples": "1,000"}, "whole number"),
        ({"query": "Q?", "options.alpha": "inf"}, "`options.alpha` must be a number"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_cell_that_could_be_misread(from_cells, cells, cause):
    assert cause in from_cells(cells).message


def test_flag_columns(from_cells):
    cells = {
        "prompt": "Q?",
        "top_k_percent": "20%",
        "Rule": "Rank",
        "n_samples": "5.0",
        "options.alpha": "0,25",
        "options_smoothing": "10%",
        "options.cache": "No",
        "options.baselines": "luq, dis_single",
        "sampling": '{"seed": 3}',
        "sampling.model": "Big",
        "metadata.User": "7",
    }
    assert from_cells(cells).request == {
        "response": "A. B.",
        "query": "Q?",
        "top_k_percent": 20,
        "rule": "rank",
        "n_samples": 5,
        "options": {
            "alpha": 0.25,
            "smoothing": 0.1,
            "cache": False,
            "baselines": ["luq", "dis_single"],
        },
        "sampling": {"seed": 3, "model": "Big"},
        "metadata": {"User": "7"},
    }


def test_first_samples_cuts_everything_that_is_per_sample(from_json):
    labelled = {"text": "a", "facts": ["a"], "labels": ["yes"]}
    row = from_json(
        {"response": "A.", "facts": ["A."], "samples": [labelled, "b"], "support": [[1, 0]]}
    )
    assert row.sample_labels == [[True], None]
    cut = row.first_samples(1)
    assert cut.request["samples"] == [{"text": "a", "facts": ["a"]}]
    assert (cut.request["support"], cut.sample_labels) == ([[1]], [[True]])
    assert from_json({"query": "Q?"}).first_samples(4).request["n_samples"] == 4


@pytest.mark.parametrize("name", ["sample_id", "SampleID", "Sample No", "message_id", "n_facts"])
def test_an_id_or_a_count_is_not_a_misspelt_field(read, name):
    [row] = read(f"{name},response,sample_1\n7,a,b\n")
    assert (row.request, row.extra) == ({"response": "a", "samples": ["b"]}, {name: "7"})


def test_nan_for_labels_means_that_there_are_none(read):
    [row] = read('{"response": "a", "samples": ["b"], "facts": NaN, "labels": NaN}', "rows.jsonl")
    assert (row.request, row.labels) == ({"response": "a", "samples": ["b"]}, None)
