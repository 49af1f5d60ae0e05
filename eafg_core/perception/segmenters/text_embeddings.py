"""SigLIP's embeddings of captions. The text tower is slow and large, so it is read only for those that no cache has."""

import hashlib
import os
import shutil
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

_BUNDLED = DATA / "text_embeddings"
"""The household list for the default model, which would take minutes of a CPU. `make embeddings` writes it."""
_PROMPTS = ("a photo of {}.", "a blurry low resolution photo of {}.", "a 3d render of {}.")
"""A caption's embedding is the mean of these."""
_BATCH = 16

Vectors = dict[str, NDArray[np.float16]]


class CaptionEmbeddings:
    def __init__(self, model: str) -> None:
        name, cache = f"{_fingerprint(model)}.npz", os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self._model, self._bundle, self._cache = model, _BUNDLED / name, Path(cache) / "eafg" / "text_embeddings" / name
        self._known = _read(self._cache) | _read(self._bundle)

    def __call__(self, captions: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each."""
        if new := sorted({*captions} - self._known.keys()):
            found = dict(zip(new, embedded(self._model, new), strict=True))
            self._known |= found
            # A full or read-only disk costs time, and not the run.
            with suppress(OSError):
                _write(self._cache, _read(self._cache) | found)
        return np.array([self._known[caption] for caption in captions], np.float32)

    def bundle(self, captions: Sequence[str]) -> None:
        """Makes these the ones that come with the package."""
        vectors = dict(zip(captions, self(captions).astype(np.float16), strict=True))
        shutil.rmtree(_BUNDLED, ignore_errors=True)
        _write(self._bundle, vectors)


def embedded(model: str, captions: Sequence[str]) -> NDArray[np.float16]:
    """Past any cache."""
    phrases = [f"{'an' if caption.startswith(tuple('aeiou')) else 'a'} {caption}" for caption in captions]
    vectors = _encoded(model, [prompt.format(phrase) for phrase in phrases for prompt in _PROMPTS])
    sums = vectors.reshape(len(captions), len(_PROMPTS), -1).sum(axis=1)
    return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float16)


def _encoded(model: str, texts: Sequence[str]) -> NDArray[np.float32]:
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
        starts = tqdm(starts, "embedding the household names, once", file=sys.stderr)
    vectors = []
    # Casting the network itself would read all of its word table, which is two thirds of it.
    with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        for start in starts:
            tokens = torch.tensor([tokenizer.encode(text).ids for text in texts[start : start + _BATCH]], device=device)
            vectors.append(torch.nn.functional.normalize(network(input_ids=tokens).pooler_output.float()).cpu())
    return torch.cat(vectors).numpy()


def _write(path: Path, vectors: Vectors) -> None:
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
    """Of the prompts and the first row of each text weight, so that a model is the same under any name or folder."""
    folder, digest = loading.folder_of(model), hashlib.sha256(repr(_PROMPTS).encode())
    from safetensors import safe_open

    with loading.reading(model):
        for path in sorted(folder.glob("*.safetensors")):
            with safe_open(path, "pt") as weights:
                for name in sorted(name for name in weights.keys() if name.startswith("text_model.")):  # noqa: SIM118
                    digest.update(weights.get_slice(name)[:1].float().numpy().tobytes())
    return digest.hexdigest()[:16]
