"""`offline`: a small rule-based stand-in for a model, so that the product runs with no key. It is not a VLM."""

from eafg_core.reasoning.offline.reasoner import OfflineReasoner

__all__ = ["OfflineReasoner"]
