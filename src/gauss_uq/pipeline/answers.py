"""The answers of one request, sent or drawn, split into claims."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gauss_uq.models.protocols import Draw, Sampler
from gauss_uq.pipeline.evidence import SampleState
from gauss_uq.pipeline.limits import check_sample_facts
from gauss_uq.run import Run
from gauss_uq.schema import Sample, Sampling, ScoreRequest
from gauss_uq.settings import Settings
from gauss_uq.text import Claim, ParsedAnswer, drop_unfinished_sentence, parse_answer


@dataclass(frozen=True)
class Answer:
    """One answer. `position` is its place among the samples, or None for the `response`."""

    position: int | None
    source: Sample
    parsed: ParsedAnswer
    failure: str | None = None

    @property
    def claims(self) -> Sequence[Claim]:
        return self.parsed.claims

    @property
    def sentences(self) -> list[str]:
        """What a judge reads when this answer is the reference."""
        if self.parsed.is_refusal:
            return []
        return [claim.statement for claim in self.claims] or self.source.facts or []

    @property
    def is_blank(self) -> bool:
        return self.parsed.is_empty and not self.source.facts

    @property
    def state(self) -> SampleState:
        return "failed" if self.failure else "empty" if self.is_blank else "answered"

    @property
    def has_facts(self) -> bool:
        """Whether there is anything to score when this answer is the anchor."""
        return bool(self.sentences) and self.source.facts != []


def read_response(request: ScoreRequest, run: Run) -> Answer | None:
    if request.response is None:
        return None
    source = Sample(text=request.response, facts=request.facts, causal_edges=request.causal_edges)
    return _read(None, source, request, run)


def read_samples(request: ScoreRequest, settings: Settings, run: Run) -> list[Answer]:
    answers = []
    for position, source in enumerate(request.sample_objects):
        answers.append(_read(position, source, request, run))
        check_sample_facts(len(answers[-1].claims), position, settings)
    return answers


def draw_samples(
    request: ScoreRequest,
    sampler: Sampler,
    sampling: Sampling,
    count: int,
    settings: Settings,
    run: Run,
) -> Iterator[Answer]:
    """Yield each drawn answer as it arrives."""
    run.expect("sample", count)
    with run.timed("sample"):
        for draw in sampler.draw(request.prompt, sampling, count, run):
            source = Sample(text=_finished_text(draw, run))
            failure = (draw.error or "no reply") if draw.text is None else None
            answer = _read(draw.index, source, request, run, failure)
            check_sample_facts(len(answer.claims), draw.index, settings)
            run.advance("sample")
            yield answer


def warn_about_samples(response: Answer | None, samples: Sequence[Answer], run: Run) -> None:
    failures = [sample.failure for sample in samples if sample.failure]
    if failures:
        run.warn(
            "failed_samples",
            f"{len(failures)} of {len(samples)} samples failed, and are left out: {failures[0]}",
        )
    usable = [sample for sample in samples if not sample.is_blank]
    refusals = sum(sample.parsed.is_refusal for sample in usable)
    if refusals:
        run.warn(
            "refusing_samples",
            f"{refusals} of {len(usable)} samples refuse to answer. "
            "They count as mentioning nothing, since a model that refuses is unsure.",
        )
    texts = Counter(tuple(sample.sentences) for sample in usable if sample.sentences)
    copies = max(texts.values(), default=0)
    only_the_response = response is not None and list(texts) == [tuple(response.sentences)]
    if (copies > 1 and 2 * copies > len(usable)) or only_the_response:
        run.warn(
            "identical_samples",
            f"{copies} of {len(usable)} samples repeat one answer, so their agreement may mean "
            "little. Draw them at a temperature near 1, each with its own seed.",
        )


def _read(
    position: int | None,
    source: Sample,
    request: ScoreRequest,
    run: Run,
    failure: str | None = None,
) -> Answer:
    run.check()
    with run.timed("text"):
        return Answer(position, source, parse_answer(source.text, request.question), failure)


def _finished_text(draw: Draw, run: Run) -> str:
    # JSON can carry a lone surrogate, which nothing further on could store.
    text = (draw.text or "").encode(errors="replace").decode()
    if not draw.truncated:
        return text
    run.warn(
        "truncated_sample",
        "At least one sample was cut off, and its unfinished last sentence was dropped. Facts "
        "that come late in the answer may look unsupported. Raise `sampling.max_tokens`.",
    )
    return drop_unfinished_sentence(text)
