"""The names for writing a reasoner of your own: see docs/extending.md."""

from eafg_core.errors import ModelError
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import (
    Assessment,
    Binding,
    Exchange,
    Need,
    Proposal,
    Reasoner,
    Rejection,
    Requirements,
    RequirementsReply,
    RequirementsRequest,
    Situation,
    Verdict,
)
from eafg_core.reasoning.vlm import VlmReasoner

__all__ = [
    "Assessment",
    "Binding",
    "Exchange",
    "ModelError",
    "Need",
    "OfflineReasoner",
    "Proposal",
    "Reasoner",
    "Rejection",
    "Requirements",
    "RequirementsReply",
    "RequirementsRequest",
    "Situation",
    "Verdict",
    "VlmReasoner",
]
