"""The command `eafg markers`."""

import sys
from pathlib import Path
from typing import Any

from eafg.atomic_write import write_output
from eafg.interrupts import Interrupts
from eafg.markers.page import page
from eafg.terminal import say
from eafg_core.errors import InputError, unknown
from eafg_core.perception.markers.layout import COPIES, bearers, cards_of
from eafg_sim import load_scene


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    out = Path(options["out"]).expanduser()
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out names the page's file, which ends in .html, and {out} does not")
    scene = load_scene(options["scene"], options["seed"])
    known = bearers(scene.map)
    numbers = {bearer.name: number for number, bearer in known.items()}
    if wrong := [name for name in options["only"] if name not in numbers]:
        raise unknown("fixture, door or object", wrong[0], numbers)
    # A kind's first number is a multiple of its copies.
    usual = [number for number, bearer in known.items() if not bearer.kind or number % COPIES == 0]
    chosen = list(dict.fromkeys(numbers[name] for name in options["only"])) or usual
    for bearer in (known[number] for number in chosen):
        if not cards_of(scene.map, bearer) and (bearer.role != "fixture" or options["only"]):
            say(sys.stderr, f"{bearer.name} has no room for a marker")
    say(sys.stdout, str(write_output(out, page(scene.name, scene.map, chosen))))
    return 0
