"""A vision-language model behind the `Reasoner` port."""

from eafg_core.reasoning.vlm.endpoint import public_url
from eafg_core.reasoning.vlm.model import NoUsableReply
from eafg_core.reasoning.vlm.reasoner import VlmReasoner
from eafg_core.reasoning.vlm.settings import ModelSettings

__all__ = ["ModelSettings", "NoUsableReply", "VlmReasoner", "public_url"]
