"""The command `eafg detect`."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from eafg.atomic_write import numbered, write_output
from eafg.detect.inputs import read_frame
from eafg.detect.objects import objects_of
from eafg.detect.picture import picture
from eafg.detect.summary import caption, document, table
from eafg.interrupts import Interrupts
from eafg.terminal import print_json, say, stdout_to_stderr
from eafg_core.errors import InputError
from eafg_core.evidence.household import is_listed
from eafg_core.perception.frame import Frame
from eafg_core.perception.segmenters.open_vocabulary import OpenSegmenter
from eafg_core.perception.segments import Prompts, Segment
from eafg_core.perception.tabletop import FARTHEST, find_tabletop
from eafg_core.randomness import keyed
from eafg_core.world.robot import load_robot
from eafg_tamp.geometry.model import RobotModel


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    out, phrases = _output(options), _phrases(options.get("find", ()))
    with stdout_to_stderr():
        frame, robot = read_frame(options, _note), load_robot(options["robot"])
        frame, segments = segments_in(frame, phrases, options.get("segmentation_model"), options.get("naming_model"))
        objects = objects_of(frame, segments, RobotModel(robot)) if segments else []
    image = picture(frame, objects, [caption(number, each, phrases) for number, each in enumerate(objects, 1)])
    encoded = cv2.imencode(out.suffix.lower(), cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1]
    written = write_output(out, encoded.tobytes())
    if not objects:
        _note("No object stands on the plane. Depth misses glass, and what is under 1 cm high or 2 cm across.")
    if options.get("json"):
        print_json(json.dumps(document(frame, objects, phrases, written)))
    else:
        for line in (*table(frame, objects, phrases), str(written)):
            say(sys.stdout, line)
    return 0


def segments_in(
    frame: Frame, phrases: Sequence[str] = (), sam: str | None = None, siglip: str | None = None
) -> tuple[Frame, tuple[Segment, ...]]:
    """The frame, posed over its supporting plane, and the named segments on that. A bare plane needs no model."""
    tabletop = find_tabletop(frame, keyed(0, "tabletop"))
    if tabletop is None:
        raise InputError(
            f"the depth shows no supporting plane within {FARTHEST:g} m: hold the camera upright, and point it down"
            " at a table or a shelf, with some of that bare"
        )
    frame = replace(frame, pose=tabletop.plane.camera_pose)
    if not tabletop.clusters:
        return frame, ()
    # All go as clumps, since SAM also mends the outlines of real depth, and one frame leaves time for that.
    prompts = Prompts(clumps=tabletop.clusters, phrases=tuple(phrases))
    return frame, OpenSegmenter(sam, siglip).segment(frame, prompts).segments


def _output(options: Mapping[str, Any]) -> Path:
    if "out" not in options:
        stems = numbered(Path(f"{Path(options['source']).resolve().stem}-detected"), "-")
        return next(path for stem in stems if not (path := Path(f"{stem}.png")).exists())
    out = Path(options["out"])
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"--out names the picture's file, which ends in .png or .jpg, and {out} does not")
    if out.resolve() in [Path(options[name]).resolve() for name in ("source", "depth") if name in options]:
        raise InputError(f"--out names the input {out}: name another file")
    if out.exists() and not options.get("force"):
        raise InputError(f"{out} exists: name another file with --out, or replace it with --force")
    return out


def _phrases(given: Sequence[str]) -> list[str]:
    phrases = list(dict.fromkeys(" ".join(each.lower().replace("_", " ").split()) for each in given))
    for phrase in phrases:
        if not any(letter.isalpha() for letter in phrase):
            raise InputError('--find takes the name of a thing, such as "soup can"')
        if not is_listed(phrase):
            _note(f"{phrase!r} is not in the list of household names. It is scored as it is spelt.")
    return phrases


def _note(line: str) -> None:
    say(sys.stderr, line)
