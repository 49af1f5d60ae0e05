"""The table as a picture: a panel for each measure, and in it a dot and an interval for each condition."""

import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import astuple

from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eafg.evaluation.metrics import METRICS, metric_of, title_of
from eafg.evaluation.summary import Row
from eafg.evaluation.tables import footnotes, measures_shown

_ACROSS = 4
_STYLE = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def plot(name: str, rows: Sequence[Row], metrics: Sequence[str]) -> bytes:
    """A PNG image."""
    measures = measures_shown(rows, metrics) or ["success"]
    across = min(_ACROSS, len(measures))
    lines = [measures[start : start + across] for start in range(0, len(measures), across)]
    shown = [[row for row in rows if any(measure in row.measures for measure in line)] for line in lines]
    heights = [0.8 + 0.22 * len(each) for each in shown]
    labels, series = _labels(rows), list(dict.fromkeys(astuple(row.condition)[1:] for row in rows))
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # A name in a script that the font lacks is drawn as boxes, and the tables have it whole.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(max(8, 2 + 2.5 * across), min(100, 0.9 + sum(heights))), layout="constrained")
        grid = figure.subplots(len(lines), across, squeeze=False, sharey="row", height_ratios=heights)
        for line, panels, these in zip(lines, grid, shown, strict=True):
            for measure, axes in zip(line, panels, strict=False):
                _panel(axes, measure, these, [series.index(astuple(row.condition)[1:]) for row in these])
            for axes in panels[len(line) :]:
                axes.set_visible(False)
            panels[0].set_yticks(range(len(these)), [labels[rows.index(row)] for row in these])
            panels[0].set_ylim(len(these) - 0.4, -0.6)
        least, most = min(row.runs for row in rows), max(row.runs for row in rows)
        count = f"{least}" if least == most else f"{least} to {most}"
        models = ", ".join(dict.fromkeys(row.condition.model for row in rows))
        figure.suptitle(f"{name} with {models}: {count} run{'s' * (most != 1)} a condition", fontweight="bold")
        figure.supxlabel("\n".join(footnotes(rows)).replace("In brackets,", "The lines are"), fontsize=8, color="0.35")
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=130)
    return image.getvalue()


def _labels(rows: Sequence[Row]) -> list[str]:
    """The scenario, and the other axes on which the rows differ."""
    names = [astuple(row.condition) for row in rows]
    varied = [axis for axis in range(1, len(names[0])) if len({each[axis] for each in names}) > 1]
    return [", ".join(each[axis] for axis in (0, *varied)) for each in names]


def _panel(axes: Axes, measure: str, rows: Sequence[Row], series: Sequence[int]) -> None:
    most = 0.0
    for place, (row, number) in enumerate(zip(rows, series, strict=True)):
        if (found := row.measures.get(measure)) is None:
            continue
        colour = colormaps["tab10"](number % 10)
        if found.low is not None and found.high is not None:
            axes.plot([found.low, found.high], [place, place], color=colour, linewidth=2, alpha=0.55)
        axes.plot(found.value, place, "o", color=colour, markersize=5)
        most = max(most, found.high or found.value)
    span = 1 if METRICS[metric_of(measure)].is_rate else max(1, math.ceil(most))
    axes.set_xlim(-0.05 * span, 1.05 * span)
    axes.set_title(title_of(measure), fontsize=10)
    axes.grid(color="0.92")
    axes.tick_params(axis="y", length=0)
