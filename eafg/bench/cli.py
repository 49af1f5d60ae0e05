"""The arguments of `eafg bench`."""

import argparse
from typing import Any


def add_bench(commands: "argparse._SubParsersAction[Any]") -> None:
    add = commands.add_parser(
        "bench",
        help="time the planner against upstream PDDLStream and PyBullet",
        description="Time the planner. The parts stack, solver and examples need upstream, in PDDLSTREAM_PATH.",
        epilog="exit status: 0 measured, 1 failed, 2 bad input, 130 cancelled",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    ).add_argument
    add("--parts", nargs="+", metavar="PART", help="of stack, solver, examples, growth and run (default: all that can)")
    add("--problems", nargs="+", metavar="NAME", help="only these, by the names in the tables")
    add("--seeds", type=int, metavar="N", help="how many, for each problem (default 3)")
    add("--first-seed", type=int, metavar="N", help="default 1000")
    add("--max-time", type=float, metavar="SECONDS", help="of CPU, after which a problem is unsolved (default 120)")
    add("--json", action="store_true", help="print the figures and every trial, and nothing else, to standard output")
