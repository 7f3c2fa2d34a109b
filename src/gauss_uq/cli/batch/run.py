"""Run `score` or `filter` over a file."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from gauss_uq.cli.batch.engine import Engine
from gauss_uq.cli.batch.flags import BatchArguments
from gauss_uq.cli.batch.ordered import map_in_order
from gauss_uq.cli.batch.report import Outcome, Report, record_of
from gauss_uq.cli.terminal import ProgressLine
from gauss_uq.errors import LLMError, SettingsError
from gauss_uq.files import BadRow, Row, read_rows
from gauss_uq.files.result_file import ResultFile, StoredRecord, keyed, open_results
from gauss_uq.files.rows import RULE_FIELDS
from gauss_uq.files.source import STDIN

KeyedRow = tuple[str, Row | BadRow]
RowOutcome = tuple[str, Row | BadRow, Outcome]

_LLM_FAILURES_IN_A_ROW = 3


def run_batch(batch: BatchArguments) -> int:
    """Returns the exit code."""
    engine = Engine(batch)
    report = Report(batch)
    with ExitStack() as stack:
        results = None
        if batch.output is not None:
            results = stack.enter_context(open_results(batch.output, engine.flags, engine.models))
        done = results.done if results else {}
        rows, total = _rows(batch, engine, results, report.note)

        def work(item: KeyedRow) -> RowOutcome:
            key, row = item
            return key, row, done.get(key) or engine.score(row)

        progress = stack.enter_context(ProgressLine(total))
        stack.enter_context(engine.running())
        outcomes = stack.enter_context(closing(map_in_order(work, rows, engine.at_once)))
        for key, row, outcome in _until_the_llm_is_down(outcomes):
            if results and isinstance(outcome, StoredRecord):
                results.keep(key, row.line)
            elif results and not isinstance(outcome, StoredRecord):
                is_calibrated = isinstance(row, Row) and "calibration" in row.request
                results.add(key, record_of(row, outcome), is_calibrated=is_calibrated)
            with progress.step(timed=not isinstance(outcome, StoredRecord)):
                report.add(row, outcome)
        if results:
            results.finish()
    return report.finish()


def _until_the_llm_is_down(outcomes: Iterable[RowOutcome]) -> Iterator[RowOutcome]:
    """An LLM may fail on one row's text. When it fails on every row, it is the cause."""
    streak, all_failed, outcome = 0, True, None
    for key, row, outcome in outcomes:
        streak = streak + 1 if isinstance(outcome, LLMError) else 0
        all_failed = all_failed and streak > 0
        if isinstance(outcome, LLMError) and streak == _LLM_FAILURES_IN_A_ROW:
            raise LLMError(f"Stopped, since {streak} rows in a row failed. {outcome.detail}")
        yield key, row, outcome
    if all_failed and outcome is not None:
        raise LLMError("The LLM failed on every row.")


def _rows(
    batch: BatchArguments, engine: Engine, results: ResultFile | None, note: Callable[[str], None]
) -> tuple[Iterable[KeyedRow], int | None]:
    """The rows and, where they can be read twice, their number, after checking them as a whole."""
    note_once = cache(note)

    def read() -> Iterable[KeyedRow]:
        return keyed(map(engine.prepare, read_rows(batch.file, batch.encoding, on_note=note_once)))

    is_pipe = batch.file == STDIN or (Path(batch.file).exists() and not Path(batch.file).is_file())
    if is_pipe and not (results and results.done):
        return read(), None
    held = list(read()) if is_pipe else None
    keys, has_rule = [], set()
    for key, row in held or read():
        keys.append(key)
        if isinstance(row, Row):
            has_rule.add(not row.request.keys().isdisjoint(RULE_FIELDS))
    if batch.rule is not None and has_rule == {False}:
        raise SettingsError(
            "Say what to drop: --top-k-percent K, --max-uncertainty X, "
            "or --calibration FILE with --error-rate X."
        )
    if results:
        results.check_input(keys)
    return held or read(), len(keys)
