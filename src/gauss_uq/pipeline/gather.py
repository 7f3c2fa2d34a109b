"""The first half of the pipeline: all model work, from a request to its evidence."""

from collections.abc import Iterator
from functools import partial
from statistics import median_low

from gauss_uq.method.arrays import Floats
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.anchor_work import AnchorWork
from gauss_uq.pipeline.answers import (
    Answer,
    draw_samples,
    read_response,
    read_samples,
    warn_about_samples,
)
from gauss_uq.pipeline.context import Context
from gauss_uq.pipeline.evidence import AnchorEvidence, Evidence
from gauss_uq.pipeline.facts import FactFinder
from gauss_uq.pipeline.limits import check_judge_pairs
from gauss_uq.pipeline.panel import Hearing, Panel
from gauss_uq.pipeline.plan import configured_models, plan_request
from gauss_uq.pipeline.tasks import Tasks
from gauss_uq.run import Run
from gauss_uq.schema import SCORING_VERSION, ScoreRequest, UsedModels
from gauss_uq.text import count_uncovered, looks_english


def gather(request: ScoreRequest, models: Models, run: Run) -> Evidence:
    """Sample, split, embed and judge. Each step starts as soon as its inputs are there.

    Raises:
        GaussError: The request can't be met, a model failed, or the run was stopped.
    """
    plan = plan_request(request, models.settings)
    with Tasks(run) as tasks:
        return _Gathering(Context(request, plan, models, tasks, run)).evidence()


class _Gathering:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._request, self._plan = context.request, context.plan
        self._models, self._run = context.models, context.run
        self._finder = FactFinder(context)
        self._panel = Panel(self._finder, context.tasks)
        self._response = read_response(self._request, self._run)
        self._anchors = [] if self._response is None else [self._start_anchor(self._response)]

    def evidence(self) -> Evidence:
        # A response with nothing to score needs no samples.
        if self._response is None or self._response.has_facts:
            self._context.tasks.start(self._check_judge)
            for answers in self._arrivals():
                self._receive(answers)
        self._anchors = self._anchors or [self._start_anchor(a) for a in self._late_anchors()]
        luq_answers = self._luq_answers()
        luq_pairs = sum(len(answer.sentences) for answer in luq_answers) * self._plan.references
        check_judge_pairs(luq_pairs + sum(a.pairs for a in self._anchors), self._models.settings)
        self._start_comparing()
        self._check_language()  # while the models work
        # Any sample may turn out to be the medoid; otherwise the first anchor is the one reported.
        for anchor in self._anchors if self._plan.options.anchor == "medoid" else self._anchors[:1]:
            anchor.start_self_ratings()
        anchors = [anchor.evidence(self._panel) for anchor in self._anchors]
        samples = [self._panel.evidence(sample) for sample in self._panel.samples]
        luq_verdicts = self._judge_for_luq(luq_answers)
        models = self._used_models()
        self._context.tasks.wait()
        warn_about_samples(self._response, self._panel.samples, self._run)
        self._warn_of_unscored_claims(anchors)
        return Evidence(
            options=self._plan.options,
            include=self._request.include,
            models=models,
            scoring_version=SCORING_VERSION,
            anchors=anchors,
            samples=samples,
            requested=self._plan.references,
            luq_verdicts=luq_verdicts,
            warnings=self._run.warnings,
            usage=self._run.usage,
            timings=self._run.timings,
        )

    def _start_anchor(self, answer: Answer) -> AnchorWork:
        return AnchorWork(answer, self._finder, self._context)

    def _arrivals(self) -> Iterator[list[Answer]]:
        request, settings, sampling = (
            self._request,
            self._models.settings,
            self._plan.options.sampling,
        )
        if sampling is None:
            yield read_samples(request, settings, self._run)
            return
        sampler = self._models.llms.sampler(sampling.model)
        for drawn in draw_samples(
            request, sampler, sampling, self._plan.draws, settings, self._run
        ):
            yield [drawn]

    def _receive(self, answers: list[Answer]) -> None:
        self._panel.add(answers)
        if not self._anchors and self._plan.options.anchor == "first":
            first = self._first_usable()
            self._anchors = [] if first is None else [self._start_anchor(first)]
        if self._anchors:
            self._start_comparing()

    def _start_comparing(self) -> None:
        scored = {anchor.answer.position for anchor in self._anchors if anchor.answer.has_facts}
        for anchor in self._anchors:
            anchor.catch_up(self._panel)
        for answer in self._panel.answers.values():
            if scored - {answer.position}:
                self._panel.start_graph(answer)

    def _first_usable(self) -> Answer | None:
        """The first sample that isn't blank, unless an earlier one is still on its way."""
        for position in range(self._plan.references + 1):
            answer = self._panel.answers.get(position)
            if answer is None or not answer.is_blank:
                return answer
        return None

    def _late_anchors(self) -> list[Answer]:
        """The anchors that can be chosen only once every sample is there."""
        samples = self._panel.samples
        candidates = [sample for sample in samples if sample.has_facts]
        if not candidates:
            return [self._first_usable() or samples[0]]
        if self._plan.options.anchor == "all":
            return [sample for sample in samples if not sample.is_blank]
        if self._plan.options.anchor == "medoid":
            return candidates
        for candidate in candidates:
            self._panel.start_graph(candidate)
        sizes = [self._panel.graph_size(candidate) for candidate in candidates]
        return [candidates[sizes.index(median_low(sizes))]]

    def _luq_answers(self) -> list[Answer]:
        if "luq" not in self._plan.options.baselines or not self._anchors[0].answer.has_facts:
            return []
        answers = [self._response] if self._response else []
        return [answer for answer in answers + self._panel.samples if answer.sentences]

    def _judge_for_luq(self, answers: list[Answer]) -> list[Floats]:
        """It runs after the anchors' verdicts are cached, since it may ask for the same ones."""
        if not answers:
            return []
        if self._response is not None:
            self._panel.add([self._response])
        hearings = [
            Hearing(a.position, partial(self._panel.passage, a), self._context) for a in answers
        ]
        for hearing in hearings:
            hearing.catch_up(self._panel)
        usable = [answer for answer in self._panel.answers.values() if not answer.is_blank]
        return [
            hearing.verdicts([other for other in usable if other is not answer])
            for answer, hearing in zip(answers, hearings, strict=True)
        ]

    def _used_models(self) -> UsedModels:
        llms, sampling = self._models.llms, self._plan.options.sampling
        used = configured_models(self._plan, self._models.settings)
        used.judge = used.judge or self._models.judge(self._plan.judge).name
        if used.decomposer == "":
            used.decomposer = llms.decomposer().name
        if sampling is not None:
            used.generator = llms.sampler(sampling.model).name
        local = self._models.nli if self._plan.options.judge == "nli" else self._models.embedder
        used.backend = local.backend
        return used

    def _check_judge(self) -> None:
        if self._plan.uses_judge and not self._models.judge_is_reliable(
            self._plan.judge, self._run
        ):
            self._run.warn(
                "unreliable_judge",
                "The LLM judge can't tell support from contradiction on known pairs, so these "
                "scores can't be trusted. Use a stronger model, or `options.judge: nli`.",
            )

    def _warn_of_unscored_claims(self, anchors: list[AnchorEvidence]) -> None:
        claims = [anchor.answer.claims for anchor in self._anchors]
        if unscored := sum(map(count_uncovered, claims, (anchor.spans for anchor in anchors))):
            whose = "the response's" if len(anchors) == 1 else "the scored answers'"
            self._run.warn(
                "unscored_claims",
                f"No supplied fact covers {unscored} of {whose} {sum(map(len, claims))} claims. "
                "What no fact covers is not scored, and a filter leaves it in the text. Add facts "
                "for it, or send no `facts`.",
            )

    def _check_language(self) -> None:
        models, plan, samples = self._models, self._plan, self._panel.samples
        judged_locally = plan.uses_judge and plan.judge == "nli"
        if models.embedder.english_only or (judged_locally and models.nli.english_only):
            answers = [anchor.answer for anchor in self._anchors] + samples
            if not all(looks_english("\n".join(answer.sentences)) for answer in answers):
                self._run.warn(
                    "unsupported_language",
                    "Some text isn't English, and the local models read only English, so the "
                    "scores mean little. Set GAUSS_UQ_EMBEDDER and GAUSS_UQ_NLI_MODEL to "
                    "multilingual models.",
                )
