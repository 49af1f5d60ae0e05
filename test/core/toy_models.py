"""Models that misbehave once the requirements are set."""

from collections.abc import Sequence

from eafg_core.randomness import keyed
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Assessment, Binding, Proposal, Verdict

_OBJECTS = ("chicken_leg", "carrot", "salt_shaker", "pepper_shaker", "pot", "mug", "onion", "ghost")


class Scripted:
    """Answers each call from a list, whose last entry repeats, or else as `offline` does."""

    def __init__(self, **replies: Sequence):
        self._replies, self._offline = {call: list(given) for call, given in replies.items()}, OfflineReasoner()
        self.asked: dict[str, list] = {}

    def __getattr__(self, call):
        def answer(request):
            self.asked.setdefault(call, []).append(request)
            queue = self._replies.get(call, [None])
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
            if isinstance(reply, BaseException):
                raise reply
            return reply or getattr(self._offline, call)(request)

        return answer


def stubborn(verdict: Verdict) -> Scripted:
    """It asks for no look, binds nothing, and always gives one verdict."""
    task = Proposal(give_up=True) if verdict is Verdict.HALT else Proposal(("in(carrot, pot)", "heated(pot)"))
    return Scripted(propose=[Proposal()], assess=[Assessment(verdict, missing=("chicken",))], plan_task=[task])


class Dice:
    """Draws its verdicts, bindings and subgoals at random."""

    def __init__(self, seed: int):
        self._random = keyed(seed, "model")
        self.requirements = OfflineReasoner().requirements

    def propose(self, situation):
        return Proposal(self._subgoals(situation))

    def assess(self, situation):
        needs = ("chicken", "carrot", "salt", "pepper", "pot")
        bindings = tuple(Binding(need, self._pick(_OBJECTS)) for need in needs)
        verdict = self._pick((Verdict.READY, Verdict.MORE, Verdict.HALT))
        return Assessment(verdict, subgoals=self._subgoals(situation), bindings=bindings, missing=(self._pick(needs),))

    def plan_task(self, situation):
        return Proposal(self._subgoals(situation), give_up=self._random.random() < 0.2)

    def _subgoals(self, situation):
        return tuple(self._subgoal(situation.layout) for _ in range(self._random.integers(6)))

    def _subgoal(self, layout):
        joint, thing = self._pick(layout.joints).name, self._pick(_OBJECTS)
        place = self._pick([*layout.stores, *(region.name for region in layout.regions), "pot"])
        looks = (f"opened({joint})", f"closed({joint})", f"inspected({place})")
        deeds = (f"in({thing}, pot)", f"sprinkled({thing}, pot)", f"on({thing}, {place})", f"turned_on({joint})")
        return self._pick((*looks, *deeds, "filled(pot)", "heated(pot)", "stir the pot"))

    def _pick(self, choices):
        return choices[self._random.integers(len(choices))]
