import json
import socket

import numpy as np
import pytest

from gauss_uq.cache import MemoryCache
from gauss_uq.errors import ModelError
from gauss_uq.models.local import LocalEmbedder, NliJudge
from gauss_uq.models.local.files import find_model, is_english_only
from gauss_uq.models.local.int8.trial import vectors_agree, verdicts_agree
from gauss_uq.models.local.int8.trial_texts import TRIAL_PAIRS, TRIAL_TEXTS
from gauss_uq.retrieval.passages import Pair
from gauss_uq.run import Run
from gauss_uq.settings import Settings
from support.local_models import default_embedder, default_judge

FP32 = {"local_precision": "fp32", "device": "cpu"}


def copy_of_judge(folder, **config):
    source = find_model(Settings().nli_model_of(1), "nli_model").folder
    for file in source.iterdir():
        if file.name != "config.json":
            (folder / file.name).symlink_to(file)
    original = json.loads((source / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(original | config))
    return str(folder)


def probabilities(judge, pairs, run=None):
    readings = judge.read(pairs, run or Run())
    return np.exp([readings[pair] for pair in pairs])


@pytest.fixture(scope="module")
def fp32_judge(tmp_path_factory):
    return NliJudge(Settings(nli_model=copy_of_judge(tmp_path_factory.mktemp("judge")), **FP32))


def test_a_folder_in_fp32_gives_what_transformers_gives(fp32_judge):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    pairs = TRIAL_PAIRS[2:6]
    found = probabilities(fp32_judge, pairs)
    tokenizer = AutoTokenizer.from_pretrained(fp32_judge.name)
    model = AutoModelForSequenceClassification.from_pretrained(fp32_judge.name)
    with torch.inference_mode():
        expected = [model(**tokenizer(*pair, return_tensors="pt")).logits[0] for pair in pairs]
    columns = [model.config.label2id[name] for name in ("entailment", "contradiction", "neutral")]
    np.testing.assert_allclose(found, torch.stack(expected).softmax(1)[:, columns], atol=1e-4)
    assert fp32_judge.backend == "torch-cpu-fp32"


def test_the_default_backends_agree_with_fp32(fp32_judge):
    pairs, texts = TRIAL_PAIRS[4:20], TRIAL_TEXTS[:10]
    gaps = np.abs(probabilities(fp32_judge, pairs) - probabilities(default_judge(), pairs))
    assert gaps.mean() < 0.05
    fp32 = LocalEmbedder(Settings(**FP32)).embed(texts, Run())
    assert vectors_agree(fp32, default_embedder().embed(texts, Run()))[0]


def test_models_do_not_share_cached_verdicts(fp32_judge):
    cache, pairs = MemoryCache(), [Pair("It rains.", "It is wet.")]
    runs = [Run(cache=cache), Run(cache=cache)]
    probabilities(default_judge(), pairs, runs[0])
    probabilities(fp32_judge, pairs, runs[1])
    assert [run.usage.judge_pairs for run in runs] == [1, 1]


def test_labels_in_the_wrong_order_fail_the_known_pairs(tmp_path):
    labels = {"0": "entailment", "1": "contradiction", "2": "neutral"}
    judge = NliJudge(Settings(nli_model=copy_of_judge(tmp_path, id2label=labels), **FP32))
    with pytest.raises(ModelError, match="known pairs"):
        judge.load()


@pytest.mark.parametrize(
    "labels", [["LABEL_0", "LABEL_1", "LABEL_2"], ["entailment", "not_entailment"], []]
)
def test_unknown_labels_are_refused(tmp_path, labels):
    folder = copy_of_judge(tmp_path, id2label=dict(enumerate(labels)))
    with pytest.raises(ModelError, match=r"GAUSS_UQ_NLI_MODEL.*id2label"):
        NliJudge(Settings(nli_model=folder)).load()


def test_a_bad_name_is_a_clear_error(tmp_path):
    for name, cause in [
        (str(tmp_path), "no config.json or no weights"),
        (str(tmp_path / "absent"), "is not a folder"),
        ("not a name", "can't be downloaded"),
    ]:
        with pytest.raises(ModelError, match=f"GAUSS_UQ_EMBEDDER.*{cause}"):
            LocalEmbedder(Settings(embedder=name)).load()


def test_broken_weights_are_a_clear_error(tmp_path):
    folder = copy_of_judge(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="can't be loaded"):
        NliJudge(Settings(nli_model=folder, **FP32)).load()


def test_a_missing_gpu_is_a_clear_error():
    with pytest.raises(ModelError, match="GAUSS_UQ_DEVICE"):
        LocalEmbedder(Settings(device="cuda:99")).load()


def test_a_downloaded_model_loads_quietly_and_offline(monkeypatch, capfd):
    default_embedder().load()
    capfd.readouterr()
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("used the network"))
    LocalEmbedder(Settings()).load()
    LocalEmbedder(Settings(**FP32)).load()
    assert capfd.readouterr() == ("", "")


def test_knows_which_models_read_only_english(tmp_path):
    assert default_judge().english_only
    assert default_embedder().english_only
    assert not is_english_only("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    assert not is_english_only("MoritzLaurer/mDeBERTa-v3-base-mnli-xnli")
    for folder, expected in ("all-MiniLM-L6-v2", True), ("ours", False):
        (tmp_path / folder).mkdir()
        assert is_english_only(str(tmp_path / folder)) is expected


def test_agreement_allows_a_near_tie_but_no_clear_change():
    fp32 = np.array([[0.98, 0.01, 0.01]] * 98 + [[0.51, 0.0, 0.49], [0.0, 0.1, 0.9]])
    near_tie, clear = fp32.copy(), fp32.copy()
    near_tie[-2], clear[-1] = near_tie[-2, ::-1], clear[-1, ::-1]
    assert verdicts_agree(fp32, near_tie)[0]
    assert not verdicts_agree(fp32, clear)[0]
    assert not verdicts_agree(fp32, fp32 * 0.9 + 0.1 / 3)[0]
    assert not verdicts_agree(fp32, fp32 * np.nan)[0]
