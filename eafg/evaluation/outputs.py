"""The files that an evaluation leaves: Markdown, CSV, JSON and a plot."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eafg.atomic_write import write_whole
from eafg.evaluation.attempts import Run
from eafg.evaluation.suite import Suite
from eafg.evaluation.summary import Row, score_of, state_of, summarise
from eafg.evaluation.tables import as_markdown


@dataclass(frozen=True)
class Evaluation:
    suite: Suite
    folder: Path
    runs: Sequence[Run]
    stopped: str = ""
    """Why some runs are not scored."""

    @cached_property
    def rows(self) -> list[Row]:
        return summarise(self.suite.scenarios, self.runs)

    def to_json(self) -> str:
        content = {
            "format": 1,
            "suite": self.suite.name,
            "folder": str(self.folder),
            "complete": all(run.counts for run in self.runs),
            "stopped": self.stopped,
            "tokens": sum(run.tokens for run in self.runs),
            "conditions": [_flat(asdict(row)) for row in self.rows],
            "runs": list(map(self._run, self.runs)),
        }
        return json.dumps(content, indent=2) + "\n"

    def write(self) -> str:
        """Write the files, and return what there is to say about them."""
        write_whole(self.folder / "results.json", self.to_json())
        write_whole(self.folder / "table.md", as_markdown(self.rows, self.suite.metrics))
        write_whole(self.folder / "table.csv", _csv(each for row in self.rows for each in _estimates(row)))
        write_whole(self.folder / "runs.csv", _csv(_flat(self._run(run), "scores") for run in self.runs))
        if not find_spec("matplotlib"):
            (self.folder / "plot.png").unlink(missing_ok=True)
            return f"tables: {self.folder} (for the plot, run pip install matplotlib)"
        from eafg.evaluation.plot import plot

        write_whole(self.folder / "plot.png", plot(self.suite.name, self.rows, self.suite.metrics))
        return f"tables and plot: {self.folder}"

    def _run(self, run: Run) -> dict[str, Any]:
        return {
            **asdict(run.condition),
            "seed": run.seed,
            "outcome": state_of(run),
            "reason": run.run_result.reason if run.run_result else "",
            "outages": run.outages,
            "folder": str(run.folder),
            "scores": score_of(self.suite.scenarios[run.condition.scenario], run),
        }


def _flat(record: Mapping[str, Any], part: str = "condition") -> dict[str, Any]:
    """The record with one part's fields in that part's place."""
    return {k: v for key, value in record.items() for k, v in (value.items() if key == part else [(key, value)])}


def _estimates(row: Row) -> Iterable[dict[str, Any]]:
    counts = {"runs": row.runs, "crashed": row.crashed, "outages": row.outages, "not_run": row.not_run}
    for measure, found in row.measures.items():
        figures = asdict(found) if found else {"value": None, "low": None, "high": None, "n": 0}
        yield asdict(row.condition) | {"measure": measure} | figures | counts


def _csv(records: Iterable[Mapping[str, Any]]) -> str:
    rows, text = list(records), io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula. Some split cells at semicolons or tabs, so those go."""
    if not isinstance(value, str):
        return value
    text = " ".join("".join(c if c.isprintable() else " " for c in value).split()).replace(";", ",")
    return "'" + text if text.startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")) else text
