"""Making the reasoner that a run's options name."""

from collections.abc import Callable

from eafg.config import NEEDS_A_VLM, RunConfig
from eafg.plugins.components import check_name, own_part
from eafg.plugins.loader import Part, find
from eafg_core.errors import InputError
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Reasoner
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner
from eafg_core.reasoning.vlm.vendors import VENDORS

_BUNDLED = ("offline", *(f"{vendor}:ID" for vendor in VENDORS))


def is_vlm(model: object) -> bool:
    """Whether this names a vendor's model. A module cannot go by a vendor's name."""
    return isinstance(model, str) and model.partition(":")[0] in VENDORS


def reasoner_for(config: RunConfig, cancelled: Callable[[], bool] = lambda: False) -> Reasoner:
    """A missing key or a setting that does not suit the model shows now. Nothing is sent."""
    model, url, prompts, settings = config.model, config.base_url, config.prompts, config.model_settings
    if config.cookbook is not None and model != "offline":
        raise InputError("a cookbook is for --model offline: tell another model the recipe in the goal")
    if is_vlm(model):
        return VlmReasoner(str(model), base_url=url, settings=settings, prompts=prompts, cancelled=cancelled)
    reasoner = OfflineReasoner(config.cookbook) if model == "offline" else _own(model, cancelled)
    if url is not None or prompts is not None or settings not in (None, ModelSettings()):
        raise InputError(NEEDS_A_VLM)
    return reasoner


def _own(model: Part[Reasoner], cancelled: Callable[[], bool]) -> Reasoner:
    check_name("model", model, _BUNDLED)
    try:
        find("model", model)
    except InputError as error:
        # `vendor:ID` looks just like `module:Class`.
        raise InputError(f"{error}; the bundled models are {', '.join(_BUNDLED)}") from error
    return own_part("model", model, Reasoner, cancelled=cancelled)
