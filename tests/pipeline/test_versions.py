"""Which scoring version a request gets, and what its fingerprint covers."""

import os
import shutil
from pathlib import Path

import pytest

from gauss_uq import Calibration, Scorer
from gauss_uq.errors import CalibrationMismatchError, InvalidRequestError
from gauss_uq.models.local.files import find_model
from gauss_uq.models.registry import Models
from gauss_uq.schema import SCORING_VERSION, SCORING_VERSIONS, Scale
from gauss_uq.settings import Settings
from support.desk import RISKY, SAFE, body, calibration, with_scale
from support.llm_scorer import scorer_on
from support.local_models import default_embedder, default_judge
from support.scripted_llm import ScriptedLLM

FIXTURE = Path(__file__).parents[1] / "schema" / "fixtures" / "calibration_v1.json"
JUDGED = body(facts=[SAFE, RISKY], support=[[1], [0]])
each_version = pytest.mark.parametrize("version", SCORING_VERSIONS)


def of(version):
    return {"options": {"scoring_version": version}}


@pytest.fixture(scope="module")
def one_reader():
    """A scorer with the small reader in both versions."""
    with Scorer(Settings(nli_model=default_judge().name)) as scorer:
        models = scorer.models
        models.embedder, models.nli, models.nli_v2 = default_embedder(), *[default_judge()] * 2
        yield scorer


def test_a_request_gets_the_default_or_what_it_asks_for(scorer):
    for fields, version in ({}, SCORING_VERSION), (of(1), 1), (of(2), 2):
        result = scorer.score(JUDGED, **fields)
        assert (result.scoring_version, result.options.scoring_version) == (version, version)
        assert result.fingerprint == Scale.of(result).fingerprint


@pytest.mark.parametrize("version", [0, 3, True, "2", 1.5])
def test_an_unknown_version_is_refused(scorer, version):
    with pytest.raises(InvalidRequestError, match=r"options\.scoring_version"):
        scorer.score(JUDGED, **of(version))


@each_version
def test_a_calibration_selects_its_version_and_refuses_another(scorer, version):
    fitted, other = calibration(scorer.score(JUDGED, **of(version))), 3 - version
    result = scorer.score(JUDGED, calibration=fitted)
    assert result.scoring_version == version
    assert result.facts[1].probability_false == pytest.approx(result.facts[1].uncertainty / 2)
    for call in scorer.score, scorer.estimate:
        with pytest.raises(CalibrationMismatchError, match=f"version {version}.*for {other}"):
            call(JUDGED, calibration=fitted, **of(other))
    with pytest.raises(CalibrationMismatchError, match="Score it again"):
        scorer.filter(scorer.score(JUDGED, **of(other)), calibration=fitted, error_rate=0.2)
    with pytest.raises(CalibrationMismatchError, match=r"version 9.*Upgrade"):
        scorer.score(JUDGED, calibration=with_scale(fitted, scoring_version=9))


def test_the_setting_chooses_the_default(monkeypatch):
    monkeypatch.setenv("GAUSS_UQ_SCORING_VERSION", "1")
    with Scorer() as scorer:
        scorer.models.embedder = default_embedder()
        assert [scorer.score(JUDGED, **asked).scoring_version for asked in ({}, of(2))] == [1, 2]


def test_a_stored_calibration_still_filters_a_result_that_was_scored_without_it(scorer):
    at_once = scorer.filter(body(), calibration=FIXTURE, max_uncertainty=0.5)
    later = scorer.filter(scorer.score(body()), calibration=FIXTURE, max_uncertainty=0.5)
    assert (later.scoring_version, later.facts) == (1, at_once.facts)


def test_version_1_keeps_the_first_releases_fingerprint(scorer):
    stored = Calibration.model_validate_json(FIXTURE.read_bytes())
    assert scorer.score(body(), calibration=FIXTURE).fingerprint == stored.fingerprint


def test_version_2_names_revisions_and_refuses_another(one_reader):
    result = one_reader.score(body(), **of(2))
    for setting, field, name in (
        ("embedder", "embedder", default_embedder().name),
        ("nli_model", "judge_model", default_judge().name),
    ):
        assert getattr(Scale.of(result), field) == f"{name}@{find_model(name, setting).revision}"
        older = with_scale(calibration(result), **{field: f"{name}@{'0' * 40}"})
        with pytest.raises(CalibrationMismatchError, match=f"another revision.*{field}"):
            one_reader.score(body(), calibration=older)
    assert one_reader.score(body(), calibration=calibration(result)).facts[0].probability_false >= 0


def test_each_version_has_its_reader_unless_the_user_names_one(monkeypatch):
    models = Models(Settings())
    assert [models.reader(version).name for version in SCORING_VERSIONS] == [
        "cross-encoder/nli-MiniLM2-L6-H768",
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    ]
    monkeypatch.setenv("GAUSS_UQ_NLI_MODEL", models.reader(1).name)
    named = Models(Settings(**Settings().model_dump()))
    assert named.reader(2) is named.reader(1)
    assert named.reader(2).name == models.reader(1).name


def test_a_folders_revision_follows_its_content_alone(tmp_path):
    first = tmp_path / "first"
    (first / "1_Pooling").mkdir(parents=True)
    files = ("config.json", "model.safetensors", "1_Pooling/config.json")
    for file in files:
        (first / file).write_text("one")
    second = shutil.copytree(first, tmp_path / "second")
    os.utime(second / "model.safetensors", (0, 0))
    (second / ".cache").mkdir()
    (second / ".cache" / "download.json").write_text("today")
    (second / "README.md").write_text("Ours.")
    revisions = [find_model(str(folder), "embedder").revision for folder in (first, second)]
    assert revisions[0] == revisions[1]
    for file in files:
        (second / file).write_text("two")
        revisions.append(find_model(str(second), "embedder").revision)
    assert len(set(revisions)) == 1 + len(files)


def test_samples_are_drawn_once_for_both_versions():
    with ScriptedLLM() as llm, scorer_on(llm.url) as scorer:
        for version in SCORING_VERSIONS:
            result = scorer.score(query="Who was Ada Verne?", n_samples=2, **of(version))
            assert result.sample_counts.used == 2
        assert len(llm.calls_of("sample")) == 1
