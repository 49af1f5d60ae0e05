"""The command `eafg scene import`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from eafg.atomic_write import write_output
from eafg.interrupts import Interrupts
from eafg.scene.robocasa.conversion import converted
from eafg.terminal import say
from eafg_core.errors import InputError
from eafg_core.files import Mistake
from eafg_sim import Scene, load_scene


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    source = Path(options["file"])
    out = Path(options.get("out", f"{source.stem}-scene.yaml"))
    text, notes = converted(source)
    if out.exists() and out.samefile(source):
        raise InputError(f"--out would overwrite the layout {source}; name another file")
    scene, written = _loaded(text, source), write_output(out, text)
    closed = len(scene.map.stores)
    for line in (*notes.lines(), f"{source.name} has {closed} closed stores, of {len(scene.map.fixtures)} fixtures."):
        say(sys.stderr, line)
    say(sys.stdout, str(written))
    return 0


def _loaded(text: str, source: Path) -> Scene:
    """So that no scene is written that a run would refuse."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "scene.yaml"
        path.write_text(text, encoding="utf-8")
        try:
            return load_scene(path, 0)
        except Mistake as error:
            where = ".".join(map(str, error.keys))
            raise InputError(f"{source}: it makes no valid scene. {where}: {error.cause}") from error
