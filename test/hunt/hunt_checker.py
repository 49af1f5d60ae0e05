"""Checks a result against the true poses. It imports nothing of the product, so it shares no code with the audit."""

import re

import numpy as np


def places_of(world_map, world, name):
    """The names of all that a thing is in or on, the innermost first. None for one on the floor."""
    if world.held and world.held.name == name:
        return ["hand"]
    item = world.items[name]
    points = world_map.kinds[item.kind].vertices @ item.pose[:3, :3].T + item.pose[:3, 3]
    foot = np.array([*(points.min(axis=0) + points.max(axis=0))[:2] / 2, points[:, 2].min() + 0.005, 1.0])
    for other in world.items.values():
        if other is not item and (cavity := world_map.kinds[other.kind].cavity):
            x, y, z, _ = np.linalg.solve(other.pose, foot)
            if np.hypot(x, y) <= cavity.radius and 0 < z <= cavity.rim + 0.02:
                return [other.name, *places_of(world_map, world, other.name)]
    found = []
    for region in world_map.regions.values():
        slid = np.zeros(4)
        if region.role == "drawer":
            slid = world_map.joints[region.doors[0]].frame[:, 2] * world.joints[region.doors[0]]
        x, y, z, _ = np.linalg.solve(region.pose, foot - slid)
        if abs(x) <= region.size[0] / 2 and abs(y) <= region.size[1] / 2 and 0 <= z <= region.size[2]:
            found.append((z, [region.owner] if region.doors else [region.name, region.owner]))
    return min(found)[1] if found else []


def faults_of(episode, result, world_map, start, end, in_view):
    """A sentence for each thing that the result gets wrong or leaves unsaid. `start` and `end` are true states."""
    faults = [f"{result.truth.collisions} collisions"] if result.truth.collisions else []
    if result.cause == "internal_error":
        faults.append(f"it broke: {result.reason}")
    if result.outcome == "halted":
        findable = {name for name in start.items if name in in_view or places_of(world_map, start, name)}
        if all(len(findable.intersection(names)) >= number for number, names in episode.needs):
            faults.append(f"false halt: {[names for _, names in episode.needs]} are there")
        if not result.assumptions:
            faults.append("a halt with no assumptions")
    if result.outcome == "completed":
        faults += [f"false completion: {why}" for why in _undone(episode, result, world_map, end)]
    stated = [str(literal) for literal in result.side_effects if not str(literal).startswith("dropped")]
    faults += [f"{literal} is reported, and false" for literal in stated if literal not in result.truth.facts]
    reported = {word for literal in result.side_effects for word in re.findall(r"\w+", str(literal))}
    changes = _changes(episode, result, world_map, start, end)
    return faults + [f"unreported: {name} {how}" for name, how in changes if name not in reported]


def _undone(episode, result, world_map, end):
    for number, names, place in episode.ends:
        if sum(place in places_of(world_map, end, name) for name in names) < number:
            yield f"fewer than {number} of {names} are at {place}"
    yield from (f"{fact} is false" for fact in episode.facts if fact not in result.truth.facts)
    yield from (f"{fact} is true" for fact in episode.forbidden if fact in result.truth.facts)


def _changes(episode, result, world_map, start, end):
    """What the run changed that the goal did not ask for. A thing may move about within its store or its surface."""
    for name, joint in world_map.joints.items():
        cooks = joint.role == "knob" and "heated(pot)" in episode.facts and result.outcome == "completed"
        if end.joints[name] >= joint.travel * (0.25 if joint.role in ("knob", "faucet") else 0.05) and not cooks:
            yield name, "is open or on"
    for name in start.items:
        before, after = (places_of(world_map, world, name) for world in (start, end))
        asked = any(name in names and place in after for _, names, place in episode.ends)
        if before[:1] != after[:1] and not asked:
            yield name, f"went from {before[:1] or 'the floor'} to {after[:1] or 'the floor'}"
