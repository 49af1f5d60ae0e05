"""A scenario's scene, as a run takes it."""

import json
from pathlib import Path
from typing import Any

from eafg.evaluation.suite import Suite, beside


def scene_of(suite: Suite, name: str, folder: Path) -> str:
    """What `eafg.run` takes for a scenario's scene. One that the suite spells out is written into `folder`."""
    scene = suite.scenarios[name].scene
    if isinstance(scene, str):
        return beside(suite.path, scene)
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(_anchored(scene, suite.path), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return str(path)


def _anchored(value: Any, suite: Path, key: str = "") -> Any:
    """A scene's content, with the files that it names found from the suite's folder."""
    if isinstance(value, dict):
        return {name: _anchored(item, suite, name.lower()) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, suite) for item in value]
    return beside(suite, value) if isinstance(value, str) and key in ("extends", "mesh") else value
