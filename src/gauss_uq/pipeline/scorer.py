"""The whole pipeline in this process, with no Redis."""

import weakref
from os import PathLike
from typing import Any, Self, TypeVar

from gauss_uq.cache import Cache, MemoryCache
from gauss_uq.errors import InvalidRequestError
from gauss_uq.models.protocols import Judge
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.assess import assess
from gauss_uq.pipeline.correct import gather_and_correct
from gauss_uq.pipeline.estimate import estimate
from gauss_uq.pipeline.filter_rule import FilterRule, parse_rule
from gauss_uq.pipeline.finish import check_calibration, finish
from gauss_uq.pipeline.gather import gather
from gauss_uq.pipeline.plan import Plan, plan_request
from gauss_uq.run import Run
from gauss_uq.schema import (
    Calibration,
    Estimate,
    FilterRequest,
    Result,
    ScoreRequest,
    parse_model,
)
from gauss_uq.schema.arguments import (
    CalibrationLike,
    RequestLike,
    as_calibration,
    as_own,
    merge_fields,
)
from gauss_uq.schema.versions import pin_version, with_version
from gauss_uq.settings import Settings, load_settings

RequestT = TypeVar("RequestT", bound=ScoreRequest)


class Scorer:
    """Scores and filters answers in this process, with no service. It is thread-safe.

    Each model loads on first use, so make one scorer and share it. Every failure is a `GaussError`.

    Args:
        settings: The models, LLM servers and limits. By default they are read from the environment.
        cache: Where model work is kept. By default it is kept in memory.
        judge: Your own `Judge`, in place of the built-in ones, whatever `options.judge` says.

    Example:
        request = {"response": "Mars has nine moons.", "samples": ["Mars has two moons."]}
        with Scorer() as scorer:
            print(scorer.score(request).risk)
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        cache: Cache | None = None,
        judge: Judge | None = None,
    ) -> None:
        self.settings = settings or load_settings()
        self.models = Models(self.settings, judge)
        self._cache = MemoryCache() if cache is None else cache
        self._calibrations: dict[str, Calibration] = {}
        # The requests of living results, by the result's identity.
        self._requests: dict[int, ScoreRequest] = {}

    def score(self, request: RequestLike = None, /, **fields: Any) -> Result:
        """Score an answer, as `POST /score` does.

        Args:
            request: A `ScoreRequest`, or a mapping of its fields.
            **fields: Fields by name, which override those of `request`.
                `calibration` may be an id, a `Calibration`, or the path of its file.

        Raises:
            InvalidRequestError: The request is wrong. The error's `field` says where.

        Example:
            result = scorer.score(response="Mars has nine moons.", samples=["Mars has two."])
            for fact in result.facts:
                print(fact.verdict, fact.uncertainty, fact.text)
        """
        return self._result(self._parse(ScoreRequest, request, fields))

    def filter(self, request: RequestLike | Result = None, /, **fields: Any) -> Result:
        """Score an answer, and remove, mark or correct its doubtful facts, as `POST /filter` does.

        Args:
            request: A `FilterRequest`, a mapping of its fields, or a `Result`. A `Result` is
                filtered with no model call, except to correct it for the first time, or if
                `calibration` needs another scoring version.
            **fields: Fields by name, with one rule: `max_uncertainty`, `top_k_percent`, or
                `calibration` with `error_rate`. `action` is "remove", "mark" or "correct".

        Example:
            text = scorer.filter(result, max_uncertainty=0.5).filter.text
        """
        request = as_own(request)
        if isinstance(request, Result):
            rule, calibration_id = parse_rule(
                self._with_calibration_id(fields), self.settings.mark_note
            )
            calibration = self._calibration(calibration_id)
            filtered = finish(self._prepared(request, rule, calibration), rule, calibration)
            return self._remember(filtered, self._requests.get(id(request)))
        parsed = self._parse(FilterRequest, request, fields)
        if parsed.job_id is not None:
            raise InvalidRequestError(
                "`job_id`: jobs live in a service. Here, pass the result itself.", field="job_id"
            )
        return self._result(parsed)

    def estimate(self, request: RequestLike = None, /, **fields: Any) -> Estimate:
        """Return the most LLM calls and tokens that a request could use. No model is called.

        Args:
            request: A `ScoreRequest`, or a mapping of its fields.
            **fields: Fields by name, which override those of `request`.

        Example:
            tokens = scorer.estimate(request).total_tokens
        """
        parsed = self._parse(ScoreRequest, request, fields)
        parsed = pin_version(
            parsed, self._calibration(parsed.calibration), self.settings.scoring_version
        )
        return estimate(parsed, self._plan(parsed), self.settings)

    def load_calibration(self, calibration: CalibrationLike) -> str:
        """Keep a calibration, and return the id that requests to this scorer can name.

        Args:
            calibration: A `Calibration`, or the path of a file from `gauss-uq calibrate`.

        Example:
            calibration_id = scorer.load_calibration("calibration.json")
            result = scorer.score(request, calibration=calibration_id)
        """
        calibration = as_calibration(calibration)
        self._calibrations[calibration.id] = calibration
        return calibration.id

    def close(self) -> None:
        """Close the connections to LLM servers. Leaving a `with` block does this."""
        self.models.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _parse(
        self, kind: type[RequestT], request: RequestLike, fields: dict[str, Any]
    ) -> RequestT:
        return parse_model(kind, self._with_calibration_id(merge_fields(request, fields)))

    def _with_calibration_id(self, fields: dict[str, Any]) -> dict[str, Any]:
        given = as_own(fields.get("calibration"))
        if not isinstance(given, Calibration | str | PathLike):
            return fields
        if isinstance(given, str) and given in self._calibrations:
            return fields
        return fields | {"calibration": self.load_calibration(given)}

    def _calibration(self, calibration_id: str | None) -> Calibration | None:
        return None if calibration_id is None else self._calibrations[calibration_id]

    def _plan(self, request: ScoreRequest) -> Plan:
        return plan_request(request, self.settings, self.models.custom_judge_name)

    def _new_run(self, request: ScoreRequest) -> Run:
        return Run(
            cache=self._cache if request.options.cache else None,
            timeout=self.settings.job_timeout,
            max_llm_tokens=request.options.max_llm_tokens,
        )

    def _result(self, asked: ScoreRequest, *, corrects: bool = False) -> Result:
        calibration = self._calibration(asked.calibration)
        request = pin_version(asked, calibration, self.settings.scoring_version)
        if calibration is not None:
            plan = self._plan(request)
            check_calibration(calibration, request, plan, self.settings)
        rule = FilterRule.of(request, request.question, self.settings.mark_note)
        work = gather_and_correct if corrects or rule.action == "correct" else gather
        run = self._new_run(request)
        result = finish(assess(work(request, self.models, run), run=run), rule, calibration)
        return self._remember(result, asked if calibration is None else request)

    def _remember(self, result: Result, request: ScoreRequest | None) -> Result:
        if request is not None:
            self._requests[id(result)] = request
            weakref.finalize(result, self._requests.pop, id(result), None)
        return result

    def _prepared(
        self, result: Result, rule: FilterRule, calibration: Calibration | None
    ) -> Result:
        """The result, made again if it lacks corrections or is in another version.

        Only a result of this scorer can be, and a version that its request named stands.
        """
        request = self._requests.get(id(result))
        if request is None:
            return result
        if calibration is not None and request.options.scoring_version is None:
            request = pin_version(request, calibration)
        else:
            request = with_version(request, result.scoring_version)
        is_same_version = request.options.scoring_version == result.scoring_version
        if is_same_version and not rule.lacks_corrections(result):
            return result
        return self._result(request, corrects=rule.action == "correct")
