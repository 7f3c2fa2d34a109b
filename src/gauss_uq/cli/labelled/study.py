"""Score and label a file's rows, as the flags ask."""

import json
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import get_args

import typer

from gauss_uq.cli import exit_codes
from gauss_uq.cli.labelled.flags import StudyArguments
from gauss_uq.cli.terminal import ProgressLine, one_line
from gauss_uq.errors import InvalidRequestError
from gauss_uq.evaluation.disk_cache import DiskCache
from gauss_uq.evaluation.labelling.sources import SearchBackend
from gauss_uq.evaluation.outcomes import FAILED_CAUSES, LeftOut
from gauss_uq.evaluation.outputs import check_outputs, write_text
from gauss_uq.evaluation.report.wording import cost
from gauss_uq.evaluation.runner import Runner, Study, choose_rows
from gauss_uq.evaluation.variants import Variant
from gauss_uq.evaluation.without_samples import check_comparisons
from gauss_uq.files import Row
from gauss_uq.render.wording import counted
from gauss_uq.settings import Settings
from gauss_uq.settings.llm import Role

_ROWS_NAMED = 10
_ROWS_AT_ONCE = 4


def run_study(
    arguments: StudyArguments, variants: list[Variant], outputs: list[Path], *, in_full: bool
) -> Study:
    """A study with at least one answer. `outputs` are the files that the command will write."""
    settings = arguments.flags.settings()
    cache_file = arguments.cache or settings.evaluation_cache
    labels_file = arguments.write_labels
    if labels_file and labels_file.suffix.lower() != ".jsonl":
        raise InvalidRequestError("--write-labels must end in .jsonl.")
    # A variant may want more samples than the base does, so the runner cuts them.
    uncut = replace(arguments.flags, samples=None)
    rows = [
        uncut.apply(row).without_rule() if isinstance(row, Row) else row
        for row in choose_rows(
            arguments.file,
            arguments.split,
            arguments.limit,
            encoding=arguments.encoding,
            on_note=say,
        )
    ]
    in_base = [variants[0].apply(r, arguments.flags.samples) for r in rows if isinstance(r, Row)]
    check_comparisons(in_base, variants, arguments.flags.baselines or [], settings)
    has_llm = any(settings.has_llm(role) for role in get_args(Role))
    with ExitStack() as stack:
        source = _open_source(arguments, settings, stack)
        check_outputs([*outputs, *filter(None, [labels_file])], [Path(arguments.file), cache_file])
        cache = stack.enter_context(DiskCache(cache_file))
        runner = Runner(
            settings,
            cache,
            variants,
            samples=arguments.flags.samples,
            source=source,
            in_full=in_full,
        )
        progress = stack.enter_context(ProgressLine(len(rows)))

        def on_row() -> None:
            with progress.step(timed=True):
                pass

        at_once = arguments.concurrency or (_ROWS_AT_ONCE if has_llm else 2)
        study = runner.run(rows, concurrency=at_once, on_row=on_row)
    say(f"{cost(study.usage)} It is kept in {cache_file}.")
    if labels_file:
        lines = (json.dumps(record, ensure_ascii=False, default=str) for record in study.records)
        write_text(labels_file, "".join(f"{line}\n" for line in lines))
        say(f"Wrote {counted(len(study.records), 'row')} to {labels_file}.")
    failed = [row for row in study.left_out if row.cause in FAILED_CAUSES]
    _name_rows(failed if study.answers else study.left_out)
    if not study.answers:
        say("Error: no row has both scores and labels, so there is nothing to measure.")
        has_failed = any(row.cause == "failed" for row in failed)
        raise typer.Exit(exit_codes.FAILED if has_failed else exit_codes.USAGE)
    return study


def exit_code(study: Study) -> int:
    """Figures that lack a row or a label through a failure don't count as a success."""
    labels = (
        label
        for answer in study.answers
        for observation in (*answer.observations.values(), *answer.anchors.values())
        for label in observation.labels
    )
    has_failed_row = any(row.cause in FAILED_CAUSES for row in study.left_out)
    has_failed = has_failed_row or any(label.failure for label in labels)
    return exit_codes.BAD_ROWS if has_failed else exit_codes.OK


def say(message: str) -> None:
    print(one_line(message), file=sys.stderr)


def _open_source(
    arguments: StudyArguments, settings: Settings, stack: ExitStack
) -> SearchBackend | None:
    if arguments.serper and arguments.documents:
        raise InvalidRequestError("Give --documents or --serper, not both.")
    if arguments.documents_encoding is not None and arguments.documents is None:
        raise InvalidRequestError("--documents-encoding applies only with --documents.")
    if arguments.serper:
        from gauss_uq.evaluation.labelling.serper import Serper

        return stack.enter_context(closing(Serper(settings)))
    if arguments.documents is None:
        return None
    from gauss_uq.evaluation.labelling.documents import SUFFIXES, FolderSearch

    documents = FolderSearch(arguments.documents, arguments.documents_encoding)
    if documents.guessed:
        say(
            f"--documents reads {counted(len(documents.guessed), 'file')} as Windows-1252, such as "
            f"{documents.guessed[0]}. If that is wrong, give --documents-encoding."
        )
    if documents.skipped:
        say(
            f"--documents reads text in {', '.join(SUFFIXES)} files, so it skips "
            f"{counted(len(documents.skipped), 'file')}, such as {documents.skipped[0]}."
        )
    return documents


def _name_rows(rows: list[LeftOut]) -> None:
    for row in rows[:_ROWS_NAMED]:
        say(f"line {row.line}: {row.message}")
    if len(rows) > _ROWS_NAMED:
        say(f"… and {counted(len(rows) - _ROWS_NAMED, 'more row')}.")
