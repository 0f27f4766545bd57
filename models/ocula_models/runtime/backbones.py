"""Get a pretrained backbone's weights: from a folder that the operator filled, or once from the model hub."""

import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

FOLDER_SETTING = "OCULA_BACKBONE_DIR"
log = logging.getLogger(__name__)


class BundleError(Exception):
    pass


def fetch_backbone(name: str) -> Path:
    by_hand = f"model.safetensors of timm/{name} from the Hugging Face hub, saved as {name}.safetensors"
    if folder := os.environ.get(FOLDER_SETTING):
        if not (path := Path(folder) / f"{name}.safetensors").is_file():
            raise BundleError(f"{folder} lacks a backbone. It needs {by_hand}.")
        return path
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    from huggingface_hub import hf_hub_download

    download = partial(hf_hub_download, f"timm/{name}", "model.safetensors", token=False)
    with suppress(FileNotFoundError):
        return Path(download(local_files_only=True))
    log.warning("Downloading the backbone %s. This happens once.", name)
    try:
        return Path(download())
    except Exception as error:  # the client's errors share no other base
        raise BundleError(
            f"The backbone {name} could not be downloaded ({type(error).__name__}). Connect this machine "
            f"once, or set {FOLDER_SETTING} to a folder that holds {by_hand}."
        ) from error
