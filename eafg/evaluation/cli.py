"""The arguments of `eafg eval`."""

import argparse
from typing import Any

_EXITS = "exit status: 0 every run is scored, whatever its outcome; 1 some are not; 2 bad input; 130 cancelled"


def add_eval(commands: "argparse._SubParsersAction[Any]") -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "eval",
        help="run a suite of scenarios and print its table",
        description="Make the runs of a suite that its folder still lacks, and sum up all of them.",
        epilog=_EXITS,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("suite", metavar="SUITE", help="paper, robustness, camera or a suite file")
    add("--runs", type=int, metavar="N", help="seeds for each condition (default: the suite's)")
    add("--first-seed", type=int, metavar="N", help="the first of them (default: the suite's)")
    add("--scenario", action="append", metavar="NAME", help="only this scenario; may be given again")
    add("--gate", action="append", metavar="GATE", help="in place of the suite's; likewise")
    add("--model", action="append", metavar="MODEL", help="in place of the suite's; likewise")
    add("--detector", metavar="DETECTOR", help="in place of the suite's")
    add("--sim", choices=("pybullet", "gazebo"), help="likewise")
    add("--action", dest="actions", action="append", metavar="module:Class", help="add your own; may be given again")
    add("--cookbook", metavar="FILE", help="recipes of your own, for the offline model")
    add("--base-url", metavar="URL", help="the models' server, such as http://localhost:8000/v1")
    add("--token-cap", type=int, metavar="N", help="begin no run that would take the suite's tokens past this")
    add("--jobs", type=int, metavar="N", help="runs at once, on Dask when above 1 (default 1)")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers make the runs")
    add("--bags", metavar="DIR", help="score the bags in this folder, and run nothing")
    add("--truth", metavar="FILE", help="with --bags: the true facts of a real robot's runs")
    add("--out", metavar="DIR", help="a new folder, or one to resume (default: ./runs/eval-SUITE)")
    add("--json", action="store_true", help="print the results as JSON in place of the table")
    return parser
