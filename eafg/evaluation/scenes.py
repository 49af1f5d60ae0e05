"""A scenario's scene, as a run takes it."""

import json
from pathlib import Path
from typing import Any

from eafg.evaluation.suite import Suite, beside
from eafg_core.files import canonical


def scene_of(suite: Suite, name: str, folder: Path) -> str:
    """What `eafg.run` takes for a scenario's scene. One that the suite spells out is written into `folder`."""
    scene = suite.scenarios[name].scene
    if isinstance(scene, str):
        return beside(suite.path, scene)
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}.yaml"
    has_folder = any(canonical(key) == "mesh_folder" for key in scene)
    content = _anchored(scene, suite.path, ("extends", "mesh_folder" if has_folder else "mesh"))
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return str(path)


def _anchored(value: Any, suite: Path, paths: tuple[str, ...], key: str = "") -> Any:
    """A scene's content, with the files that the keys `paths` name found from the suite's folder."""
    if isinstance(value, dict):
        return {name: _anchored(item, suite, paths, canonical(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, suite, paths) for item in value]
    return beside(suite, value) if isinstance(value, str) and key in paths else value
