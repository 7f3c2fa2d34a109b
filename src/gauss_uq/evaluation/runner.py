"""Take a file's rows through scoring and labelling, a few at a time."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gauss_uq.cache import Cache, MemoryCache
from gauss_uq.errors import (
    GaussError,
    InvalidFileError,
    InvalidRequestError,
    LLMError,
    TokenBudgetError,
)
from gauss_uq.evaluation.labelled_rows import labelled_record, unchanged_record
from gauss_uq.evaluation.labelling.labeller import Labeller
from gauss_uq.evaluation.labelling.sources import SearchBackend
from gauss_uq.evaluation.observer import Observer
from gauss_uq.evaluation.outcomes import LabelledAnswer, LeftOut, Observation
from gauss_uq.evaluation.span_figures import Spanned
from gauss_uq.evaluation.variants import Variant
from gauss_uq.files import BadRow, Row, read_rows
from gauss_uq.models.registry import Models
from gauss_uq.run import Run
from gauss_uq.schema import Options, Usage, parse_model
from gauss_uq.settings import Settings

_LLM_FAILURES_IN_A_ROW = 3


class _RowOptions(BaseModel):
    """A row's options alone, so that an error in them is named `options.…`."""

    options: Options


@dataclass(frozen=True)
class Study:
    """What became of each row, in the file's order.

    Attributes:
        records: Each readable row with what was drawn and labelled for it.
        usage: The model work that wasn't found in the cache.
    """

    variants: list[Variant]
    answers: list[LabelledAnswer]
    left_out: list[LeftOut]
    records: list[dict[str, Any]]
    usage: Usage

    @property
    def scored(self) -> list[Observation]:
        """The answers, and the rows whose every fact the labeller left in doubt."""
        in_doubt = (row.unlabelled for row in self.left_out if row.unlabelled)
        return [*(answer.base for answer in self.answers), *in_doubt]

    def spanned(self, variant: str) -> list[Spanned]:
        """The results that have `wrong_spans`, those without a claim included."""
        rows = [*(a.observations for a in self.answers), *(r.spanned for r in self.left_out)]
        found = (row[variant] for row in rows if row)
        return [(each.result, each.wrong_spans) for each in found if each.wrong_spans is not None]


def choose_rows(
    source: Path | str,
    split: str | None,
    limit: int | None,
    *,
    encoding: str | None = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> list[Row | BadRow]:
    """The first `limit` rows of the split. A bad row's split is unknown, so it always counts."""
    chosen: list[Row | BadRow] = []
    splits = set()
    readable = 0
    for row in read_rows(source, encoding, on_note=on_note):
        if isinstance(row, Row):
            splits.add(row.split)
            if split not in (None, row.split):
                continue
            readable += 1
        chosen.append(row)
        if readable == limit:
            break
    if splits and not readable:
        known = ", ".join(repr(name[:40]) for name in sorted(filter(None, splits))[:10])
        hint = f"Its splits are {known}." if known else "It has no `split` column."
        raise InvalidFileError(f"{source} has no row in that split. {hint}")
    if not chosen:
        raise InvalidFileError(f"{source} has no rows.")
    return chosen


class Runner:
    """Runs one study. An error that any row would meet stops it; the cache keeps what was done.

    Args:
        variants: The base first.
        samples: The base's count of samples; all of a row's own if None.
        source: Evidence for labelling the facts that have no label.
        in_full: False leaves out what only `evaluate` reports.
    """

    def __init__(
        self,
        settings: Settings,
        cache: Cache,
        variants: list[Variant],
        *,
        samples: int | None = None,
        source: SearchBackend | None = None,
        in_full: bool = True,
    ) -> None:
        self._cache, self._variants = cache, variants
        self._samples, self._in_full = samples, in_full
        self._models: dict[str | None, Models] = {None: Models(settings)}
        for name in filter(None, {variant.changes.get("embedder") for variant in variants}):
            self._models[name] = self._models[None].with_embedder(name)
        self._labeller = Labeller(self._models[None].llms, settings, source)
        self._stop = threading.Event()
        self._runs: list[Run] = []
        self._llm_errors: list[LLMError] = []

    def run(
        self,
        rows: Sequence[Row | BadRow],
        *,
        concurrency: int = 4,
        on_row: Callable[[], None] = lambda: None,
    ) -> Study:
        with ExitStack() as stack:
            stack.callback(self._models[None].close)
            pool = ThreadPoolExecutor(concurrency)
            stack.callback(pool.shutdown, cancel_futures=True)
            stack.callback(self._stop.set)
            futures = [pool.submit(self._process, row) for row in rows]
            for future in as_completed(futures):
                future.result()
                on_row()
        outcomes = [future.result()[0] for future in futures]
        answers = [outcome for outcome in outcomes if isinstance(outcome, LabelledAnswer)]
        if self._llm_errors and not answers:
            raise self._llm_errors[0]
        spent = sum((Counter(run.usage.model_dump()) for run in self._runs), Counter[str]())
        return Study(
            variants=self._variants,
            answers=answers,
            left_out=[outcome for outcome in outcomes if isinstance(outcome, LeftOut)],
            records=[record for future in futures if (record := future.result()[1])],
            usage=Usage(**spent),
        )

    def _process(self, row: Row | BadRow) -> tuple[LabelledAnswer | LeftOut, dict[str, Any] | None]:
        if isinstance(row, BadRow):
            return LeftOut(row.line, row.id, "bad_row", row.message), None
        try:
            options = parse_model(_RowOptions, {"options": row.request.get("options", {})}).options
            # A row that must stay out of the cache still shares its samples between variants.
            new_run = partial(
                self._new_run, self._cache if options.cache else MemoryCache(), options
            )
            observer = Observer(
                row,
                self._samples,
                self._models.__getitem__,
                new_run,
                self._labeller,
                in_full=self._in_full,
            )
            outcome = observer.observe(self._variants)
        except (InvalidRequestError, TokenBudgetError, LLMError) as error:
            return self._failure(row, error), unchanged_record(row)
        if observer.base is None or observer.base_evidence is None:
            return outcome, unchanged_record(row)
        self._llm_errors.clear()
        anchors = outcome.anchors if isinstance(outcome, LabelledAnswer) else {}
        used = self._variants[0].apply(row, self._samples)
        return outcome, labelled_record(used, observer.base_evidence, observer.base, anchors)

    def _failure(self, row: Row, error: GaussError) -> LeftOut:
        if isinstance(error, LLMError):
            self._llm_errors.append(error)
            if len(self._llm_errors) >= _LLM_FAILURES_IN_A_ROW:
                raise error
        is_bad = isinstance(error, InvalidRequestError)
        return LeftOut(row.line, row.id, "bad_row" if is_bad else "failed", error.detail)

    def _new_run(self, cache: Cache, options: Options) -> Run:
        run = Run(cache=cache, max_llm_tokens=options.max_llm_tokens, is_canceled=self._stop.is_set)
        self._runs.append(run)
        return run
