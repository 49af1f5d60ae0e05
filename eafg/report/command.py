"""The command `eafg report`."""

import sys
from pathlib import Path
from typing import Any

from eafg.atomic_write import write_output
from eafg.interrupts import Interrupts
from eafg.replaying import result_of
from eafg.report.page import page
from eafg.terminal import say
from eafg_core.errors import InputError
from eafg_ros.bags import open_record


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    run = Path(options["path"])
    record = open_record(run, options.get("run"))
    out = Path(options.get("out") or (run / "report.html" if run.is_dir() else run.with_suffix(".html")))
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out names the page's file, which ends in .html, and {out} does not")
    text = page(result_of(record), record.events(), record.map, record.robot, record.versions)
    say(sys.stdout, str(write_output(out, text)))
    return 0
