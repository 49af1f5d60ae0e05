"""What a user may set for a model."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from eafg_core.errors import InputError

_OURS = ("messages", "contents", "model", "stream")
"""Request fields that `extra` may not replace."""


@dataclass(frozen=True)
class ModelSettings:
    """A model's own settings. One that is `None` is not sent, since some models refuse it."""

    timeout: float = 180.0
    """Seconds for one request."""
    retries: int = 3
    """How often a request is sent again after a passing fault."""
    temperature: float | None = None
    reasoning_effort: str | None = None
    max_images: int = 8
    """The most images in a request. With 0 the model gets text only."""
    image_size: int = 1024
    """The longest edge of an image, in pixels."""
    max_tokens: int | None = None
    """The most tokens in a reply, its reasoning included."""
    constrain: bool = False
    """Whether the schema also bounds a reply's length and spells out the literals. For small local models."""
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Fields merged into the body of each request."""

    def __post_init__(self) -> None:
        if not _is_number(self.timeout) or not 0 < self.timeout <= 86400:
            raise InputError(f"the model's timeout must be above 0 and at most 86400 seconds, not {self.timeout!r}")
        if self.temperature is not None and not (_is_number(self.temperature) and 0 <= self.temperature <= 2):
            raise InputError(f"the temperature must be from 0 to 2, not {self.temperature!r}")
        effort = self.reasoning_effort
        if effort is not None and not (isinstance(effort, str) and effort.isascii() and effort.isalnum()):
            raise InputError(f"the reasoning effort must be one word, such as low or high, not {effort!r}")
        _check_count("the number of retries", self.retries, 0)
        _check_count("the number of images a request", self.max_images, 0)
        _check_count("the image size", self.image_size, 64)
        if self.max_tokens is not None:
            _check_count("the token cap", self.max_tokens, 1)
        _check_extra(self.extra)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _check_count(what: str, value: object, least: int) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}")


def _check_extra(extra: object) -> None:
    if not isinstance(extra, Mapping):
        raise InputError('the extra request fields must be a JSON object, such as {"seed": 1}')
    try:
        json.dumps(dict(extra), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"the extra request fields must be plain JSON: {error}") from None
    for name in _OURS:
        if name in extra:
            raise InputError(f"the extra request fields may not set {name!r}")
