"""The command line's grammar."""

import argparse
import json
from typing import Any, NoReturn

from eafg.bench.cli import add_bench
from eafg.doctor.cli import add_doctor
from eafg.evaluation.cli import add_eval
from eafg.markers.cli import add_markers
from eafg.report.cli import add_report
from eafg.scene.cli import add_scene
from eafg.version import version
from eafg_core.errors import InputError

MODEL_SETTINGS = (
    "timeout",
    "retries",
    "temperature",
    "reasoning_effort",
    "max_images",
    "image_size",
    "max_tokens",
    "constrain",
    "extra",
)
_EXITS = "exit status: 0 completed, 1 failed, 2 bad input, 3 halted, 4 inconclusive, 130 cancelled"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: ") and " -" not in message:
            message += "; a goal of several words goes in quotes"
        raise InputError(f"{message} (see {self.prog} --help)")


def parser() -> argparse.ArgumentParser:
    """An option that is not given is left out of the result, so that the defaults are those of `eafg.run`."""
    top = _Parser(prog="eafg", description="A robot that looks before it plans.", allow_abbrev=False)
    top.add_argument("--version", action="version", version=f"eafg {version()}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    run = commands.add_parser(
        "run",
        help="pursue a goal in a simulated scene",
        description="Look for what a goal needs, and then do it or say what is missing.",
        epilog=_EXITS,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = run.add_argument
    add("goal", metavar="GOAL", help='in quotes, such as "make chicken soup"')
    add("--scene", metavar="NAME|FILE", help="kitchen (the default), pantry, random or a scene file")
    add("--robot", metavar="NAME|FILE", help="a bundled robot (default pr2) or a robot file")
    add(
        "--model", metavar="MODEL", help="offline (the default: rules, not a VLM), openai:ID, gemini:ID or module:Class"
    )
    add("--base-url", metavar="URL", help="the model's server, such as http://localhost:8000/v1")
    add("--gate", metavar="GATE", help="audited (the default), paper, off (the paper's baseline) or module:Class")
    add("--detector", metavar="DETECTOR", help="labels (the default: the simulator's), markers, vlm or module:Class")
    add("--action", dest="actions", action="append", metavar="module:Class", help="add your own; may be given again")
    add("--cookbook", metavar="FILE", help="recipes of your own, for the offline model")
    add("--sim", choices=("pybullet", "gazebo"), help="the simulator (default pybullet)")
    add("--solver", choices=("builtin", "pddlstream"), help="ours (the default), or the one in $PDDLSTREAM_PATH")
    add("--seed", type=int, metavar="N", help="fixes the scene's layout and all sampling (default 0)")
    add("--out", metavar="DIR", help="the run's folder, new or empty (default: a new one under ./runs)")
    add("--json", action="store_true", help="print the result, and nothing else, to standard output")
    add("--gui", action="store_true", help="watch in a window")

    add = run.add_argument_group("ablations").add_argument
    add("--rounds", type=int, metavar="N", help="the model's rounds of evidence (default 5)")
    add("--no-mosaic", dest="mosaic", action="store_false", help="show the model only a round's last image")
    add("--no-findings", dest="findings", action="store_false", help="retain no findings between rounds")
    add("--no-labels", dest="labels", action="store_false", help="draw no names or boxes on the images")
    _add_model_settings(run)
    _add_model_settings(_add_replay(commands))
    _add_model_settings(add_eval(commands))
    add_report(commands)
    add_bench(commands)
    add_scene(commands)
    add_markers(commands)
    _add_schema(commands)
    _add_model_settings(add_doctor(commands))
    return top


def with_model_settings(options: dict[str, Any]) -> dict[str, Any]:
    """The options as `eafg.run` takes them, with the model's settings in one."""
    from eafg import ModelSettings

    settings = {name: value for name, value in options.items() if name in MODEL_SETTINGS}
    rest = {name: value for name, value in options.items() if name not in settings}
    return rest | {"model_settings": ModelSettings(**settings)} if settings else rest


def _add_replay(commands: Any) -> argparse.ArgumentParser:
    replay: argparse.ArgumentParser = commands.add_parser(
        "replay",
        help="judge a recorded run again",
        description="Run perception, coverage and the gate again from a bag alone, and compare the verdicts.",
        epilog="exit status: 0 the verdicts agree with the record, 1 they do not, 2 bad input, 130 cancelled",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = replay.add_argument
    add("path", metavar="RUN|BAG", help="a run's folder, a bag's folder, or a .mcap or .db3 file")
    add("--model", metavar="MODEL", help="ask this one in each round: offline, openai:ID, gemini:ID or module:Class")
    add("--base-url", metavar="URL", help="the model's server, such as http://localhost:8000/v1")
    add("--gate", metavar="GATE", help="let this one judge each recorded round: audited, paper or module:Class")
    add("--detector", metavar="DETECTOR", help="let this one read the recorded frames, in place of the run's")
    add("--cookbook", metavar="FILE", help="the run's recipes, to ask the offline model again")
    add("--run", type=int, metavar="N", help="which of a bag's several runs, from 1")
    add("--json", action="store_true", help="print the result, and nothing else, to standard output")
    return replay


def _add_schema(commands: Any) -> None:
    about = "Print the JSON Schema with which an editor completes and checks a file."
    schema = commands.add_parser("schema", help="print a file format's JSON Schema", description=about)
    schema.add_argument("format", choices=("scene", "robot", "suite", "cookbook"))


def _add_model_settings(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("for openai:ID and gemini:ID").add_argument
    add("--prompts", metavar="DIR", help="a folder of prompts to use in place of the bundled ones")
    add("--model-timeout", dest="timeout", type=float, metavar="SECONDS", help="for one request")
    add("--model-retries", dest="retries", type=int, metavar="N", help="after a passing fault")
    add("--temperature", type=float, metavar="T", help="sent only when given")
    add("--reasoning-effort", metavar="LEVEL", help="sent only when given")
    add("--max-images", type=int, metavar="N", help="in one request")
    add("--image-size", type=int, metavar="PIXELS", help="the longest edge of an image")
    add("--max-tokens", type=int, metavar="N", help="in one reply")
    add("--constrain", action="store_true", help="hold a small local model to short replies and valid literals")
    add("--model-extra", dest="extra", type=_json, metavar="JSON", help="fields merged into each request")


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        # The text itself stays out of the message, since it may hold a key.
        raise argparse.ArgumentTypeError(f"not JSON: {error}") from None
