"""A reasoner of your own: the offline one, with a habit of looking in the cabinets first.

eafg run "pick up the salt" --model examples/cabinet_first.py:CabinetFirst
"""

from eafg.reasoners import OfflineReasoner, Proposal, Situation


class CabinetFirst(OfflineReasoner):
    def propose(self, situation: Situation) -> Proposal:
        cabinets = [fixture.name for fixture in situation.layout.fixtures if fixture.type == "cabinet"]
        if not cabinets:
            return super().propose(situation)
        return Proposal(tuple(f"inspected({name})" for name in cabinets))
