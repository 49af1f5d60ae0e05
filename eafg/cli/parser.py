"""The argument parser of the `eafg` command. It loads no library, so that `--help` answers at once."""

import argparse
from typing import Any, NoReturn

from eafg.cli.flags import add_flags, add_run_flags, add_vlm_flags
from eafg.config import DETECTOR_OPTIONS, OPTIONS, RunConfig
from eafg.version import version
from eafg_core.errors import InputError

_JSON = "print the result, and nothing else, to standard output"


class _Parser(argparse.ArgumentParser):
    """An option that is not given is left out of the result, so that the defaults are those of `RunConfig`."""

    def __init__(self, exits: str = "", **texts: Any) -> None:
        epilog = f"exit status: {exits}" if exits else None
        super().__init__(**texts, epilog=epilog, argument_default=argparse.SUPPRESS, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: ") and " -" not in message:
            message += "; a goal of several words goes in quotes"
        raise InputError(f"{message} (see {self.prog} --help)")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="eafg", description="A robot that looks before it plans.")
    top.add_argument("--version", action="version", version=f"eafg {version()}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add_command in (_run, _detect, _replay, _eval, _report, _bench, _scene, _markers, _schema, _doctor):
        add_command(commands)
    return top


def _run(commands: Any) -> None:
    run = commands.add_parser(
        "run",
        help="pursue a goal in a simulated scene",
        description="Look for what a goal needs, and then do it or say what is missing.",
        exits="0 completed, 1 failed, 2 bad input, 3 halted, 4 inconclusive, 130 cancelled",
    )
    run.add_argument("goal", metavar="GOAL", help='in quotes, such as "make chicken soup"')
    add_run_flags(run)
    run.add_argument("--json", action="store_true", help=_JSON)
    add_vlm_flags(run)


def _detect(commands: Any) -> None:
    detect = commands.add_parser(
        "detect",
        help="find, name and grasp the objects in one RGB-D frame",
        description="Find the objects on a table or a shelf in one RGB-D frame, with no map. Draw their masks, names"
        " and grasps, and print a table. The defaults are those of a RealSense D400 with depth aligned to colour.",
        exits="0 the frame was read, also if it shows no object; 1 failed; 2 bad input or no plane; 130 cancelled",
    )
    add = detect.add_argument
    add("source", metavar="COLOR|BAG", help="an 8-bit colour image; or a ROS 2 bag's folder, .mcap or .db3 file")
    add("depth", metavar="DEPTH", nargs="?", help="with COLOR: a 16-bit PNG or a .npy array, aligned to it")
    lens = "in pixels (default: the bag's camera_info, or else a focal length of 1.28 image heights and the middle)"
    add("--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"), help=lens)
    add("--depth-scale", type=float, metavar="N", help="depth units in a metre (default: 1000, or 1 for floats)")
    add("--find", action="append", metavar="WORDS", help='a thing to look for, such as "soup can"; may be given again')
    add("--out", metavar="FILE", help="the picture, a .png or a .jpg (default: a new NAME-detected.png here)")
    add("--force", action="store_true", help="replace the file that --out names")
    add("--json", action="store_true", help=_JSON)
    add_flags(detect, "segmentation_model", "naming_model", robot=f"whose hand grasps (default {RunConfig.robot})")
    detect.set_defaults(robot=RunConfig.robot)
    add = detect.add_argument_group("for a bag").add_argument
    add("--color-topic", metavar="TOPIC", help="an Image or a CompressedImage (default: the only one in colour)")
    add("--depth-topic", metavar="TOPIC", help="likewise (default: the one that is aligned to the colour)")
    add("--info-topic", metavar="TOPIC", help="a CameraInfo (default: the one beside the colour)")
    add("--frame", type=int, metavar="N", help="which colour image, from 1 (default: the middle one)")


def _replay(commands: Any) -> None:
    replay = commands.add_parser(
        "replay",
        help="judge a recorded run again",
        description="Run perception, coverage and the gate again from a bag alone, and compare the verdicts.",
        exits="0 the verdicts agree with the record, 1 they do not, 2 bad input, 130 cancelled",
    )
    _add_record(replay)
    add_flags(
        replay,
        model="ask this one in each round: offline, openai:ID, gemini:ID or module:Class",
        gate="let this one judge each recorded round: audited, paper or module:Class",
        detector="let this one read the recorded frames, in place of the run's",
        cookbook="the run's recipes, to ask the offline model again",
    )
    add_flags(replay, *DETECTOR_OPTIONS)
    replay.add_argument("--json", action="store_true", help=_JSON)
    add_vlm_flags(replay)


def _eval(commands: Any) -> None:
    sweep = commands.add_parser(
        "eval",
        help="run a suite of scenarios and print its table",
        description="Make the runs of a suite that its folder still lacks, and sum up all of them.",
        exits="0 every run is scored, whatever its outcome; 1 some are not; 2 bad input; 130 cancelled",
    )
    add = sweep.add_argument
    add("suite", metavar="SUITE", help="paper, robustness, kitchens, camera or a suite file")
    add("--runs", type=int, metavar="N", help="seeds for each condition (default: the suite's)")
    add("--first-seed", type=int, metavar="N", help="the first of them (default: the suite's)")
    add("--scenario", dest="scenarios", action="append", metavar="NAME", help="only this scenario; may be given again")
    add("--gate", dest="gates", action="append", metavar="GATE", help="in place of the suite's; likewise")
    add("--model", dest="models", action="append", metavar="MODEL", help="in place of the suite's; likewise")
    add_flags(sweep, "actions", "cookbook", detector="in place of the suite's", sim="likewise")
    add_flags(sweep, *DETECTOR_OPTIONS)
    add("--token-cap", type=int, metavar="N", help="begin no run that would take the suite's tokens past this")
    add("--jobs", type=int, metavar="N", help="runs at once, on Dask when above 1 (default 1)")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers make the runs")
    add("--bags", metavar="DIR", help="score the bags in this folder, and run nothing")
    add("--truth", metavar="FILE", help="with --bags: the true facts of a real robot's runs")
    add("--out", metavar="DIR", help="a new folder, or one to resume (default: ./runs/eval-SUITE)")
    add("--json", action="store_true", help="print the results as JSON in place of the table")
    add_vlm_flags(sweep)


def _report(commands: Any) -> None:
    about = "Write one self-contained HTML page about a run, and print its path."
    report = commands.add_parser("report", help="write a page about a recorded run", description=about)
    _add_record(report)
    report.add_argument("--out", metavar="FILE", help="the page (default: report.html in the run's folder)")


def _add_record(command: argparse.ArgumentParser) -> None:
    command.add_argument("path", metavar="RUN|BAG", help="a run's folder, a bag's folder, or a .mcap or .db3 file")
    command.add_argument("--run", type=int, metavar="N", help="which of a bag's several runs, from 1")


def _bench(commands: Any) -> None:
    add = commands.add_parser(
        "bench",
        help="time the planner against upstream PDDLStream and PyBullet",
        description="Time the planner. The parts stack, solver and examples need upstream, in PDDLSTREAM_PATH.",
        exits="0 measured, 1 failed, 2 bad input, 130 cancelled",
    ).add_argument
    add("--parts", nargs="+", metavar="PART", help="of stack, solver, examples, growth and run (default: all that can)")
    add("--problems", nargs="+", metavar="NAME", help="only these, by the names in the tables")
    add("--seeds", type=int, metavar="N", help="how many, for each problem (default 3)")
    add("--first-seed", type=int, metavar="N", help="default 1000")
    add("--max-time", type=float, metavar="SECONDS", help="of CPU, after which a problem is unsolved (default 120)")
    add("--json", action="store_true", help="print the figures and every trial, and nothing else, to standard output")


def _scene(commands: Any) -> None:
    scene = commands.add_parser(
        "scene", help="check, draw, import or export a scene", description="Work with a scene file."
    )
    actions = scene.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, summary: str, exits: str = "") -> Any:
        """The subcommand that `eafg.scene.<name>` runs."""
        own = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", exits=exits)
        own.add_argument("scene", metavar="NAME|FILE", help=OPTIONS["scene"].help)
        add_flags(own, "robot", "seed")
        own.set_defaults(robot=RunConfig.robot, seed=RunConfig.seed)
        return own.add_argument

    exits = "0 nothing is wrong, 2 something is, 130 cancelled"
    add = action("check", "find a scene's mistakes, and what the robot cannot reach or see in it", exits)
    add("--quick", action="store_true", help="check the file only: the robot tries nothing")

    add = action("show", "draw a scene, with the names of its parts")
    add("--out", metavar="FILE", help="the picture, a .png or a .jpg (default: the scene's name, as a .png here)")

    add = action("export", "write a scene as a world for Gazebo, without a robot")
    add("--out", metavar="DIR", help="a new or empty folder (default: the scene's name and -gazebo, here)")
    add("--markers", action="store_true", help="stick the ArUco markers on, for the detector markers")

    about = "Write a scene file from another simulator's kitchen layout, and say what was guessed or left out."
    exits = "0 the scene is written, 2 the layout cannot be read"
    add = actions.add_parser(
        "import", help="make a scene of a RoboCasa layout", description=about, exits=exits
    ).add_argument
    add("file", metavar="FILE", help="the layout, from your own checkout")
    add("--from", dest="format", required=True, choices=("robocasa",), help="whose layout it is")
    add("--out", metavar="SCENE", help="the scene file (default: the layout's name and -scene.yaml, here)")


def _markers(commands: Any) -> None:
    about = "Write a page with a scene's ArUco markers at true size, and with where to stick each."
    markers = commands.add_parser("markers", help="print the markers for --detector markers", description=about)
    markers.set_defaults(scene=RunConfig.scene, seed=RunConfig.seed)
    add = markers.add_argument
    add("scene", metavar="NAME|FILE", nargs="?", help=f"a bundled scene or a file (default {RunConfig.scene})")
    add("--only", metavar="NAME", nargs="+", default=[], help="fixtures, doors and objects, such as mug and mug_2")
    add_flags(markers, seed=f"fixes the layout of the scenes random and ordinary (default {RunConfig.seed})")
    add("--out", metavar="FILE", default="markers.html", help="the page (default %(default)s)")


def _schema(commands: Any) -> None:
    about = "Print the JSON Schema with which an editor completes and checks a file."
    schema = commands.add_parser("schema", help="print a file format's JSON Schema", description=about)
    schema.add_argument("format", choices=("scene", "robot", "suite", "cookbook"))


def _doctor(commands: Any) -> None:
    doctor = commands.add_parser(
        "doctor",
        help="say what is installed and what is missing",
        description="Say what is there and what is missing, with the remedy for each.",
        exits="0 nothing failed (an optional part may be missing), 1 something failed, 2 bad input",
    )
    add_flags(
        doctor,
        model="try openai:ID or gemini:ID, with four requests, one of them of full size",
        robot="check a live robot's topics, transforms and camera; nothing moves",
        scene="with --robot, check the scene's pose by a reference marker",
    )
    doctor.add_argument("--namespace", help="with --robot, the ROS namespace of its drivers")
    add_vlm_flags(doctor)
