"""The informed run that SPL compares a run with: the same, but that the robot is told where the sought objects are."""

import json
from collections.abc import Sequence
from pathlib import Path

from eafg.atomic_write import write_whole
from eafg.evaluation.condition import Condition
from eafg.evaluation.folder import run_folder
from eafg.evaluation.suite import Suite


def informed_folder(suite: Suite, out: Path, condition: Condition, seed: int) -> Path | None:
    """Of its first try, or None for a scenario that has no SPL."""
    return run_folder(out, condition, seed, "informed") if suite.scenarios[condition.scenario].sought else None


def informed_scene(scene: str, sought: Sequence[str], path: Path) -> str:
    """Write the scene of the informed runs, and give its path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps({"extends": scene, "located": list(sought)}, ensure_ascii=False) + "\n")
    return str(path)
