"""Each call of the model: what it was shown, and what it answered."""

from dataclasses import dataclass, replace

from eafg.report.images import photo
from eafg_core import events
from eafg_core.gate.port import Decision
from eafg_core.reasoning.port import Exchange, Proposal, Requirements, Situation


@dataclass(frozen=True)
class Turn:
    title: str
    pictures: tuple[tuple[str, str], ...] = ()
    """The mosaic's panels: a caption and a data URL each."""
    round: int = 0
    requirements: Requirements | None = None
    proposal: Proposal | None = None
    decision: Decision | None = None
    failure: str = ""
    sent_back: events.SentBack | None = None
    exchanges: tuple[Exchange, ...] = ()


class ModelCalls:
    """A listener."""

    def __init__(self) -> None:
        self.all: list[Turn] = []

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RequirementsAsked():
                self.all.append(Turn("What the goal requires"))
            case events.SubgoalsAsked(phase=phase, situation=situation):
                title = "Where to look first" if phase == "evidence" else "The task's subgoals"
                self.all.append(Turn(title, _panels(situation)))
            case events.GateAsked(request=request):
                number = request.situation.round
                self.all.append(Turn(f"Round {number}", _panels(request.situation), number))
            case events.Detected(index=index, detections=found):
                if found.exchanges:
                    self.all.append(Turn(f"The objects in frame {index}", exchanges=found.exchanges))
            case events.ModelFailed(exchanges=(Exchange(purpose="detect"), *_)):
                self.all.append(_answered(Turn("The objects in a frame"), event))
            case _ if self.all:
                self.all[-1] = _answered(self.all[-1], event)


def _answered(turn: Turn, event: events.Event) -> Turn:
    if exchanges := events.exchanges_in(event):
        turn = replace(turn, exchanges=exchanges)
    match event:
        case events.RequirementsAnswered(reply=reply):
            return replace(turn, requirements=reply.requirements)
        case events.SubgoalsAnswered(proposal=proposal):
            return replace(turn, proposal=proposal)
        case events.GateAnswered(decision=decision):
            return replace(turn, decision=decision)
        case events.ModelFailed(message=message):
            return replace(turn, failure=message)
        case events.SentBack():
            return replace(turn, sent_back=event)
    return turn


def _panels(situation: Situation) -> tuple[tuple[str, str], ...]:
    return tuple((picture.caption, photo(picture.image)) for picture in situation.pictures)
