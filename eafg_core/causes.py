"""Typed causes. Code decides by these, and the sentence beside one is only for a person or a model."""

from enum import StrEnum


class Cause(StrEnum):
    """Why a run, a subgoal, a planning request or a motion ended as it did."""

    ACHIEVED = "achieved"

    # The gate's.
    OBJECT_ABSENT = "object_absent"
    FIXTURE_ABSENT = "fixture_absent"
    PLACE_UNSEEN = "place_unseen"
    UNSURE_MATCH = "unsure_match"
    """An object that was seen may or may not be the one that is needed."""
    GOAL_UNREACHABLE = "goal_unreachable"
    """The required literals cannot all come true with the objects that were found."""
    OUT_OF_ROUNDS = "out_of_rounds"
    GATE_VERDICT = "gate_verdict"
    """The word of a gate that names no cause: the paper's, or a user's."""

    # The planner's.
    PRECONDITION = "unmet_precondition"
    TOO_HIGH = "too_high"
    TOO_LOW = "too_low"
    TOO_DEEP = "too_deep"
    """For the arm, or for the camera, from wherever the base can stand."""
    NO_ROOM = "no_room"
    """For the base to stand, or to pass."""
    OUT_OF_REACH = "out_of_reach"
    """The arm's joints or the camera's range do not allow it, with nothing in the way."""
    BLOCKED = "blocked"
    TOO_WIDE = "too_wide"
    """For the hand."""
    TOO_FLAT = "too_flat"
    NO_GRASP = "no_grasp"
    """For another reason than an object's width or height."""
    DOES_NOT_FIT = "does_not_fit"
    """An object is too tall or too wide for its place, or a container is too full."""
    OUT_OF_BUDGET = "out_of_budget"
    NOTHING_TO_REVEAL = "nothing_to_reveal"
    """For `inspected`: no view and no move of an occluder would show more."""

    # The executor's.
    SLIPPED = "slipped"
    """The fingers closed on nothing, or lost what they held."""
    STALLED = "stalled"
    """A motion did not arrive."""
    DISPLACED = "displaced"
    """No failure: the base stands a little off, and is to be planned for from there."""

    # The executive's.
    NO_PROGRESS = "no_progress"
    """Plans ran, and the subgoal or the goal still did not hold."""
    UNEXPLAINED_DEPTH = "unexplained_depth"
    POOR_DEPTH = "poor_depth"
    INTERRUPTED = "interrupted"
    """The run ended during the subgoal, or the record ends before the run did."""

    # The model's.
    INVALID_SUBGOAL = "invalid_subgoal"
    INVALID_REQUIREMENTS = "invalid_requirements"
    MODEL_GAVE_UP = "model_gave_up"
    MODEL_FAILED = "model_failed"
    """It refused, garbled its reply, or could not take the request."""
    MODEL_UNAVAILABLE = "model_unavailable"
    """It never answered: an outage, which says nothing about the model."""

    # The system's.
    DEVICE_FAILED = "device_failed"
    NODE_FAILED = "node_failed"
    DISK_FULL = "disk_full"
    """Or it cannot be written for another reason."""
    INTERNAL_ERROR = "internal_error"
    CANCELLED = "cancelled"
    WITHHELD = "withheld"
    """A dry run, or a plan that the operator did not confirm."""
    VERDICTS_DIFFER = "verdicts_differ"
    """A replay left the record."""
