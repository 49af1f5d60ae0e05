"""The arguments of `eafg report`."""

import argparse
from typing import Any


def add_report(commands: "argparse._SubParsersAction[Any]") -> None:
    add = commands.add_parser(
        "report",
        help="write a page about a recorded run",
        description="Write one self-contained HTML page about a run, and print its path.",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    ).add_argument
    add("path", metavar="RUN|BAG", help="a run's folder, a bag's folder, or a .mcap or .db3 file")
    add("--out", metavar="FILE", help="the page (default: report.html in the run's folder)")
    add("--run", type=int, metavar="N", help="which of a bag's several runs, from 1")
