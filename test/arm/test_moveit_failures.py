"""MoveIt's statuses, codes and log lines, as our failures. The lines are in the words of MoveIt 2.12."""

import pytest

from eafg_core.errors import DeviceError
from eafg_core.ports import Execution
from eafg_core.world.literals import literal
from eafg_core.world.plans import Setback
from eafg_core.world.state import RobotState
from eafg_ros.conversions.requests import Code, encode_execution_result
from eafg_ros.moveit.failures import collision_in, complaint, refusal_of, result_of


@pytest.mark.parametrize(
    ("code", "ours"),
    [(-1, Code.BLOCKED), (-6, Code.BLOCKED), (-10, Code.BLOCKED), (99999, Code.BLOCKED), (-26, Code.OUT_OF_REACH)],
)
def test_a_search_that_fails_is_a_setback_with_a_code_of_its_own(code, ours):
    setback = Setback(literal("pick", "mug"), refusal_of(code, []).reason)
    assert encode_execution_result(Execution(0, RobotState((0, 0, 0), {}, 0.0), setback))["error_code"] == ours


def test_a_fault_of_the_configuration_is_no_setback():
    with pytest.raises(DeviceError, match=r"-15.*No such group"):
        refusal_of(-15, ["[INFO] Planning", "[WARN] Slow", "[ERROR] No such group"])


@pytest.mark.parametrize(
    ("status", "line", "code"),
    [
        ("SUCCEEDED", "[INFO] Completed trajectory execution", 0),
        ("ABORTED", "[WARN] Controller 'arm' failed with error PATH_TOLERANCE_VIOLATED: late", -4),
        ("ABORTED", "[WARN] Controller 'arm' failed with error INVALID_JOINTS: no such joint", -2),
        ("ABORTED", "[ERROR] Goal was rejected by server", -1),
        ("ABORTED", "[ERROR] Action client not connected to action server: arm/follow_joint_trajectory", -1),
        ("ABORTED", "[ERROR] Unable to identify any set of controllers that can actuate the specified joints", -1),
        *((status, "", -5) for status in ("ABORTED", "PREEMPTED", "TIMED_OUT", "FAILED", "UNKNOWN", "RUNNING")),
    ],
)
def test_an_execution_ends_as_a_controllers_goal_would(status, line, code):
    result = result_of(status, [line])
    assert result.error_code == code and (not code or line.partition("] ")[2] in result.error_string)


def test_a_collision_is_named_as_the_belief_names_it():
    line = (
        "[INFO] Found a contact between 'eafg/cook's mug' (type 'Object') and 'l_forearm_link' (type 'Robot link'), "
        "which constitutes a collision. Contact information is not stored."
    )
    assert (
        collision_in([line, "[INFO] Collision checking is complete"]) == "cook's mug would collide with l_forearm_link"
    )
    assert collision_in([]) == "the path would collide"


def test_a_crash_is_explained_by_its_last_words():
    assert complaint(["[INFO] Loading", "", "ImportError: libmoveit.so"]) == "ImportError: libmoveit.so"
