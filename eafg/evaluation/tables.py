"""The table, for a terminal and as Markdown."""

import re
from collections.abc import Iterator, Sequence

from eafg.evaluation.condition import DEFAULT
from eafg.evaluation.metrics import METRICS, metric_of, title_of
from eafg.evaluation.summary import Row

INTERVALS = "In brackets, 95% intervals: Wilson's for rates and Student's for means."
OFFLINE = "The model offline is a set of rules, not a VLM: its figures say nothing about any real model."


def measures_shown(rows: Sequence[Row], metrics: Sequence[str]) -> list[str]:
    present = dict.fromkeys(measure for row in rows for measure in row.measures)
    return [measure for metric in dict.fromkeys(metrics) for measure in present if metric_of(measure) == metric]


def tables(rows: Sequence[Row], metrics: Sequence[str]) -> Iterator[tuple[int, list[list[str]]]]:
    """One table; or, where steps get columns, one for each set of steps.

    Each is how many of its first columns name the condition, and its cells, the headings first.
    """
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        steps = measures_shown([row], [metric for metric in metrics if metric == "step_cr"])
        groups.setdefault(tuple(steps), []).append(row)
    for group in groups.values():
        axes = ["scenario", "gate", "model", *["options"] * any(row.condition.options != DEFAULT for row in group)]
        troubles = [name for name in ("crashed", "outages", "not_run") if any(getattr(row, name) for row in group)]
        counts, measures = ["runs", *troubles], measures_shown(group, metrics)
        cells = [[*(name.replace("_", " ").capitalize() for name in (*axes, *counts)), *map(title_of, measures)]]
        for row in group:
            values = vars(row) | vars(row.condition)
            cells.append([*(str(values[name]) for name in (*axes, *counts)), *(_cell(row, each) for each in measures)])
        yield len(axes), cells


def footnotes(rows: Sequence[Row]) -> list[str]:
    notes = [INTERVALS]
    if any(row.crashed or row.outages for row in rows):
        notes.append("A crashed run counts as a failure. An outage, in which the model never answered, is in no rate.")
    return notes + [OFFLINE] * any(row.condition.model == "offline" for row in rows)


def as_markdown(rows: Sequence[Row], metrics: Sequence[str]) -> str:
    lines = []
    for _, table in tables(rows, metrics):
        head, *body = ("| " + " | ".join(map(_escaped, cells)) + " |" for cells in table)
        lines += [head, "|" + "---|" * len(table[0]), *body, ""]
    return "\n".join([*lines, *footnotes(rows), ""])


def as_lines(rows: Sequence[Row], metrics: Sequence[str], width: int) -> Iterator[str]:
    """A condition to a column, and as many columns side by side as fit."""
    for axes, table in tables(rows, metrics):
        head, *columns = ([cell.ljust(max(map(len, cells))) for cell in cells] for cells in table)
        at_once = max(1, (width - len(head[0])) // (2 + max(len(column[0]) for column in columns)))
        for start in range(0, len(columns), at_once):
            lines = ["  ".join(cells).rstrip() for cells in zip(head, *columns[start : start + at_once], strict=True)]
            yield from (*lines[:axes], "-" * max(map(len, lines)), *lines[axes:], "")
    yield from footnotes(rows)


def _cell(row: Row, measure: str) -> str:
    found, digits = row.measures.get(measure), METRICS[metric_of(measure)].digits
    if found is None:
        return "-"
    interval = "" if found.low is None else f" [{found.low:.{digits}f}, {found.high:.{digits}f}]"
    return f"{found.value:.{digits}f}{interval}" + (f" n={found.n}" if found.n != row.runs else "")


def _escaped(cell: str) -> str:
    """A bracket stays, since with no parenthesis or colon straight after it, it makes no link."""
    return re.sub(r"[\\|<>&*`~$]|(?<=\])[(:\[]|(?<!\w)_|_(?!\w)", lambda found: "\\" + found[0], " ".join(cell.split()))
