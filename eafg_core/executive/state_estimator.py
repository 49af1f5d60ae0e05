"""The robot's belief and coverage, kept up to date from what it sees and does."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import RunError, Withheld
from eafg_core.execution.switches import Switches
from eafg_core.executive.changes import Changes
from eafg_core.executive.keyframes import Keyframes
from eafg_core.executive.port_calls import PortCalls
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.floor_coverage import after_drive, after_frame, unseen_floor
from eafg_core.perception.frame import Frame
from eafg_core.perception.fusion import perceive
from eafg_core.perception.instances.tracker import Instances
from eafg_core.perception.known_objects import found_again
from eafg_core.perception.raycast import carved, with_surfaces_seen
from eafg_core.perception.segments import Prompts, Segmentation
from eafg_core.perception.temporal_filter import FRAMES, averaged, sharpened, with_mean_colour
from eafg_core.ports import Execution, Known
from eafg_core.world.belief import Belief
from eafg_core.world.facts import facts
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.plans import Drive, Plan, Setback, Step
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import WorldState, with_joint
from eafg_core.world.transforms import Transform

_IN_HAND = 0.04
"""The farthest that a handle can be from a hand that holds it."""


class StateEstimator:
    def __init__(self, world_map: Map, robot: RobotDescription, calls: PortCalls, keyframes: Keyframes) -> None:
        self._map, self._robot, self._calls, self._keyframes = world_map, robot, calls, keyframes
        self._frames = 0
        self._facts: tuple[WorldState, frozenset[Literal]] | None = None
        # The first frame brings the robot's real state, before anything reads it.
        self.belief = Belief(WorldState.closed(world_map), robot.at_rest((0.0, 0.0, 0.0)))
        self.coverage = Coverage.empty(world_map)
        self.seen_floor = unseen_floor(world_map)
        self.frame: Frame | None = None
        """The last one."""
        self.noisy = False
        """Whether the last frame's depth was."""
        self.phrases: tuple[str, ...] = ()
        """The names that each instance is scored for."""
        self.thin = False
        """Whether something is sought that is no kind of the map, and is too thin for depth."""
        self._instances = Instances()
        self.switches, self.changes = Switches(world_map), Changes(world_map)

    @property
    def world(self) -> WorldState:
        return self.belief.world

    def facts(self) -> frozenset[Literal]:
        if self._facts is None or self._facts[0] is not self.world:
            self._facts = self.world, facts(self._map, self.world)
        return self._facts[1]

    def crops(self, name: str) -> tuple[NDArray[np.uint8], ...]:
        """An instance's best crops, as RGB images in the order of its views."""
        return self._instances.crops(name)

    def look(self, *, closely: bool = False) -> None:
        """Take a frame, and learn from it. To look `closely` through a noisy camera, it averages several for colour."""
        earlier = self._more_frames(FRAMES - 1) if closely and self.noisy else []
        index, known, before, instances = self._frames, self.world.items, self.coverage, self._instances
        frame, detections = self._calls.look(index)
        start, waited = time.perf_counter(), [0.0]
        frame = sharpened(with_mean_colour(frame, earlier)) if earlier else frame
        detections = detections or found_again(self._map, frame, self.world)
        self._frames += 1
        self.frame, self.noisy, instances.phrases = frame, frame.steady.doubt > 0, self.phrases

        def segment(prompts: Prompts) -> Segmentation:
            asked = time.perf_counter()
            answer = self._calls.segment(index, frame, prompts)
            waited.append(time.perf_counter() - asked)
            return answer

        segmenter = segment if self._calls.ports.segmenter else None
        self.belief, self.coverage = perceive(
            self._map, self._robot, self.belief, before, frame, detections, index, instances, segmenter
        )
        if self.thin:
            self.coverage = with_surfaces_seen(self._map, self.world, self.coverage, frame)
        self.seen_floor = after_frame(self._map, self.seen_floor, frame)
        new = tuple(sorted(self.world.items.keys() - known.keys()))
        gain = sum(self.coverage.share_seen(name) - before.share_seen(name) for name in self.coverage.grids)
        self._keyframes.offer(frame, instances.boxes, self.world.joints, news=bool(new), gain=gain)
        shown = (item for item in self.world.items.values() if item.shape)
        viewed = tuple(item for item in shown if item.name in new or any(v.frame_index == index for v in item.views))
        self._calls.emit(
            events.Perceived(time.perf_counter() - start - sum(waited), index, new, instances.boxes, viewed)
        )

    def dwell(self, count: int) -> None:
        """Take frames from where the last was taken, so many in all, for the free space that their mean shows."""
        frames = [self.frame] if self.frame else []
        frames += self._more_frames(count - len(frames))
        start = time.perf_counter()
        self.coverage = carved(self._map, self._robot, self.world, self.coverage, averaged(frames))
        self._calls.emit(events.Perceived(time.perf_counter() - start, self._frames - 1, ()))

    def _more_frames(self, count: int) -> list[Frame]:
        first, self._frames = self._frames, self._frames + count
        return [self._calls.look(index, again=True)[0] for index in range(first, self._frames)]

    def act(self, steps: Sequence[Step]) -> Setback | None:
        """Run steps, none of them a capture, and believe the effects of those that succeed."""
        if not steps:
            return None
        self._calls.check_cancel()
        self.switches.begin(steps)
        self.changes.begin(self.world, steps)
        try:
            execution = self._calls.execute(Plan(tuple(steps)), Known(self._map, self.belief, self.coverage))
        except Withheld:
            self.switches.end((), 0)
            raise
        except BaseException as error:
            self._cut_short(steps, error.steps_done if isinstance(error, RunError) else None)
            raise
        self.switches.end(steps, execution.done)
        self.belief = believed_after(self._map, self._robot, self.belief, steps, execution)
        self._calls.check_cancel()
        for command in (step.command for step in steps[: execution.done]):
            if isinstance(command, Drive):
                self.seen_floor = after_drive(self._map, self.seen_floor, command.path)
        if execution.setback is None and execution.done < len(steps):
            return Setback(steps[execution.done].action, Cause.STALLED)
        return execution.setback

    def _cut_short(self, steps: Sequence[Step], done: int | None) -> None:
        """Believe the steps that are known to have succeeded, and doubt the one under way, or else all."""
        if done is not None:
            self.switches.end(steps, done)
            for step in steps[:done]:
                self.belief = self.belief.after(self._map, step.effect)
        self.changes.cut_short(self.belief, steps if done is None else steps[done : done + 1])


def believed_after(
    world_map: Map, robot: RobotDescription, belief: Belief, steps: Sequence[Step], execution: Execution
) -> Belief:
    done = list(steps[: execution.done])
    taken = done[-1].effect.takes if done and execution.setback and execution.setback.reason == Cause.SLIPPED else None
    if taken and belief.world.items[taken.name].shape:
        # Lost in the first motion, it has hardly left its place, and an instance is known again by its place.
        done.pop()
    for step in done:
        belief = belief.after(world_map, step.effect)
    belief = belief.measured(world_map, execution.state, robot.tool_pose(execution.state))
    if execution.setback and execution.setback.reason == Cause.SLIPPED:
        # What has dropped out of the hand is believed where it was lost, until a frame shows better.
        return replace(belief, world=replace(belief.world, held=None))
    if execution.setback and execution.setback.reason == Cause.STALLED and execution.done < len(steps):
        turn, tool = steps[execution.done].effect.joint, robot.tool_pose(execution.state)
        if turn and not world_map.joints[turn[0]].is_switch:
            return _part_way(world_map, belief, turn[0], tool)
    return belief


def _part_way(world_map: Map, belief: Belief, name: str, tool: Transform) -> Belief:
    """A door or a drawer that stalled on its way stands where the hand holds it."""
    joint, believed = world_map.joints[name], belief.world.joints[name]

    def gap(position: float) -> float:
        return math.dist((joint.pose(position) @ joint.handle.pose)[:2, 3], tool[:2, 3])

    position = float(min(np.linspace(0.0, joint.travel, 200), key=gap))
    if gap(position) < _IN_HAND < gap(believed):
        return replace(belief, world=with_joint(world_map, belief.world, name, position))
    return belief
