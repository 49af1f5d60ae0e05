"""The command `eafg doctor`."""

import sys
from importlib import import_module
from typing import Any

from eafg.config import NEEDS_A_VLM, VLM_OPTIONS
from eafg.doctor.finding import State
from eafg.interrupts import Interrupts
from eafg.terminal import say
from eafg_core.errors import InputError

_ON_REQUEST = ("model", "robot")
"""Options, each with a module of its name here. That has `findings(options)`, which yields each."""
_SUBJECT_WIDTH = 16


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    if "model" not in options and not options.keys().isdisjoint(VLM_OPTIONS):
        raise InputError(NEEDS_A_VLM)
    if "robot" not in options and not options.keys().isdisjoint(("scene", "namespace")):
        raise InputError("--scene and --namespace need --robot")
    modules = [name for name in _ON_REQUEST if name in options] or ["installation"]
    failed = False
    for module in modules:
        for finding in import_module(f"eafg.doctor.{module}").findings(options):
            say(sys.stdout, f"{finding.state:<8} {finding.subject:<{_SUBJECT_WIDTH}} {finding.detail}")
            if finding.remedy:
                say(sys.stdout, f"{'':<8} {'':<{_SUBJECT_WIDTH}} -> {finding.remedy}")
            failed |= finding.state is State.FAILED
    return int(failed)
