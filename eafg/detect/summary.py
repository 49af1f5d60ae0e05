"""What `eafg detect` says of its objects: captions, a table and JSON. Places are in the optical frame, in metres."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eafg.detect.objects import Found
from eafg_core.evidence.recognition import best_names, recognised
from eafg_core.perception.frame import Frame
from eafg_core.world.transforms import Array, apply, invert

_GRASPS_LISTED = 5
_LIKELY = 0.5
"""A name that is less probable is shown with a question mark."""


def caption(number: int, found: Found, phrases: Sequence[str]) -> str:
    best = best_names([found.view])[0]
    asked = [phrase for phrase in phrases if _match(found, phrase) == "yes"]
    if asked and best.name not in asked:
        return f"{number} {asked[0]} ({best.name})"
    return f"{number} {best.name}{'?' * (best.probability < _LIKELY)} {best.probability:.2f}"


def table(frame: Frame, objects: Sequence[Found], phrases: Sequence[str]) -> Iterator[str]:
    rows = [("#", "name", "or", "size (cm)", "x y z (m)", "grasps")]
    for number, found in enumerate(objects, 1):
        names = [f"{score.name} {score.probability:.2f}" for score in best_names([found.view])]
        size = " x ".join(f"{100 * side:.0f}" for side in found.shape.size)
        place = " ".join(f"{value:5.2f}" for value in apply(invert(frame.pose), found.centre))
        grasps = str(len(found.grasps) or ("none: blocked" if found.blocked else "none: too wide or flat"))
        rows.append((str(number), names[0], "".join(names[1:2]), size, place, grasps))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows if objects else ():
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    for phrase in phrases:
        matches = [_match(found, phrase) for found in objects]
        yes, unsure = (
            ", ".join(str(number) for number, match in enumerate(matches, 1) if match == wanted)
            for wanted in ("yes", "unsure")
        )
        yield f"{phrase}: {yes or 'not recognised'}" + (f"; unsure of {unsure}" if unsure else "")


def document(frame: Frame, objects: Sequence[Found], phrases: Sequence[str], picture: Path) -> dict[str, Any]:
    inward = invert(frame.pose)

    def described(number: int, found: Found) -> dict[str, Any]:
        box, names = found.segment.box, best_names([found.view])
        return {
            "number": number,
            "name": names[0].name,
            "names": {score.name: round(score.probability, 4) for score in names},
            "matches": {phrase: _match(found, phrase) for phrase in phrases},
            "box": [box.left, box.top, box.right, box.bottom],
            "mask": _run_lengths(found.segment.whole(frame.depth.shape)),
            "centre": _rounded(apply(inward, found.centre)),
            "size": _rounded(found.shape.size),
            "pose": _rounded(inward @ found.pose),
            "grasps": [
                {"pose": _rounded(inward @ grasp.pose), "width": round(float(grasp.width), 4)}
                for grasp in found.grasps[:_GRASPS_LISTED]
            ],
        }

    return {
        "picture": str(picture),
        "intrinsics": asdict(frame.intrinsics),
        "plane": _rounded(frame.pose[2]),
        "objects": [described(number, found) for number, found in enumerate(objects, 1)],
    }


def _match(found: Found, phrase: str) -> str:
    return recognised([found.view], [phrase]).name.lower()


def _rounded(values: Array) -> Any:
    return np.round(values, 4).tolist()


def _run_lengths(mask: NDArray[np.bool_]) -> dict[str, list[int]]:
    """COCO's uncompressed form: down the columns, beginning with a run of zeros."""
    changes = np.flatnonzero(np.diff(mask.ravel(order="F"), prepend=False))
    return {"size": list(mask.shape), "counts": np.diff([0, *changes, mask.size]).tolist()}
