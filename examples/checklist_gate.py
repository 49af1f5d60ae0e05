"""A gate of your own: it asks no model, and ticks off one place a round until all that is required has been seen.

eafg run "pick up the salt" --gate examples/checklist_gate.py:ChecklistGate
"""

from eafg.gates import Decision, GateRequest, Verdict


class ChecklistGate:
    def check(self, request: GateRequest) -> Decision:
        situation = request.situation
        assert situation.requirements is not None, "a gate gets them unless it says audit = False"
        found = {binding.need for binding in situation.bindings}
        missing = [need.name for need in situation.requirements.needs if not need.optional and need.name not in found]
        if not missing:
            return Decision(Verdict.READY, "Everything on the list has been seen.")
        tried = {attempt.subgoal for attempt in situation.evidence.history}
        places = dict.fromkeys(region.store or region.name for region in request.map.regions.values())
        if looks := [look for place in places if (look := f"inspected({place})") not in tried]:
            return Decision(Verdict.MORE, f"No {missing[0]} yet.", subgoals=(looks[0],))
        return Decision(Verdict.HALT, f"There is no {missing[0]} in any place on the list.")
