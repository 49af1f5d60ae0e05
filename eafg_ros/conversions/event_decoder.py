"""A run's events from their messages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.executive.loop_options import LoopOptions
from eafg_core.executive.options import Options
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.gate.port import GateRequest
from eafg_core.option import options_of
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.reasoning.port import Picture, Proposal, RequirementsReply, RequirementsRequest, Situation
from eafg_core.world.belief import Belief
from eafg_ros.conversions import frames, maps, plans, reasoning
from eafg_ros.conversions.basics import decode_settings, decode_word
from eafg_ros.conversions.message_builder import Message
from eafg_ros.conversions.world import decode_belief, decode_grid


def decode_started(m: Message) -> events.Started:
    """From a `Start`. An option that its `options` have no field for is among its `settings`, or newer than the run."""
    settings = decode_settings(m.settings)
    chosen = {
        name: getattr(m.options, name, settings.get(name, each.default))
        for name, each in options_of(LoopOptions).items()
    }
    options = Options(**chosen, audit=m.options.audit, predicates=reasoning.decode_predicates(m.options.predicates))
    return events.Started(m.goal, maps.decode_map(m.map), options)


class EventDecoder:
    """Serves one run, and must get all its messages in order."""

    def __init__(self, started: events.Started) -> None:
        self._started = started
        self._grids: Mapping[str, VoxelGrid] = {}
        self._pictures: Sequence[Picture] = ()

    def event(self, m: Message) -> events.Event | None:
        """None for the result, and for a kind that this release does not know. A frame's images are read if there."""
        exchanges = reasoning.decode_exchanges(m.exchanges) if m.kind != "gate_answered" else ()
        match m.kind:
            case "started":
                return self._started
            case "requirements_asked":
                q = m.requirements_query[0]
                layout, words = reasoning.decode_layout(q.layout), reasoning.decode_predicates(q.predicates)
                asked = RequirementsRequest(q.goal, layout, words, tuple(q.kinds), tuple(q.feedback))
                return events.RequirementsAsked(asked)
            case "requirements_answered":
                reply = RequirementsReply(reasoning.decode_requirements(m.requirements[0]), exchanges)
                return events.RequirementsAnswered(m.seconds, reply)
            case "requirements_frozen":
                return events.RequirementsFrozen(reasoning.decode_requirements(m.requirements[0]))
            case "subgoals_asked":
                return events.SubgoalsAsked(m.phase, self._shown(m))
            case "subgoals_answered":
                said = m.proposal[0]
                proposal = Proposal(tuple(said.subgoals), said.give_up, said.reason, tuple(said.missing), exchanges)
                return events.SubgoalsAnswered(m.seconds, m.phase, proposal)
            case "sent_back":
                return events.SentBack(tuple(m.faults), tuple(m.names))
            case "gate_asked":
                world_map, predicates = self._started.map, self._started.options.predicates
                return events.GateAsked(GateRequest(self._shown(m), world_map, *self._known(m), predicates))
            case "gate_answered":
                return events.GateAnswered(m.seconds, m.round, reasoning.decode_decision(m.decision[0], m.exchanges))
            case "model_failed":
                return events.ModelFailed(m.seconds, m.faults[0], exchanges)
            case "subgoal_begun":
                return events.SubgoalBegun(m.phase, m.subgoal)
            case "subgoal_ended":
                return events.SubgoalEnded(reasoning.decode_attempt(m.attempt[0]))
            case "plan_asked":
                return events.PlanAsked(plans.decode_query(m.plan_query[0], self._started.map, *self._known(m)))
            case "plan_answered":
                answer = plans.decode_plan(m.plan[0]) if m.plan else plans.decode_unsolved(m.unsolved[0])
                return events.PlanAnswered(m.seconds, answer)
            case "execution_asked":
                return events.ExecutionAsked(plans.decode_plan(m.plan[0]))
            case "execution_answered":
                return events.ExecutionAnswered(m.seconds, plans.decode_execution(m.execution[0]))
            case "frame_asked":
                return events.FrameAsked(m.frame_index)
            case "frame_answered":
                frame = frames.decode_frame(m.frame[0], images=len(m.frame[0].depth.data) > 0)
                return events.FrameAnswered(m.seconds, m.frame_index, frame)
            case "detected":
                found = replace(frames.decode_detections(m.detections[0]), exchanges=exchanges)
                return events.Detected(m.seconds, m.frame_index, found)
            case "perceived":
                return events.Perceived(m.seconds, m.frame_index, tuple(m.names))
            case "ended":
                end = m.conclusion[0]
                outcome = decode_word(Outcome, end.outcome)
                return events.Ended(
                    Conclusion(
                        outcome,
                        decode_word(Cause, end.cause),
                        end.reason,
                        tuple(end.missing),
                        tuple(end.uninspected),
                        tuple(end.left_on),
                    )
                )
        return None

    def _shown(self, m: Message) -> Situation:
        situation = reasoning.decode_situation(m.situation[0], self._pictures)
        self._pictures = situation.pictures
        return situation

    def _known(self, m: Message) -> tuple[Belief, Coverage]:
        before, grids = self._grids, m.coverage[0].grids
        self._grids = {grid.region: decode_grid(grid) if grid.shape.any() else before[grid.region] for grid in grids}
        return decode_belief(m.belief[0]), Coverage(self._grids)
