"""Each call of the model: what it was shown, and what it answered."""

from dataclasses import dataclass, replace

from eafg.report.images import photo
from eafg_core import events
from eafg_core.gate.port import Decision
from eafg_core.reasoning.port import Exchange, Proposal, Requirements, Situation


@dataclass(frozen=True)
class ModelCall:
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
    """Event listener that collects the model's calls."""

    def __init__(self) -> None:
        self.all: list[ModelCall] = []

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RequirementsAsked():
                self.all.append(ModelCall("What the goal requires"))
            case events.SubgoalsAsked(phase=phase, situation=situation):
                title = "Where to look first" if phase == "evidence" else "The task's subgoals"
                self.all.append(ModelCall(title, _panels(situation)))
            case events.GateAsked(request=request):
                number = request.situation.round
                self.all.append(ModelCall(f"Round {number}", _panels(request.situation), number))
            case events.Detected(index=index, detections=found) | events.Segmented(index=index, segmentation=found):
                if found.exchanges:
                    self.all.append(ModelCall(f"The objects in frame {index}", exchanges=found.exchanges))
            case events.ModelFailed(exchanges=(Exchange(purpose="detect"), *_)):
                self.all.append(_answered(ModelCall("The objects in a frame"), event))
            case _ if self.all:
                self.all[-1] = _answered(self.all[-1], event)


def _answered(call: ModelCall, event: events.Event) -> ModelCall:
    if exchanges := events.exchanges_in(event):
        call = replace(call, exchanges=exchanges)
    match event:
        case events.RequirementsAnswered(reply=reply):
            return replace(call, requirements=reply.requirements)
        case events.SubgoalsAnswered(proposal=proposal):
            return replace(call, proposal=proposal)
        case events.GateAnswered(decision=decision):
            return replace(call, decision=decision)
        case events.ModelFailed(message=message):
            return replace(call, failure=message)
        case events.SentBack():
            return replace(call, sent_back=event)
    return call


def _panels(situation: Situation) -> tuple[tuple[str, str], ...]:
    return tuple((picture.caption, photo(picture.image)) for picture in situation.pictures)
