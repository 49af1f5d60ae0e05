"""The names for writing a gate of your own: see docs/extending.md."""

from eafg_core.gate.audited import AuditedGate
from eafg_core.gate.paper import PaperGate
from eafg_core.gate.port import Decision, Gate, GateRequest
from eafg_core.reasoning.port import Verdict

__all__ = ["AuditedGate", "Decision", "Gate", "GateRequest", "PaperGate", "Verdict"]
