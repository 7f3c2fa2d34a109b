import json
from collections import Counter
from pathlib import Path

import pytest
from scipy import stats

from support.labelled_rows import careful_labeller, judged_rows
from support.scripted_llm import Fault, biography
from support.serper import KEY, NO_CREDITS, SerperStandIn, results

QUICK = "--json", "--resamples", 100
QUERY = {"id": "verne", "query": "Who was Ada Verne?"}
LABELS = [False, True, True, None]


def labels_of(ended):
    return [fact["label"] for fact in ended.records[0]["answers"][0]["facts"]]


def test_a_query_is_sampled_decomposed_and_labelled_for_reuse(cli, write, llm, documents):
    flags = "--documents", documents, "--samples=3", "--write-labels=labelled.jsonl"
    first = cli("evaluate", write(QUERY), *QUICK, *flags)
    assert first.code == 0, first.err
    [found] = first.records
    assert labels_of(first) == LABELS
    assert found["coverage"]["labels"] == "model-labelled"
    assert found["coverage"]["unlabelled_facts"] == {"undecided": 1}
    assert "model-labelled" in Path("gauss-uq-evaluation/report.html").read_text()

    saved = json.loads(Path("labelled.jsonl").read_text())
    assert saved["samples"] == [biography(draw) for draw in (1, 2, 3)]
    assert (saved["labels"], saved["model_labelled"]) == (LABELS, True)
    assert saved["label_sources"][0] == ["verne.md"]
    calls = len(llm.calls_of("sample", "decompose", "ask"))
    [reused] = cli("evaluate", "labelled.jsonl", *QUICK, "--cache=new.sqlite").records
    assert len(llm.calls_of("sample", "decompose", "ask")) == calls
    assert reused["coverage"]["labels"] == "model-labelled"
    assert reused["answers"][0]["scores"] == pytest.approx(found["answers"][0]["scores"], abs=0.01)


def test_a_sweep_repeats_no_model_call_and_a_second_run_makes_none(cli, write, llm, documents):
    sweeps = ["alpha=0,1", "lambda=0", "beta=0", "structure=heat,causal", "samples=2,4"]
    sweeps += ["anchor=medoid,median,all", "embedder=short"]
    baselines = "--baseline=luq", "--baselines=dis_single,dis_rating"
    flags = "--samples=3", "--documents", documents, *baselines, *(f"--vary={s}" for s in sweeps)
    first = cli("evaluate", write(QUERY), *QUICK, *flags)
    assert first.code == 0, first.err
    [found] = first.records
    assert len(found["variants"]) == 13
    assert {"luq", "dis_single", "dis_rating"} <= {score["name"] for score in found["scores"]}
    assert sum(call.body.get("n", 1) for call in llm.calls_of("sample")) == 5
    asked = Counter(call.prompt for call in llm.calls if call.kind != "sample")
    assert [prompt for prompt, times in asked.items() if times > 1] == []

    calls = len(llm.calls)
    [again] = cli("evaluate", "rows.jsonl", *QUICK, *flags).records
    assert set(again["usage"].values()) == {0}
    assert again | {"usage": None} == found | {"usage": None}
    assert [call.prompt for call in llm.calls[calls:] if "Verne" in call.prompt] == []


def test_a_run_that_loses_its_llm_stops_and_then_resumes(cli, write, llm):
    rows = judged_rows(6)
    for row in rows:
        del row["support"]
        row["samples"] = [f"{sample} This is {row['id']}." for sample in row["samples"][:1]]
    llm.script = lambda call: (
        Fault(status=401) if "row-" in call.prompt and "row-0" not in call.prompt else None
    )
    stopped = cli("evaluate", write(*rows), *QUICK, "--concurrency=1")
    assert (stopped.code, stopped.out) == (5, "")
    assert not Path("gauss-uq-evaluation/report.html").exists()

    llm.script, calls = careful_labeller, len(llm.calls)
    resumed = cli("evaluate", "rows.jsonl", *QUICK)
    assert (resumed.code, resumed.records[0]["coverage"]["answers"]) == (0, 6)
    assert not any("row-0" in call.prompt for call in llm.calls[calls:])


def test_a_label_that_failed_is_not_true_and_is_asked_for_again(cli, write, llm, documents):
    def failing(call):
        is_chosen = call.data("Excerpt") and "chemistry" in call.data("Fact to check")[0]
        return "true" if is_chosen else careful_labeller(call)

    llm.script = failing
    arguments = "evaluate", write(QUERY), *QUICK, "--samples=3", "--documents", documents
    failed = cli(*arguments)
    assert (failed.code, labels_of(failed)) == (3, [False, None, True, None])
    assert failed.records[0]["coverage"]["unlabelled_facts"] == {"llm_failed": 1, "undecided": 1}
    llm.script = careful_labeller
    mended = cli(*arguments)
    assert (mended.code, labels_of(mended)) == (0, LABELS)
    assert mended.records[0]["usage"]["llm_calls"] == 1


def test_every_anchor_is_labelled_and_saved(cli, write, llm, documents):
    flags = "--samples=2", "--anchor=all", "--documents", documents, "--write-labels=all.jsonl"
    assert cli("evaluate", write(QUERY), *QUICK, *flags).code == 0
    saved = json.loads(Path("all.jsonl").read_text())
    assert [sample["labels"] for sample in saved["samples"]] == [LABELS] * 2
    [reused] = cli("evaluate", "all.jsonl", *QUICK).records
    assert "at least 3" in reused["scores"][0]["across_anchors"]["sc"]["message"]


def test_supplied_labels_stand_and_only_gaps_are_searched_for(cli, write, llm, monkeypatch):
    [row] = judged_rows(1)
    file = write(row | {"labels": [False, None, True, True]})
    with SerperStandIn(NO_CREDITS, results("Ada Verne studied chemistry.")) as serper:
        monkeypatch.setenv("GAUSS_UQ_SERPER_URL", serper.url)
        monkeypatch.setenv("GAUSS_UQ_SERPER_API_KEY", KEY)
        stopped = cli("evaluate", file, *QUICK, "--serper")
        ended = cli("evaluate", file, *QUICK, "--serper")
    assert stopped.code == 5
    assert "no credits" in stopped.err
    assert labels_of(ended) == [False, True, True, True]
    assert ended.records[0]["coverage"]["labels"] == "mixed"
    assert set(serper.queries) == {"Ada Verne studied chemistry."}
    assert not any(KEY.encode() in path.read_bytes() for path in Path().rglob("*.*"))


def test_golden_texts_give_the_correlation_with_s_anchor(cli, write, llm, monkeypatch):
    ratings = [1, 9, 4, 6]
    rows = [
        row | {"golden": f"Rate it {n}"} for row, n in zip(judged_rows(4), ratings, strict=True)
    ]
    [found] = cli("evaluate", write(*rows), *QUICK).records
    quality = [(n / 10 + sum(row["labels"]) / 4) / 2 for row, n in zip(rows, ratings, strict=True)]
    scores = [answer["scores"]["gauss_plus"] for answer in found["answers"]]
    measured = found["scores"][0]["metrics"]["golden_pc"]["value"]
    assert measured == pytest.approx(stats.pearsonr(scores, quality).statistic)

    monkeypatch.delenv("GAUSS_UQ_LLM_URL")
    [without] = cli("evaluate", "rows.jsonl", *QUICK).records
    assert "golden_pc" not in without["scores"][0]["metrics"]
    assert list(without["coverage"]["notes"].values()) == [4]
