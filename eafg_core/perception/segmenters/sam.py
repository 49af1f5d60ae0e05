"""SAM 2.1: masks around points of an image."""

import json
from importlib import import_module

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.segmenters.loading import SAM, folder_of, load, reading

_SIDE = 512
"""Of the model's input: half of what it was trained on, for a seventh of the time. The image is a crop already."""
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
_BATCH = 4


class Sam:
    """The model is fetched and checked at once, which may raise `InputError`, and loaded when it is first asked."""

    def __init__(self, model: str = SAM) -> None:
        self._model, folder = model, folder_of(model)
        with reading(model):
            kind = str(json.loads((folder / "config.json").read_bytes())["model_type"])
            for file in folder.glob("*.safetensors"):
                import_module("safetensors").safe_open(file, "numpy")
        if not kind.startswith("sam2"):
            raise InputError(f"the model {model!r} is no SAM 2: its type is {kind!r}")

    def masks(
        self, colour: NDArray[np.uint8], points: NDArray[np.intp]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Three masks for each (row, column), as square logits over the whole image, and the IoU expected of each."""
        loaded = load(self._model, "Sam2Model")
        import torch

        network = loaded.network
        # The weights serve any size of input. Only these three hold one.
        network.backbone_feature_sizes = [[_SIDE // stride] * 2 for stride in (4, 8, 16)]
        network.prompt_encoder.image_embedding_size = (_SIDE // 16,) * 2
        network.prompt_encoder.input_image_size = _SIDE
        how = cv2.INTER_AREA if min(colour.shape[:2]) > _SIDE else cv2.INTER_LINEAR
        square = cv2.resize(np.ascontiguousarray(colour), (_SIDE, _SIDE), interpolation=how).astype(np.float32)
        pixels = ((square / 255 - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None]
        places = ((points + 0.5) * _SIDE / colour.shape[:2] - 0.5)[:, ::-1].astype(np.float32)
        with torch.inference_mode():
            embeddings = network.get_image_embeddings(loaded.tensor(pixels))
            replies = [
                network(image_embeddings=embeddings, input_points=batch[None, :, None])
                for batch in torch.as_tensor(places, device=loaded.device).split(_BATCH)
            ]
        logits = torch.cat([reply.pred_masks.flatten(0, 2) for reply in replies])
        quality = torch.cat([reply.iou_scores.flatten() for reply in replies])
        return logits.float().cpu().numpy(), quality.float().cpu().numpy()
