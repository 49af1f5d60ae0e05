"""A provider's request and response, for any SDK."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Turn:
    text: str
    images: tuple[bytes, ...] = ()
    """PNG files, shown before the text."""
    by_model: bool = False


@dataclass(frozen=True)
class Chat:
    name: str
    """The JSON schema's name."""
    system: str
    turns: tuple[Turn, ...]
    schema: Mapping[str, Any]


@dataclass(frozen=True)
class Completion:
    """What came back from one request."""

    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    """Reasoning included."""
    fault: str = ""
    """Why the reply is unusable, and the remedy."""
    passing: bool = False
    """Whether the same request may succeed later."""
    wait: float | None = None
    """The seconds that the server asked us to wait."""
    outage: bool = False
    """Whether the model never got to answer, so that the fault is not its own."""
    timed_out: bool = False


class Provider(Protocol):
    def complete(self, chat: Chat) -> Completion:
        """Send one request. A reply of an unforeseen shape may raise anything."""
