"""Lay out sentences and tables in a terminal."""

import sys
from collections.abc import Iterable

import rich.box
import rich.table
from rich.text import Text

from gauss_uq.cli.terminal import console_for, one_line
from gauss_uq.evaluation.report.tables import ReportCell, Table


def print_findings(headline: str, cautions: Iterable[str], tables: Iterable[Table]) -> None:
    console = console_for(sys.stdout)
    console.print(headline)
    for caution in cautions:
        console.print(one_line(caution), style="yellow")
    for table in tables:
        console.print()
        console.print(one_line(table.title), style="bold")
        console.print(one_line(table.note), style="dim")
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in table.header:
            grid.add_column(name, overflow="fold")
        for row in table.rows:
            grid.add_row(*map(_text, row))
        console.print(grid)
        for number, footnote in enumerate(table.footnotes, 1):
            console.print(f"({number}) {footnote}")


def _text(cell: ReportCell) -> Text:
    text = Text(one_line(cell.text) + "*" * cell.strong, style="bold" if cell.strong else "")
    # With no space inside it, a narrow terminal moves an interval to the next line whole.
    return text.append(f" {cell.detail.replace(' ', '')}".rstrip(), style="dim")
