"""From `openai:ID` or `gemini:ID` to a provider. An SDK is imported only when its model is asked for."""

from eafg_core.errors import InputError, unknown
from eafg_core.reasoning.model_settings import ModelSettings
from eafg_core.reasoning.vlm.endpoint import Endpoint, Vendor, find_endpoint
from eafg_core.reasoning.vlm.provider import Provider

VENDORS = {
    "openai": Vendor("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "gemini": Vendor(
        "https://generativelanguage.googleapis.com/", "GOOGLE_GEMINI_BASE_URL", ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
}


def open_provider(model: str, base_url: str | None, settings: ModelSettings) -> tuple[Provider, Endpoint]:
    """Build the provider and its endpoint; sends no request."""
    vendor, _, name = model.partition(":")
    if vendor not in VENDORS:
        raise unknown("model", model, ["offline", *(f"{known}:ID" for known in VENDORS)])
    if not name or not name.isprintable() or name != name.strip():
        raise InputError(f"{model!r} names no model: write {vendor}:ID, with the ID that the server gives it")
    endpoint = find_endpoint(VENDORS[vendor], base_url)
    try:
        if vendor == "openai":
            from eafg_core.reasoning.vlm.openai_chat import OpenAiProvider

            return OpenAiProvider(name, endpoint, settings), endpoint
        from eafg_core.reasoning.vlm.gemini import GeminiProvider

        return GeminiProvider(name, endpoint, settings), endpoint
    except ImportError as error:
        package = "openai" if vendor == "openai" else "google-genai"
        raise InputError(
            f"{vendor} models need the package {package} ({error}): run pip install {package}, "
            "or pip install '.[models]' in the project's folder"
        ) from None
