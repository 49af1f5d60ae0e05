"""The command `eafg scene`."""

from importlib import import_module
from typing import Any

from eafg.interrupts import Interrupts
from eafg_core.executive.options import Options


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    Options(seed=options["seed"])  # refuses a seed that a run would
    return int(import_module(f"eafg.scene.{options['action']}").command(options, interrupts))
