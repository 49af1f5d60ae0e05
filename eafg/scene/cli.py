"""The arguments of `eafg scene`."""

import argparse
from typing import Any


def add_scene(commands: "argparse._SubParsersAction[Any]") -> None:
    about = "Work with a scene file."
    group = commands.add_parser("scene", help="check, draw or export a scene", description=about, allow_abbrev=False)
    actions = group.add_subparsers(dest="action", required=True, metavar="ACTION")

    check = _add_action(actions, "check", "find a scene's mistakes, and what the robot cannot reach or see in it")
    check.epilog = "exit status: 0 nothing is wrong, 2 something is, 130 cancelled"
    check.add_argument("--quick", action="store_true", help="check the file only: the robot tries nothing")

    add = _add_action(actions, "show", "draw a scene, with the names of its parts").add_argument
    add("--out", metavar="FILE", help="the picture, a .png or a .jpg (default: the scene's name, as a .png here)")

    add = _add_action(actions, "export", "write a scene as a world for Gazebo, without a robot").add_argument
    add("--out", metavar="DIR", help="a new or empty folder (default: the scene's name and -gazebo, here)")
    add("--markers", action="store_true", help="stick the ArUco markers on, for the detector markers")


def _add_action(actions: "argparse._SubParsersAction[Any]", name: str, summary: str) -> argparse.ArgumentParser:
    """Add the subcommand that `eafg.scene.<name>` runs, with the options `scene`, `robot` and `seed`."""
    action: argparse.ArgumentParser = actions.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = action.add_argument
    add("scene", metavar="NAME|FILE", help="kitchen, pantry, random or a scene file")
    add("--robot", metavar="NAME|FILE", default="pr2", help="a bundled robot (default pr2) or a robot file")
    add("--seed", type=int, metavar="N", default=0, help="fixes the scene's layout (default 0)")
    return action
