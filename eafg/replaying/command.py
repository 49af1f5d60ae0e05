"""`eafg replay`."""

import sys
from typing import Any

from eafg.config import keywords_of
from eafg.interrupts import Interrupts
from eafg.replaying.replay import replay
from eafg.replaying.result import summary_of
from eafg.terminal import print_json, say, stdout_to_stderr


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    as_json = options.pop("json", False)
    interrupts.begin()
    with stdout_to_stderr():
        result = replay(**keywords_of(options), progress=True, cancel=interrupts.cancel)
    interrupts.end()
    for line in summary_of(result):
        say(sys.stderr, line)
    if as_json:
        print_json(result.to_json())
    return result.exit_code
