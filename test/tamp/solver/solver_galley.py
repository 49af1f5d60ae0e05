"""A one-dimensional kitchen with the streams of a mobile manipulator: grasps, placements, stances and fluent paths."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from eafg_tamp.solver import PDDLProblem, from_fn, from_gen_fn

DOMAIN = """
(define (domain galley)
  (:action move
    :parameters (?q1 ?q2 ?t)
    :precondition (and (CanMove) (AtStance ?q1) (Drive ?q2 ?t) (not (= ?q1 ?q2)))
    :effect (and (AtStance ?q2) (not (AtStance ?q1)) (not (CanMove)) (increase (total-cost) 1)))
  (:action pick
    :parameters (?o ?p ?r ?g ?q ?k ?t)
    :precondition (and (Pick ?o ?p ?g ?q ?k) (Supported ?o ?p ?r) (Arm ?k ?t) (AtStance ?q) (AtPose ?o ?p) (HandEmpty)
                       (not (Shut ?r)))
    :effect (and (AtGrasp ?o ?g) (CanMove) (not (AtPose ?o ?p)) (not (HandEmpty)) (increase (total-cost) 1)))
  (:action place
    :parameters (?o ?p ?r ?g ?q ?k ?t)
    :precondition (and (Place ?o ?p ?g ?q ?k) (Supported ?o ?p ?r) (Arm ?k ?t) (AtStance ?q) (AtGrasp ?o ?g)
                       (forall (?j) (imply (Door ?j ?r) (Opened ?j))))
    :effect (and (AtPose ?o ?p) (HandEmpty) (CanMove) (not (AtGrasp ?o ?g))
                 (when (Basin ?r) (Wet ?o)) (increase (total-cost) (Distance ?o ?r))))
  (:action pull
    :parameters (?j ?a1 ?a2 ?q1 ?q2 ?k ?t)
    :precondition (and (Pull ?j ?a1 ?a2 ?q1 ?q2 ?k) (Arm ?k ?t) (AtStance ?q1) (AtPosition ?j ?a1) (HandEmpty))
    :effect (and (AtPosition ?j ?a2) (AtStance ?q2) (CanMove) (not (AtPosition ?j ?a1)) (not (AtStance ?q1))
                 (increase (total-cost) 1)))
  (:action sprinkle
    :parameters (?o ?g ?c ?p ?q ?k ?t)
    :precondition (and (Sprinkle ?o ?g ?c ?p ?q ?k) (Arm ?k ?t) (AtStance ?q) (AtGrasp ?o ?g) (AtPose ?c ?p))
    :effect (and (Sprinkled ?o ?c) (CanMove) (increase (total-cost) 1)))
  (:derived (Opened ?j) (exists (?a) (and (Wide ?j ?a) (AtPosition ?j ?a))))
  (:derived (Shut ?r) (exists (?j ?a) (and (Door ?j ?r) (AtPosition ?j ?a) (not (Wide ?j ?a)))))
  (:derived (Holding ?o) (exists (?g) (AtGrasp ?o ?g)))
  (:derived (On ?o ?r) (exists (?p) (and (Supported ?o ?p ?r) (AtPose ?o ?p)))))
"""

STREAMS = """
(define (stream galley)
  (:function (Distance ?o ?r) (Fits ?o ?r))
  (:stream sample-grasp :inputs (?o) :domain (Movable ?o) :outputs (?g) :certified (Grasp ?o ?g))
  (:stream sample-placement :inputs (?o ?r ?g) :domain (and (Fits ?o ?r) (Grasp ?o ?g))
    :outputs (?p) :certified (and (Pose ?o ?p) (Supported ?o ?p ?r) (Placement ?o ?p ?g)))
  (:stream solve-pick :inputs (?o ?p ?g) :domain (and (Pose ?o ?p) (Grasp ?o ?g))
    :outputs (?q ?k) :certified (and (Pick ?o ?p ?g ?q ?k) (Stance ?q) (Reach ?k)))
  (:stream solve-place :inputs (?o ?p ?g) :domain (Placement ?o ?p ?g)
    :outputs (?q ?k) :certified (and (Place ?o ?p ?g ?q ?k) (Stance ?q) (Reach ?k)))
  (:stream solve-pull :inputs (?j ?a1 ?a2) :domain (Swing ?j ?a1 ?a2)
    :outputs (?q1 ?q2 ?k) :certified (and (Pull ?j ?a1 ?a2 ?q1 ?q2 ?k) (Stance ?q1) (Reach ?k)))
  (:stream solve-sprinkle :inputs (?o ?g ?c ?p) :domain (and (Shaker ?o) (Grasp ?o ?g) (Container ?c) (Pose ?c ?p))
    :outputs (?q ?k) :certified (and (Sprinkle ?o ?g ?c ?p ?q ?k) (Stance ?q) (Reach ?k)))
  (:stream plan-arm :inputs (?k) :domain (Reach ?k) :fluents (AtPose AtPosition AtGrasp)
    :outputs (?t) :certified (Arm ?k ?t))
  (:stream plan-drive :inputs (?q) :domain (Stance ?q) :fluents (AtStance AtPose AtPosition AtGrasp)
    :outputs (?t) :certified (Drive ?q ?t)))
"""

REGIONS = {"fridge": 0.0, "counter": 10.0, "sink": 20.0, "cabinet": 30.0}
"""Where each region starts."""
WIDTH = 4.0
DOORS = {"fridge door": "fridge", "left door": "cabinet", "right door": "cabinet", "knob": None}
CLEARANCE = 0.5
HOME = 15.0


@dataclass(frozen=True)
class Reach:
    """The arm goes for `subject` at `target`."""

    subject: str
    target: float
    stance: float


@dataclass(frozen=True)
class Path:
    """A motion, with the state for which it was planned."""

    end: Any
    state: frozenset[tuple[Any, ...]]


@dataclass
class Galley:
    """Each sampler fails with chance `flakiness`; an arm path also fails if another object is just left of its end."""

    seed: int = 0
    flakiness: float = 0.3
    poses: dict[str, float] = field(default_factory=lambda: {"chicken": 1.0, "salt": 31.0, "pepper": 33.0, "pot": 12.0})
    log: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._random = random.Random(self.seed)

    def _attempts(self, name: str) -> Iterator[bool]:
        while True:
            self.log.append(name)
            yield self._random.random() >= self.flakiness

    def _grasps(self, _: str) -> Iterator[tuple[float] | None]:
        return ((self._random.random(),) if lucky else None for lucky in self._attempts("sample-grasp"))

    def _placements(self, _: str, region: str, grasp: float) -> Iterator[tuple[float] | None]:
        for lucky in self._attempts("sample-placement"):
            yield (REGIONS[region] + WIDTH * self._random.random(),) if lucky and grasp >= self.flakiness else None

    def _stances(self, name: str, subject: str, target: float) -> Iterator[tuple[float, Reach] | None]:
        for lucky in self._attempts(name):
            stance = target + self._random.uniform(-1, 1)
            yield (stance, Reach(subject, target, stance)) if lucky else None

    def _pulls(self, joint: str, *_: float) -> Iterator[tuple[float, float, Reach] | None]:
        return (found and (found[0], found[0] - 1, found[1]) for found in self._stances("solve-pull", joint, -5.0))

    def _arm(self, reach: Reach, fluents: Sequence[tuple[Any, ...]]) -> tuple[Path] | None:
        others = [fact[2] for fact in fluents if fact[0] == "atpose" and fact[1] != reach.subject]
        if next(self._attempts("plan-arm")) and not any(0 < reach.target - pose < CLEARANCE for pose in others):
            return (Path(reach, frozenset(fluents)),)
        return None

    def _drives(self, stance: float, fluents: Sequence[tuple[Any, ...]]) -> Iterator[tuple[Path] | None]:
        return ((Path(stance, frozenset(fluents)),) if lucky else None for lucky in self._attempts("plan-drive"))

    def problem(self, goal: tuple[Any, ...]) -> PDDLProblem:
        """All doors shut, the hand empty."""
        init: list[tuple[Any, ...]] = [("CanMove",), ("HandEmpty",), ("AtStance", HOME), ("Basin", "sink")]
        init += [("Shaker", "salt"), ("Shaker", "pepper"), ("Container", "pot")]
        for name, pose in self.poses.items():
            region = next(region for region, start in REGIONS.items() if start <= pose <= start + WIDTH)
            init += [("Movable", name), ("Pose", name, pose), ("AtPose", name, pose), ("Supported", name, pose, region)]
            init += [("Fits", name, region) for region in REGIONS]
        for joint, behind in DOORS.items():
            init += [("AtPosition", joint, "shut"), ("Wide", joint, "wide")]
            init += [("Swing", joint, "shut", "wide"), ("Swing", joint, "wide", "shut")]
            init += [("Door", joint, behind)] if behind else []
        streams: dict[str, Callable[..., Any]] = {
            "sample-grasp": from_gen_fn(self._grasps),
            "sample-placement": from_gen_fn(self._placements),
            "solve-pick": from_gen_fn(lambda o, p, g: self._stances("solve-pick", o, p)),
            "solve-place": from_gen_fn(lambda o, p, g: self._stances("solve-place", o, p)),
            "solve-pull": from_gen_fn(self._pulls),
            "solve-sprinkle": from_gen_fn(lambda o, g, c, p: self._stances("solve-sprinkle", c, p)),
            "plan-arm": from_fn(self._arm),
            "plan-drive": from_gen_fn(self._drives),
            "Distance": lambda name, region: 1 + abs(self.poses[name] - REGIONS[region]) / 10,
        }
        return PDDLProblem(DOMAIN, {}, STREAMS, streams, init, goal)


GOALS: dict[str, tuple[Any, ...]] = {
    "open": ("Opened", "fridge door"),
    "hold": ("Holding", "chicken"),
    "wash": ("Wet", "pot"),
    "fetch": ("On", "chicken", "counter"),
    "season": ("and", ("Sprinkled", "salt", "pot"), ("HandEmpty",)),
    "put back": ("and", ("On", "chicken", "sink"), ("not", ("Opened", "fridge door")), ("On", "pot", "sink")),
    "season twice": ("and", ("Sprinkled", "salt", "pot"), ("Sprinkled", "pepper", "pot"), ("HandEmpty",)),
}
