"""The bare pipeline of Wang et al. (2018): decode, resize, two networks. No server, check or heat map."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torchvision.models import googlenet


class PaperBaseline:
    """GoogLeNet is the size of the paper's Inception-BN. Random weights take the same time."""

    def __init__(self) -> None:
        self._networks = [
            googlenet(aux_logits=False, init_weights=False).eval() for _ in ("identify", "grade")
        ]

    def __call__(self, eyes: Sequence[Sequence[bytes]]) -> None:
        for photographs in filter(None, eyes):
            pictures = [
                Image.open(io.BytesIO(each)).convert("RGB").resize((320, 240)) for each in photographs
            ]
            batch = torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2).contiguous() / 127.5 - 1
            with torch.inference_mode():
                for network in self._networks:
                    network(batch).amax(dim=0)
