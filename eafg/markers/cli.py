"""The arguments of `eafg markers`."""

import argparse
from typing import Any


def add_markers(commands: "argparse._SubParsersAction[Any]") -> None:
    add = commands.add_parser(
        "markers",
        help="print the markers for --detector markers",
        description="Write a page with a scene's ArUco markers at true size, and with where to stick each.",
        allow_abbrev=False,
    ).add_argument
    add("scene", metavar="NAME|FILE", nargs="?", default="kitchen", help="kitchen (the default), pantry or a file")
    add("--only", metavar="NAME", nargs="+", default=[], help="fixtures, doors and objects, such as mug and mug_2")
    add("--seed", type=int, metavar="N", default=0, help="fixes the layout of the scene random (default 0)")
    add("--out", metavar="FILE", default="markers.html", help="the page (default markers.html)")
