"""The model that a user chose, with all that was set for it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from eafg.plugins.components import Part, check_name, own_part
from eafg.plugins.loader import find
from eafg_core.errors import InputError
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Reasoner
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner, public_url
from eafg_core.reasoning.vlm.vendors import VENDORS

NEEDS_A_VLM = "a base URL, prompts and model settings need --model openai:ID or --model gemini:ID"
_BUNDLED = ("offline", *(f"{vendor}:ID" for vendor in VENDORS))


def is_vlm(model: object) -> bool:
    """Whether this names a vendor's model. A module cannot go by a vendor's name."""
    return isinstance(model, str) and model.partition(":")[0] in VENDORS


@dataclass(frozen=True, repr=False)
class ModelChoice:
    model: Part[Reasoner]
    base_url: str | None = None
    prompts: str | Path | None = None
    settings: ModelSettings | None = None
    cookbook: str | Path | None = None

    def reasoner(self, cancelled: Callable[[], bool] = lambda: False) -> Reasoner:
        """A missing key or a setting that does not suit the model shows now. Nothing is sent."""
        model, url, prompts, settings = self.model, self.base_url, self.prompts, self.settings
        if self.cookbook is not None and model != "offline":
            raise InputError("a cookbook is for --model offline: tell another model the recipe in the goal")
        if is_vlm(model):
            return VlmReasoner(str(model), base_url=url, settings=settings, prompts=prompts, cancelled=cancelled)
        reasoner = OfflineReasoner(self.cookbook) if model == "offline" else _own(model, cancelled)
        if url is not None or prompts is not None or settings not in (None, ModelSettings()):
            raise InputError(NEEDS_A_VLM)
        return reasoner

    def record(self) -> dict[str, object]:
        """What a result's `options` say of its settings."""
        files = {"prompts": self.prompts, "cookbook": self.cookbook}
        record: dict[str, object] = {} if self.base_url is None else {"base_url": public_url(self.base_url)}
        record |= {name: str(path) for name, path in files.items() if path is not None}
        if self.settings is not None:
            # The value of an extra field may be a key.
            record["model_settings"] = {**asdict(self.settings), "extra": sorted(self.settings.extra)}
        return record


def _own(model: Part[Reasoner], cancelled: Callable[[], bool]) -> Reasoner:
    check_name("model", model, _BUNDLED)
    try:
        find("model", model)
    except InputError as error:
        # `vendor:ID` looks just like `module:Class`.
        raise InputError(f"{error}; the bundled models are {', '.join(_BUNDLED)}") from error
    return own_part("model", model, Reasoner, cancelled=cancelled)
