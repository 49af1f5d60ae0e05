"""The place skill: streams for stable placements, and for the base placement and IK of a release."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Region
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.resting import Rest
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform, apply, invert, shift, upright
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.model import rigid
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.cartesian import IkPath, Primitive, upwards
from eafg_tamp.manipulation.extraction import drives_for, loaded_path, loaded_start, open_path, open_start
from eafg_tamp.manipulation.fit import EDGE, is_poised, misfit
from eafg_tamp.manipulation.grasp_choice import best_opening, hand_fits
from eafg_tamp.manipulation.reorientation import OFF_THE_EDGE, under_the_floor, ways_to_rest
from eafg_tamp.manipulation.tight_places import Option, tight_iks
from eafg_tamp.manipulation.values import Grasp, Pose, RawStep, Stance
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

GAP = 0.003
"""An object is let go this far above where it will rest."""
_DRAWS = 60
_PLACEMENTS, _DEEP_PLACEMENTS = 12, 4
_SECOND_ROW = 0.09, 0.13
"""Metres behind a shelf's front row."""
_RETURNS = 3


def placing(
    workspace: Workspace, action: Literal, name: str, pose: Pose, grasp: Grasp, drive: float = 0.0
) -> Primitive | None:
    kind, empty = workspace.load(name), empty_handed(workspace.model)
    carry, tool = carrying(workspace.model, kind, grasp), shift(z=GAP) @ pose.matrix @ invert(grasp.matrix)
    if carry is None:
        return None
    retreat = open_path(workspace, name, pose, tool, grasp, drive)
    return Primitive(
        action,
        tool,
        carry,
        empty,
        loaded_path(workspace, name, pose, tool, carry, drive, lifts_off=False),
        retreat,
        first=(RawStep(Grip(retreat.hand.width), Effect(puts=Item(name, kind.name, pose.matrix))),),
        # It has shifted in the hand by as much as its shape was wrong.
        revisited=pose.matrix[:3, 3] + upwards(kind.size[2] / 2) if kind.is_measured else None,
    )


def streams(workspace: Workspace) -> Streams:
    def placements(name: str, place: str, grasp: Grasp) -> Iterator[tuple[Pose]]:
        region, rng = workspace.regions[place], workspace.rng("placement")
        rests = [rest for rest in ways_to_rest(workspace, name, grasp) if not misfit(workspace, name, region, rest)]
        tally = workspace.ledger.tally("reach", literal("place", name, place))
        obstacles = workspace.obstacles(workspace.staying, {name: None}, (region.owner, *region.doors))
        others = sum(pose.region == place for other, pose in workspace.poses.items() if other != name)
        # A shelf that is in use is filled from the back, or its front row would soon shut all else out.
        deep = _DEEP_PLACEMENTS * (region.role == "shelf" and others > 0 and not workspace.kind(name).cavity)
        for number, rest in enumerate(islice(cycle(rests), _PLACEMENTS + deep)):
            kind, hold = rest.kind, replace(grasp, matrix=rest.footing(grasp.matrix))
            under = apply(rest.offset, under_the_floor(workspace.model, rest, grasp))
            for draw in range(_DRAWS):
                # Room for a hand around the object is wanted, and given up only when there is none.
                room = 0.012 + 0.06 * (1 - draw / _DRAWS)
                spot, touched = _draw(kind, region, hold, rng, draw), workspace.untouched()
                if number < deep and draw < _DRAWS * 0.8:
                    spot = shift(*region.pose[:3, 1] * rng.uniform(*_SECOND_ROW)) @ _draw(kind, region, hold, rng, 0)
                spot = _over_the_edge(region, spot, under)
                pose, body = Pose(spot @ rest.offset, place), rigid(hulls_of(kind), room, load=True)
                stays = _stays(kind, region, spot) if len(under) else _within(kind, region, spot)
                # None is wanted underneath, where a worktop or a basin has other furniture close by.
                if not stays or not free_poses(body, obstacles, (shift(z=room) @ spot)[None], touched):
                    continue
                if hand_fits(workspace, name, pose, grasp, touched):
                    if not touched.any():
                        break
                    tally.note(workspace.blockers(touched))
            else:
                tally.draws.append(partial(_placing_anywhere, workspace, name, region, rest, grasp))
                return
            yield (pose,)

    def places(name: str, pose: Pose, grasp: Grasp) -> Iterator[tuple[Stance, IkPath] | None]:
        # A spot of its own choosing the robot would rather give up than drive into a shelf for.
        drives = drives_for(workspace, name, pose) if pose is workspace.poses.get(name) else [0.0]
        action = literal("place", name, pose.region)
        ways = cycle([placing(workspace, action, name, pose, grasp, drive) for drive in drives])
        for ik in sample_ik(workspace, lambda _: next(ways), stances=400, patience=len(drives)):
            yield (ik.start, ik) if ik else None
        if (
            pose is workspace.poses.get(name)
            and pose.region
            and (back := placing(workspace, action, name, pose, grasp))
        ):
            yield from ((ik.start, ik) for ik in _tight_returns(workspace, name, pose, grasp, back))

    return {"sample-placement": from_gen_fn(placements), "solve-place": from_gen_fn(places)}


def _tight_returns(workspace: Workspace, name: str, pose: Pose, grasp: Grasp, back: Primitive) -> Iterator[IkPath]:
    """What only the whole-body search could take out, only that can put back."""

    opening, touched = best_opening(workspace, name, pose, grasp) or (back.retreat.hand.width, workspace.untouched())

    def begun(rng: np.random.Generator) -> Primitive:
        approach = loaded_start(workspace, name, pose, back.anchor, back.before, lifts_off=False)
        release = replace(back.first[0], command=Grip(opening))
        return replace(
            back, approach=approach, first=(release,), retreat=open_start(name, pose, back.anchor, opening, rng)
        )

    options, tally = [Option(back.anchor, touched, begun)], workspace.ledger.tally("reach", back.action)
    return (ik for _, ik in islice(tight_iks(workspace, name, pose, options, tally), _RETURNS))


def _placing_anywhere(
    workspace: Workspace, name: str, region: Region, rest: Rest, grasp: Grasp, rng: np.random.Generator
) -> Primitive | None:
    """At a spot that is drawn with no heed to what is there."""
    hold = replace(grasp, matrix=rest.footing(grasp.matrix))
    spot = _draw(rest.kind, region, hold, rng, int(rng.integers(_DRAWS)))
    pose, action = Pose(spot @ rest.offset, region.name), literal("place", name, region.name)
    return placing(workspace, action, name, pose, grasp) if _within(rest.kind, region, spot) else None


def _draw(kind: Kind, region: Region, grasp: Grasp, rng: np.random.Generator, draw: int) -> Transform:
    """A container goes on the flame or under the tap, and all else near the front, with the hand toward the robot."""
    (width, depth, _), tool = region.size, invert(grasp.matrix)
    if kind.cavity and region.control:
        x, y = region.spot + rng.uniform(-0.02, 0.02, 2)
    else:
        strip = depth if draw > _DRAWS / 2 else 0.07 if region.role == "shelf" else 0.16
        x, y = rng.uniform(-width / 2, width / 2), kind.radius + 0.03 + rng.uniform(0.0, strip) - depth / 2
    # The side that the hand is on: behind the fingers when level, else where they sit on the object.
    side = tool[:2, 3] - 0.15 * tool[:2, 0]
    spread = 0.45 if region.role == "shelf" else 1.0 if np.linalg.norm(side) > 0.05 else math.pi
    yaw = -math.pi / 2 - math.atan2(side[1], side[0]) + rng.uniform(-spread, spread)
    return region.pose @ upright(x, y, 0.0, yaw)


def _over_the_edge(region: Region, spot: Transform, under: Array) -> Transform:
    """The spot, moved so that the corners of the hand that are `under` the object are just off the front edge."""
    if not len(under):
        return spot
    behind = apply(invert(region.pose) @ spot, under)[:, 1].max() + region.size[1] / 2
    return shift(*-(behind + OFF_THE_EDGE + 0.002) * region.pose[:3, 1]) @ spot


def _stays(kind: Kind, region: Region, pose: Transform) -> bool:
    """Whether an object may jut out over a region's front edge: it does not tip, and no door would hit it."""
    corners = apply(invert(region.pose) @ pose, kind.vertices)
    inside = max(np.abs(corners[:, 0]).max() - region.size[0] / 2, corners[:, 1].max() - region.size[1] / 2) <= -EDGE
    return bool(inside) and region.role in ("surface", "shelf") and not region.doors and is_poised(kind, region, pose)


def _within(kind: Kind, region: Region, pose: Transform) -> bool:
    """Whether the object stands whole in the region. A burner is only a mark on a larger top."""
    extent = np.abs(apply(invert(region.pose) @ pose, kind.vertices)[:, :2]).max(axis=0)
    return bool((extent <= np.array(region.size[:2]) / 2 + (0.03 if region.role == "burner" else -EDGE)).all())
