"""The command `eafg doctor`."""

import sys
from importlib import import_module
from typing import Any

from eafg.doctor.finding import Finding, State
from eafg.interrupts import Interrupts
from eafg.terminal import say

_ON_REQUEST = {"model": "eafg.doctor.model"}
"""By option, the module that examines what the option names. It has `findings(options)`, which yields each."""
_SUBJECT_WIDTH = 16


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    modules = [module for option, module in _ON_REQUEST.items() if option in options] or ["eafg.doctor.installation"]
    failed = False
    for module in modules:
        for finding in import_module(module).findings(options):
            _print(finding)
            failed |= finding.state is State.FAILED
    return int(failed)


def _print(finding: Finding) -> None:
    say(sys.stdout, f"{finding.state:<8} {finding.subject:<{_SUBJECT_WIDTH}} {finding.detail}")
    if finding.remedy:
        say(sys.stdout, f"{'':<8} {'':<{_SUBJECT_WIDTH}} -> {finding.remedy}")
