"""From a node's parameters to its model."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eafg.parts import is_vlm, own_reasoner, reasoner_for
from eafg_core.errors import InputError
from eafg_core.evidence.vocabulary import PREDICATES
from eafg_core.reasoning.port import Predicate, Reasoner
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner, public_url
from eafg_core.world.map import Map


@dataclass(frozen=True)
class Model:
    name: str
    base_url: str | None
    settings: ModelSettings | None
    prompts: Path | None
    cookbook: str | None
    own: Reasoner | None
    """A user's own, which is made once."""

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Model":
        """A missing key or a bad setting shows now, not at the first goal."""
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
        prompts = Path(values["prompts"]) if values["prompts"] else None
        name = values["model"]
        own = None if is_vlm(name) or name == "offline" else own_reasoner(name)
        if is_vlm(name):
            VlmReasoner(name, base_url=url, settings=settings, prompts=prompts)
        elif url or prompts or settings != ModelSettings():
            raise InputError("base_url, prompts and the model's settings need a model openai:ID or gemini:ID")
        return Model(
            name, url, None if settings == ModelSettings() else settings, prompts, values["cookbook"] or None, own
        )

    def reasoner(
        self,
        goal: str | None,
        world_map: Map,
        cancelled: Callable[[], bool],
        predicates: Sequence[Predicate] = PREDICATES,
    ) -> Reasoner:
        return reasoner_for(
            self.own or self.name,
            goal,
            world_map,
            self.base_url,
            self.settings,
            self.prompts,
            cancelled,
            cookbook=self.cookbook,
            predicates=predicates,
        )
