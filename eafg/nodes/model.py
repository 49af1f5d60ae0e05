"""From a node's parameters to its model."""

import json
from collections.abc import Mapping
from typing import Any

from eafg.plugins.models import ModelChoice
from eafg_core.errors import InputError
from eafg_core.reasoning.vlm import ModelSettings, public_url


def model_of(values: Mapping[str, Any]) -> ModelChoice:
    url = values["base_url"] or None
    if url and public_url(url) != url:
        raise InputError(
            "base_url must be a plain http or https address. Any node can read a parameter, so put a key in "
            "EAFG_API_KEY, and an address that holds one in OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL"
        )
    try:
        extra = json.loads(values["model_extra"] or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"model_extra is not JSON: {error}") from None
    settings = ModelSettings(
        timeout=values["model_timeout"],
        retries=values["model_retries"],
        temperature=values["temperature"] if values["temperature"] >= 0 else None,
        reasoning_effort=values["reasoning_effort"] or None,
        max_images=values["max_images"],
        image_size=values["image_size"],
        max_tokens=values["max_tokens"] or None,
        constrain=values["constrain"],
        extra=extra,
    )
    own = None if settings == ModelSettings() else settings
    return ModelChoice(values["model"], url, values["prompts"] or None, own, values["cookbook"] or None)
