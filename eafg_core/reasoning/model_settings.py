"""The request settings of a vision-language model. They stand outside `vlm`, whose import loads NumPy."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from eafg_core.errors import InputError
from eafg_core.option import check_options, option

_OURS = ("messages", "contents", "model", "stream")
"""Request fields that `extra` may not replace."""


@dataclass(frozen=True)
class ModelSettings:
    """A model's own settings. One that is `None` is not sent, since some models refuse it."""

    timeout: float = option(
        180.0,
        "seconds for one request",
        metavar="SECONDS",
        least=0.001,
        most=86400,
        alias="model_timeout",
        called="the model's timeout",
    )
    retries: int = option(
        3, "further tries after a passing fault", least=0, alias="model_retries", called="the number of retries"
    )
    temperature: float | None = option(
        None, "the sampling temperature, sent only when given", metavar="T", least=0, most=2, called="the temperature"
    )
    reasoning_effort: str | None = option(None, "such as low or high, sent only when given", metavar="LEVEL")
    max_images: int = option(8, "the most images in one request", least=0, called="the number of images a request")
    image_size: int = option(
        1024, "an image's longest edge, in pixels", metavar="PIXELS", least=64, called="the image size"
    )
    max_tokens: int | None = option(
        None, "the most tokens in one reply, with its reasoning", least=1, called="the token cap"
    )
    constrain: bool = option(False, "hold a small local model to short replies and valid literals")
    extra: Mapping[str, Any] = option(
        {}, "a JSON object merged into each request", metavar="JSON", alias="model_extra", secret=True
    )

    def __post_init__(self) -> None:
        check_options(self)
        effort = self.reasoning_effort
        if effort is not None and not (isinstance(effort, str) and effort.isascii() and effort.isalnum()):
            raise InputError(f"the reasoning effort must be one word, such as low or high, not {effort!r}")
        _check_extra(self.extra)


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
