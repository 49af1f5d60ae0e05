"""A vision-language model behind the `Reasoner` port."""

from eafg_core.reasoning.model_settings import ModelSettings
from eafg_core.reasoning.vlm.endpoint import public_url
from eafg_core.reasoning.vlm.model import NoUsableReply
from eafg_core.reasoning.vlm.reasoner import VlmReasoner

__all__ = ["ModelSettings", "NoUsableReply", "VlmReasoner", "public_url"]
