import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from gauss_uq.models.local.files import ModelFiles, find_model
from gauss_uq.models.local.int8 import store
from gauss_uq.models.local.int8.model import GRAPH_FILE, TOKENIZER_FILE
from gauss_uq.models.local.int8.store import OUTCOME_FILE, Outcome, find_int8_copy
from gauss_uq.models.local.int8.trial import decide, run_trial
from gauss_uq.settings import Settings

CPU = Settings(device="cpu")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return ModelFiles("some/model", "embedder", tmp_path, "revision")


def script_trials(monkeypatch, agrees=True, speedup=2.0):
    """Stands in for the slow child process; returns the list of folders that it was run on."""
    folders = []

    def trial(files, folder):
        folders.append(folder)
        for name in GRAPH_FILE, TOKENIZER_FILE:
            (folder / name).write_text("whole")
        outcome = decide(files.name, (agrees, "scripted"), speedup, 100, folder)
        (folder / OUTCOME_FILE).write_text(outcome.model_dump_json())

    monkeypatch.setattr(store, "_run_trial", trial)
    return folders


def test_a_real_trial_exports_the_embedder_and_compares_it(files):
    real = find_model(CPU.embedder, "embedder")
    copy = find_int8_copy(real, CPU)
    outcome = Outcome.model_validate_json((store._folder(real) / OUTCOME_FILE).read_text())
    # Whether int8 is faster depends on the CPU, but it must come out right on any.
    assert "least cosine 0.99" in outcome.finding
    assert outcome.accepted == (copy is not None)


@pytest.mark.parametrize(
    ("agrees", "speedup", "used"), [(True, 2.0, True), (False, 2.0, False), (True, 1.0, False)]
)
def test_int8_must_be_right_and_faster_and_is_tried_once(files, monkeypatch, agrees, speedup, used):
    trials = script_trials(monkeypatch, agrees, speedup)
    with ThreadPoolExecutor(4) as pool:
        copies = list(pool.map(lambda _: find_int8_copy(files, CPU), range(4)))
    assert [copy is not None for copy in copies] == [used] * 4
    assert len(trials) == 1


def test_a_damaged_copy_or_another_cpu_is_tried_again(files, monkeypatch):
    trials = script_trials(monkeypatch)
    (find_int8_copy(files, CPU).folder / GRAPH_FILE).write_text("cut")
    assert find_int8_copy(files, CPU)
    monkeypatch.setattr(store, "processor_identity", lambda: ["another"])
    assert find_int8_copy(files, CPU)
    assert len(trials) == 3


def test_the_setting_forces_fp32(files, monkeypatch):
    trials = script_trials(monkeypatch)
    assert find_int8_copy(files, Settings(device="cpu", local_precision="fp32")) is None
    assert not trials


def test_a_cache_that_cannot_be_written_leaves_fp32(files, tmp_path, caplog):
    (tmp_path / "assets").write_text("a file, not a folder")
    with caplog.at_level(logging.WARNING, store.__name__):
        assert find_int8_copy(files, CPU) is None
    assert "in fp32" in caplog.text


def test_a_model_that_cannot_be_exported_is_refused(files, tmp_path):
    assert not run_trial(files, tmp_path).accepted
