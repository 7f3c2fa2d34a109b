"""Run a user's own judge, and refuse a reply that isn't a table of probabilities."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gauss_uq.errors import ModelError, SettingsError
from gauss_uq.models.protocols import Findings, Judge
from gauss_uq.retrieval.passages import Passage
from gauss_uq.run import Run

_ROUNDING = 1e-3  # the outputs of a softmax in half precision can sum to a little over 1


class CustomJudge:
    """The `PassageJudge` protocol, on a user's `Judge`."""

    def __init__(self, judge: Judge) -> None:
        if isinstance(judge, type) or not callable(getattr(judge, "judge", None)):
            raise SettingsError(
                "`judge`: pass an object with a `name` and a method `judge(facts, references)`. "
                "To choose a built-in judge, set `options.judge` in the request."
            )
        name = getattr(judge, "name", None)
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise SettingsError("`judge`: its `name` must be one line of text, as in `my-judge-1`.")
        self.name = name
        self._judge = judge
        self._lock = threading.Lock()  # a user's judge need not be thread-safe

    def judge(self, facts: Passage, references: Sequence[Passage], run: Run) -> Findings:
        shape = (len(facts.statements), len(references), 2)
        pairs = shape[0] * shape[1]
        run.expect("judge", pairs)
        with self._lock, run.timed("judge"):
            run.check()
            try:
                reply = self._judge.judge(list(facts.statements), [r.text for r in references])
            except Exception as error:
                raise self._error(f"raised {type(error).__name__}: {error}") from error
            verdicts = self._verdicts(reply, shape)
        run.check()
        run.count(judge_pairs=pairs)
        run.advance("judge", pairs)
        return Findings(verdicts)

    def _verdicts(self, reply: object, shape: tuple[int, int, int]) -> NDArray[np.float64]:
        wanted = f"a (support, contradiction) pair for each fact and reference, in shape {shape}"
        try:
            verdicts = np.array(reply, dtype=np.float64)
        except (TypeError, ValueError, OverflowError, RuntimeError) as error:
            raise self._error(f"must return {wanted}. Its reply isn't that: {error}") from error
        if verdicts.shape != shape:
            got = f"shape {verdicts.shape}" if verdicts.ndim else f"a {type(reply).__name__}"
            raise self._error(f"must return {wanted}, and returned {got}.")
        is_wrong = ((verdicts < 0) | (verdicts > 1 + _ROUNDING)).any(axis=2)
        totals = verdicts.clip(0, 2).sum(axis=2)
        if len(wrong := np.argwhere(is_wrong | (totals > 1 + _ROUNDING))):
            fact, reference = wrong[0]
            raise self._error(
                f"returned {tuple(verdicts[fact, reference].tolist())} for facts[{fact}] and "
                f"references[{reference}]. Support and contradiction must each be from 0 to 1, "
                "with a sum of at most 1, or NaN for no verdict."
            )
        # A NaN in either number makes the total NaN, and so both.
        return np.asarray(verdicts / np.maximum(totals, 1)[..., None])

    def _error(self, problem: str) -> ModelError:
        return ModelError(f"The judge `{self.name}` {problem}")
