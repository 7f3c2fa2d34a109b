"""The checks that `gauss-uq doctor` makes."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, get_args

from gauss_uq.cli.supervisor.redis_child import check_redis, find_redis_server
from gauss_uq.errors import GaussError
from gauss_uq.models.llm import LLMs
from gauss_uq.models.local import LocalEmbedder, NliJudge
from gauss_uq.run import Run
from gauss_uq.schema import Message, Sampling
from gauss_uq.settings import Settings, env_name
from gauss_uq.settings.llm import Role
from gauss_uq.settings.variables import ignored_variables

Level = Literal["ok", "note", "warn", "FAIL"]
_Outcomes = Iterator[tuple[Level, str]]

_LLM_PATIENCE = 120.0


@dataclass(frozen=True)
class CheckResult:
    level: Level
    subject: str
    message: str


def run_checks(settings: Settings) -> Iterator[CheckResult]:
    """Every result, each as soon as it is known. One failure doesn't hide the next."""
    yield from (CheckResult("warn", "Settings", message) for message in ignored_variables(settings))
    yield from _guarded("Gateway", _exposure(settings))
    yield from _guarded("Redis", _redis(settings))
    yield from _guarded("Embedder", _local_model(LocalEmbedder(settings), "loads"))
    reader = NliJudge(settings, settings.scoring_version)
    yield from _guarded("Judge nli", _local_model(reader, "gets the known pairs right"))
    yield from _llms(settings)


def _guarded(subject: str, check: _Outcomes) -> Iterator[CheckResult]:
    try:
        for level, message in check:
            yield CheckResult(level, subject, message)
    except GaussError as error:
        yield CheckResult("FAIL", subject, error.detail)


def _exposure(settings: Settings) -> _Outcomes:
    settings.check_exposure()
    access = "needs an API key" if settings.api_keys else "needs no API key"
    yield "ok", f"will listen on {settings.host}, and {access}."


def _redis(settings: Settings) -> _Outcomes:
    if settings.redis_url is not None:
        risks = check_redis(settings.redis_url)
        yield "ok", "answers."
        yield from (("warn", risk) for risk in risks)
        return
    program, folder = find_redis_server(), settings.data_folder()
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not _runs(program):
        yield "FAIL", f"{program} doesn't run. Install it again."
    elif not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        yield "FAIL", f"Can't write to the data folder {folder}. Choose another with --data-dir."
    else:
        yield "ok", f"`serve` will run {program}, with its data in {folder}."


def _runs(program: str) -> bool:
    try:
        return subprocess.run([program, "--version"], capture_output=True).returncode == 0
    except OSError:
        return False


def _local_model(model: LocalEmbedder | NliJudge, outcome: str) -> _Outcomes:
    model.load()
    yield "ok", f"{model.name} {outcome} ({model.backend})."


def _llms(settings: Settings) -> Iterator[CheckResult]:
    roles: tuple[Role, ...] = get_args(Role)
    if not any(map(settings.has_llm, roles)):
        message = (
            f"none is set, so requests must bring their samples. {env_name('llm_url')} sets one."
        )
        if settings.vllm is not None:
            message = "`serve` will start vLLM. To check it, give --llm-url the URL that it prints."
        yield CheckResult("note", "LLM", message)
        return
    for role in roles:
        urls = settings.urls_of(role)
        if not urls:
            yield CheckResult(
                "note", f"LLM {role}", f"none is set. {env_name(f'{role}_url')} sets one."
            )
        # Each replica alone and with no retry, or failover would hide one that is down.
        for number, url in enumerate(urls, 1):
            alone = {
                settings.field_of(role, "url"): url,
                "llm_retries": 0,
                "llm_timeout": min(settings.llm_timeout, _LLM_PATIENCE),
            }
            subject = f"LLM {role}" + (f", replica {number}" if len(urls) > 1 else "")
            with closing(LLMs(settings.model_copy(update=alone))) as llms:
                checks = {
                    "generator": _generator(llms),
                    "decomposer": _decomposer(llms),
                    "judge": _judges(llms, in_use=settings.default_judge != "nli"),
                }
                yield from _guarded(subject, checks[role])


def _generator(llms: LLMs) -> _Outcomes:
    sampler = llms.sampler()
    prompt = [Message(role="user", content="Name one river.")]
    (draw,) = sampler.draw(prompt, Sampling(max_tokens=32), 1, Run())
    if draw.text and draw.text.strip():
        yield "ok", f"{sampler.name} answers."
    else:
        yield "FAIL", f"{sampler.name} gave an empty answer. Check that it is a chat model."


def _decomposer(llms: LLMs) -> _Outcomes:
    decomposer = llms.decomposer()
    sentence = "Marta Kessel was born in 1951, and Marta Kessel designed the Orlen footbridge."
    (facts,) = decomposer.decompose([sentence], None, Run())
    if len(facts) > 1:
        yield "ok", f"{decomposer.name} splits a sentence into facts."
    else:
        yield (
            "warn",
            f"{decomposer.name} didn't split a sentence that holds two facts, so sentences may be "
            f"scored whole. Set {env_name('decomposer_model')} to a stronger model.",
        )


def _judges(llms: LLMs, *, in_use: bool) -> _Outcomes:
    for kind in ("llm_batch", "llm"):
        judge = llms.judge(kind)
        if judge.is_reliable():
            yield "ok", f"{judge.name} gets the known pairs right as `{kind}`."
        else:
            fault = f"{judge.name} can't tell support from contradiction as `{kind}`."
            remedy = f"Set {env_name('judge_model')} to a stronger model"
            if in_use:
                yield (
                    "FAIL",
                    f"{fault} {remedy}, or judge locally: {env_name('default_judge')}=nli.",
                )
            else:
                yield "warn", f"{fault} Only requests that ask for it use it. {remedy}."
