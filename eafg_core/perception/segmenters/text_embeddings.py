"""SigLIP's embeddings of texts. The text tower is slow and large, so it is read only for texts that no cache has."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from eafg_core.files import DATA
from eafg_core.perception.segmenters import loading

BUNDLED = DATA / "text_embeddings"
"""The household list for the default model, which would take minutes of a CPU. `make embeddings` writes it."""
_BATCH = 16

Vectors = dict[str, NDArray[np.float16]]


class TextEmbeddings:
    def __init__(self, model: str) -> None:
        self._model = model
        self.file_name = f"{_fingerprint(model)}.npz"
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self._cache = Path(cache) / "eafg" / "text_embeddings" / self.file_name
        self._known = _read(self._cache) | _read(BUNDLED / self.file_name)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each."""
        if new := sorted({*texts} - self._known.keys()):
            found = dict(zip(new, embedded(self._model, new), strict=True))
            self._known |= found
            # A full or read-only disk costs time, and not the run.
            with suppress(OSError):
                write(self._cache, _read(self._cache) | found)
        return np.array([self._known[text] for text in texts], np.float32)


def embedded(model: str, texts: Sequence[str]) -> NDArray[np.float16]:
    """Runs the text tower, and frees it."""
    network = loading.read(model, "SiglipTextModel")
    import torch
    from tokenizers import Tokenizer
    from tqdm import tqdm

    with loading.reading(model):
        tokenizer = Tokenizer.from_str((loading.folder_of(model) / "tokenizer.json").read_text("utf-8"))
    length, padding = (
        network.config.max_position_embeddings,
        tokenizer.padding or {"pad_id": network.config.pad_token_id},
    )
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=padding["pad_id"])
    device, dtype = loading.placement()
    network.to(device)
    starts: Iterable[int] = range(0, len(texts), _BATCH)
    if len(texts) > 4 * _BATCH:
        starts = tqdm(starts, "reading the household names, once", file=sys.stderr)
    vectors = []
    # Casting the network itself would read all of its word table, which is two thirds of it.
    with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        for start in starts:
            tokens = torch.tensor([tokenizer.encode(text).ids for text in texts[start : start + _BATCH]], device=device)
            vectors.append(torch.nn.functional.normalize(network(input_ids=tokens).pooler_output.float()).cpu())
    return torch.cat(vectors).numpy().astype(np.float16)


def write(path: Path, vectors: Vectors) -> None:
    """All at once, as other processes may be reading."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        np.savez_compressed(draft, texts=np.array(list(vectors)), vectors=np.array(list(vectors.values())))
        draft.replace(path)


def _read(path: Path) -> Vectors:
    """Empty if the file is missing or damaged."""
    try:
        with np.load(path) as stored:
            return dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return {}


def _fingerprint(model: str) -> str:
    """Of the first row of each of the text tower's weights, so that a model is the same under any name or folder."""
    folder, digest = loading.folder_of(model), hashlib.sha256()
    from safetensors import safe_open

    with loading.reading(model):
        for path in sorted(folder.glob("*.safetensors")):
            with safe_open(path, "pt") as weights:
                for name in sorted(name for name in weights.keys() if name.startswith("text_model.")):  # noqa: SIM118
                    digest.update(weights.get_slice(name)[:1].float().numpy().tobytes())
    return digest.hexdigest()[:16]
