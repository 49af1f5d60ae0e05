"""Why there was no path through free space, for the base or for the arm."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from eafg_core.causes import Cause
from eafg_core.evidence.words import listed
from eafg_core.world.transforms import Array
from eafg_tamp.diagnosis.finding import Finding
from eafg_tamp.diagnosis.survey import Survey, in_words, names_of
from eafg_tamp.geometry.hulls import Obstacles, ignoring
from eafg_tamp.geometry.kinematics import FINGERS, TORSO, Indices
from eafg_tamp.geometry.model import Margins
from eafg_tamp.manipulation.base_placement import Checker, Checkers
from eafg_tamp.manipulation.cartesian import FREE, IkPath
from eafg_tamp.manipulation.motions import base_path
from eafg_tamp.manipulation.sampling_log import Blocker, Drive
from eafg_tamp.manipulation.values import Carry, Layout, Stance
from eafg_tamp.manipulation.workspace import Workspace

_DRIVES = 3
_ELBOW_ROOM = Margins(trunk=0.6, arm=-1.0, hand=-1.0, load=-1.0, itself=False)


def why_no_way(workspace: Workspace, drives: Sequence[Drive]) -> Finding | None:
    """What walls the base in or out, going by a few of the drives that failed. None if those have a way after all."""
    survey = Survey(workspace)
    some = [drives[index] for index in sorted({*np.linspace(0, len(drives) - 1, _DRIVES).astype(int)})]
    findings = Counter(_walled(workspace, survey, drive) for drive in some)
    return findings.most_common(1)[0][0]


def why_no_arm_path(workspace: Workspace, ik: IkPath, layout: Layout) -> Finding | None:
    """What the robot meets in an action, or on the straight way between that and its carrying pose."""
    survey, primitive = Survey(workspace), ik.primitive
    checks, touched = Checkers.of(survey, primitive, layout), survey.untouched()
    checks.allow(ik, touched)
    room = ""
    if not touched.any():
        room = ", with no way round for the arm"
        for end, q in ((checks.approach, ik.approach[-1]), (checks.retreat, ik.retreat[-1])):
            folded = survey.model.near(end.carry.at(Stance(q[:4])), q)
            folded[FINGERS] = q[FINGERS]
            _note(end.outer, np.linspace(q, folded, 40), touched)
    subject = primitive.action.args[-1]
    if not (things := survey.met(touched, layout, subject)):
        return None
    doors = survey.own_doors(subject) if subject in (*survey.regions, *survey.poses, *survey.map.joints) else set()
    return Finding(Cause.BLOCKED, subject, f"is blocked by {in_words(things)}{room}", names_of(things - doors))


def why_no_folding(workspace: Workspace, carry: Carry) -> Finding:
    """What stands between the arm as it is and its carrying pose."""
    survey, model = Survey(workspace), workspace.model
    check, touched = (
        Checker(model.chain, model.body(FREE, carry.hand.load), survey.obstacles(survey.layout)),
        survey.untouched(),
    )
    _note(check, np.linspace(workspace.q, model.near(carry.at(workspace.stance), workspace.q), 40), touched)
    things = survey.met(touched, survey.layout)
    return Finding(
        Cause.BLOCKED, "the arm", f"cannot fold, being blocked by {in_words(things) if things else 'the robot itself'}"
    )


def _walled(workspace: Workspace, survey: Survey, drive: Drive) -> Finding | None:
    model, obstacles = workspace.model, survey.obstacles(drive.layout)
    start = drive.carry.at(drive.start)
    goal = model.near(drive.carry.at(drive.goal), start)
    goal[TORSO] = start[TORSO] = max(start[TORSO], goal[TORSO])
    body = model.body(FREE._replace(itself=False), drive.carry.hand.load)
    check, touched = Checker(model.chain, body, obstacles), survey.untouched()
    check.count(goal[None], touched)
    if things := survey.met(touched, drive.layout):
        return Finding(
            Cause.NO_ROOM,
            "the base",
            f"has no room to stand beside {_with_doors_open(survey, things)}",
            _fixed(survey, things),
        )

    def has_a_way(without: Obstacles) -> bool:
        return base_path(workspace, drive.carry, without, start, goal) is not None

    if has_a_way(obstacles):
        return None
    _note(check, line := np.linspace(start, goal, 60), touched)
    direct = survey.met(touched, drive.layout)
    _note(check._replace(body=model.body(_ELBOW_ROOM)), line, touched)
    numbers = np.flatnonzero(touched)
    near = {number: survey.met(np.arange(len(touched)) == number, drive.layout) for number in numbers}
    # Each of the things on either side of a gap opens it by going.
    sides = {
        thing
        for thing in frozenset().union(*near.values())
        if has_a_way(ignoring(obstacles, np.isin(obstacles.owner, [n for n in numbers if thing in near[n]])))
    }
    if not (things := frozenset(sides) or direct):
        return None
    word = "between" if len(sides) == 2 else "by"
    return Finding(
        Cause.NO_ROOM,
        "the base",
        f"has no room to pass {word} {_with_doors_open(survey, things)}",
        _fixed(survey, things),
    )


def _with_doors_open(survey: Survey, things: frozenset[Blocker]) -> str:
    return listed(f"the open {thing}" if thing.name in survey.map.joints else str(thing) for thing in sorted(things))


def _fixed(survey: Survey, things: frozenset[Blocker]) -> tuple[str, ...]:
    """All but the doors that the plan itself would have opened."""
    joints, now = survey.map.joints, survey.world.joints
    return tuple(name for name in names_of(things) if name not in joints or not joints[name].is_at_rest(now[name]))


def _note(check: Checker, rows: Array, touched: Indices) -> None:
    """Row by row, since a check stops where the robot meets itself."""
    for row in rows:
        check.count(row[None], touched)
