"""The arguments of `eafg doctor`."""

import argparse
from typing import Any


def add_doctor(commands: "argparse._SubParsersAction[Any]") -> argparse.ArgumentParser:
    doctor: argparse.ArgumentParser = commands.add_parser(
        "doctor",
        help="say what is installed and what is missing",
        description="Say what is there and what is missing, with the remedy for each.",
        epilog="exit status: 0 nothing failed (an optional part may be missing), 1 something failed, 2 bad input",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = doctor.add_argument
    add("--model", metavar="MODEL", help="try openai:ID or gemini:ID, with four requests, one of them of full size")
    add("--base-url", metavar="URL", help="the model's server, such as http://localhost:8000/v1")
    add("--robot", metavar="NAME|FILE", help="check a live robot's topics, transforms and camera; nothing moves")
    add("--scene", metavar="NAME|FILE", help="with --robot, check the scene's pose by a reference marker")
    add("--namespace", help="with --robot, the ROS namespace of its drivers")
    return doctor
