"""Pretrained models of the extra `vision`, by name from the Hugging Face hub or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eafg_core.errors import InputError

SAM = "facebook/sam2.1-hiera-tiny"
SIGLIP = "google/siglip2-base-patch16-224"
PACKAGES = ("torch", "transformers", "huggingface_hub")
INSTALL = "pip install '.[vision]' in the project's folder"

_FILES = ["*.json", "*.safetensors"]


@dataclass(frozen=True, eq=False)
class Loaded:
    """A network that is ready for inference. Its inputs go to `device`, the floating ones as `dtype`."""

    network: Any
    device: Any
    dtype: Any

    def tensor(self, array: Any) -> Any:
        """An array as an input."""
        import torch

        tensor = torch.as_tensor(array)
        return tensor.to(self.device, self.dtype if tensor.is_floating_point() else None)


def check_installed() -> None:
    """Raises `InputError` without the extra. It imports nothing."""
    if missing := [package for package in PACKAGES if find_spec(package) is None]:
        raise InputError(f"open-vocabulary detection needs the extra `vision` ({missing[0]} is missing): run {INSTALL}")


@cache
def load(model: str, architecture: str) -> Loaded:
    """A model as the class of that name in transformers, such as `Sam2Model`. It is loaded once in a process."""
    network = read(model, architecture)
    device, dtype = placement()
    return Loaded(network.to(device, dtype), device, dtype)


def read(model: str, architecture: str) -> Any:
    """The network on the CPU, in 32 bits. Its weights are mapped from their file, and take memory only once read."""
    folder = folder_of(model)
    with reading(model):
        import torch
        import transformers

        network, report = getattr(transformers, architecture).from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
        )
    # transformers makes up the weights that it does not find.
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"the model {model!r} is no {architecture}: it lacks weights such as {missing[0]}")
    return network.eval().requires_grad_(False)


@cache
def placement() -> tuple[Any, Any]:
    """The device, a GPU if there is one, and bfloat16 if it has that. Emulated, it is slower than 32 bits."""
    import torch

    if torch.cuda.is_available():
        device, half = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        device, half = "cpu", any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.device(device), torch.bfloat16 if half else torch.float32


@cache
def folder_of(model: str) -> Path:
    """Where a model's files are. Those of the hub are downloaded on first use, with a progress bar."""
    check_installed()
    folder = Path(model).expanduser()
    if not folder.exists() and not model.startswith(("/", ".", "~")):
        folder = downloaded(model) or _download(model)
    if not model or not folder.is_dir():
        raise InputError(f"the model {model!r} is no folder")
    if lacking := _lacking(folder):
        raise InputError(f"the model {model!r} has no {lacking}")
    return folder


@contextmanager
def reading(model: str) -> Iterator[None]:
    """Keeps transformers quiet about the weights that are left unused, and names the model whose files are faulty."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # each of the libraries has its own errors for a damaged file
        raise InputError(f"the model {model!r} cannot be loaded: {_gist(error)}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def downloaded(model: str) -> Path | None:
    """A model's folder in the hub's cache. It asks no server, so a robot with no network never waits for one."""
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(model, allow_patterns=_FILES, local_files_only=True))
    except (OSError, ValueError):
        return None
    return None if _lacking(folder) else folder


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=_FILES))
    except Exception as error:  # the hub's, or its HTTP client's
        raise InputError(f"the model {model!r} is no folder, and the hub did not give it: {_gist(error)}") from error


def _lacking(folder: Path) -> str:
    return next((name for name in ("config.json", "*.safetensors") if not any(folder.glob(name))), "")


def _gist(error: Exception) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
