"""MoveIt's planning scene, kept like the belief, and the checks and searches in it. It runs in MoveIt's process."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

from moveit.core.collision_detection import CollisionRequest, CollisionResult
from moveit.planning import PlanRequestParameters
from moveit_msgs.msg import AttachedCollisionObject, CollisionObject

from eafg_core.world.transforms import wrap
from eafg_ros.conversions.message_builder import build
from eafg_ros.moveit.failures import SUCCESS
from eafg_ros.moveit.protocol import ARM_GROUP, OURS, Check, Found, Query, Scene, Search

_OCTOMAP = "<octomap>"


class PlanningSceneMirror:
    def __init__(self, moveit: Any) -> None:
        self._moveit, self._monitor, self._shown = moveit, moveit.get_planning_scene_monitor(), Scene()
        model = moveit.get_robot_model()
        self._arm = model.get_joint_model_group(ARM_GROUP)
        joints = set(self._arm.active_joint_model_names)
        # The configuration's own group for the arm comes with its planner settings.
        named = (group.name for group in model.joint_model_groups if set(group.active_joint_model_names) == joints)
        self._group = min(named, key=lambda name: name == ARM_GROUP)

    def check(self, check: Check) -> bool:
        query = check.query
        scene = self._scene(query)
        state, request = copy.copy(scene.current_state), CollisionRequest()
        if set(query.joints) <= set(self._arm.active_joint_model_names):
            request.joint_model_group_name = self._group

        def collides(row: Sequence[float]) -> bool:
            result = CollisionResult()
            _put(state, query.joints, row)
            # Our paths have margins of their own, and an approach comes nearer than any padding.
            scene.check_collision_unpadded(request, result, state)
            return bool(result.collision)

        rows = query.rows.tolist()
        if check.parting is not None and collides(rows[0]):
            excuses = list(_excuses(scene, query, check.parting))
            _allow(scene, (pair for pairs in excuses for pair in pairs), True)
            for pairs in excuses:
                _allow(scene, pairs, False)
                _allow(scene, pairs, collides(rows[0]))
        hit = next(filter(collides, rows), None)
        # Only the log can say what collides.
        request.verbose = True
        return hit is None or not collides(hit)

    def search(self, search: Search) -> Found:
        query = search.query
        scene = self._scene(query)
        for each in search.unseen:
            scene.apply_collision_object(build(CollisionObject, each))
        bounds = zip(self._arm.active_joint_model_names, self._arm.active_joint_model_bounds, strict=True)
        endless = {name for name, (own,) in bounds if not own.position_bounded}
        start, goal = copy.copy(scene.current_state), copy.copy(scene.current_state)
        for state, row in ((start, query.rows[0]), (goal, query.rows[-1])):
            _put(state, query.joints, [wrap(q) if j in endless else q for j, q in zip(query.joints, row, strict=True)])
        planner = self._moveit.get_planning_component(self._group)
        planner.set_start_state(robot_state=start)
        planner.set_goal_state(robot_state=goal)
        response = planner.plan(single_plan_parameters=PlanRequestParameters(self._moveit, ""), planning_scene=scene)
        if response.error_code.val != SUCCESS:
            return Found(response.error_code.val, [], [])
        path = response.trajectory.get_robot_trajectory_msg().joint_trajectory
        columns = [path.joint_names.index(name) for name in query.joints]
        return Found(
            SUCCESS,
            [[point.positions[column] for column in columns] for point in path.points],
            [point.time_from_start.sec + point.time_from_start.nanosec * 1e-9 for point in path.points],
        )

    def _scene(self, query: Query) -> Any:
        """A copy of the monitor's scene for one query, with its contacts and what a move_group knows."""
        with self._monitor.read_write() as scene:
            _put(scene.current_state, list(query.positions), list(query.positions.values()))
        self._show(query.scene)
        with self._monitor.read_only() as scene:
            own = copy.deepcopy(scene)
        if foreign := query.foreign:
            _accepted(own.process_planning_scene_world(foreign.world), "move_group's obstacles")
            for each in foreign.attached:
                _accepted(own.process_attached_collision_object(each), each.object.id)
            _allow(own, foreign.contacts, True)
        _allow(own, query.scene.contacts, True)
        return own

    def _show(self, scene: Scene) -> None:
        """Tell the monitor what has changed."""
        old, monitor = self._shown, self._monitor
        detached = [name for name, each in old.attached.items() if scene.attached.get(name) != each]
        for name in detached:
            monitor.process_attached_collision_object(AttachedCollisionObject(object=_removal(name)))
        # What is detached falls into the world.
        for name in (*detached, *(old.objects.keys() - scene.objects.keys())):
            monitor.process_collision_object(_removal(name))
        for name, each in scene.objects.items():
            if old.objects.get(name) != each:
                _accepted(monitor.process_collision_object(build(CollisionObject, each)), name)
        for name, each in scene.attached.items():
            if old.attached.get(name) != each:
                _accepted(monitor.process_attached_collision_object(build(AttachedCollisionObject, each)), name)
        self._shown = scene


def _excuses(scene: Any, query: Query, hand: Sequence[str]) -> Iterable[list[tuple[str, str]]]:
    """A load may rest on anything. The hand may have been left against an object of the belief, but no other."""
    intended = {frozenset(pair) for pair in (*query.scene.contacts, *(query.foreign.contacts if query.foreign else ()))}
    for name in (*(each.id for each in scene.planning_scene_message.world.collision_objects), _OCTOMAP):
        for parts in (query.scene.attached, hand if name.startswith(OURS) else ()):
            if pairs := [(part, name) for part in parts if frozenset((part, name)) not in intended]:
                yield pairs


def _put(state: Any, joints: Sequence[str], row: Sequence[float]) -> None:
    state.joint_positions = dict(zip(joints, row, strict=True))
    state.update()


def _allow(scene: Any, pairs: Iterable[tuple[str, str]], allowed: bool) -> None:
    matrix = scene.allowed_collision_matrix
    for first, second in pairs:
        matrix.set_entry(first, second, allowed)


def _removal(name: str) -> Any:
    return CollisionObject(id=name, operation=CollisionObject.REMOVE)


def _accepted(answer: bool, what: str) -> None:
    if not answer:
        raise ValueError(f"the planning scene did not take {what}")
