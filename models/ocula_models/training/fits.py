"""Train several networks side by side, one on each core."""

import hashlib
import logging
import multiprocessing
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import torch

from ocula_models.networks.loading import save_network
from ocula_models.runtime.bundle import file_digest
from ocula_models.runtime.engines import usable_cores
from ocula_models.training.encoder import fit_segmenter
from ocula_models.training.examples import Example
from ocula_models.training.locator import fit_locator
from ocula_models.training.recipe import LocatorRecipe, SegmenterRecipe

log = logging.getLogger(__name__)
NetworkRecipe = SegmenterRecipe | LocatorRecipe


def fit_networks(
    runs: Mapping[str, Sequence[Example]], recipe: NetworkRecipe, seed: int, work: Path
) -> dict[str, Path]:
    """The weights of each run. One that `work` holds, for the same data and settings, is not repeated."""
    work.mkdir(parents=True, exist_ok=True)
    paths = {name: work / f"{_key(examples, recipe, seed)}.safetensors" for name, examples in runs.items()}
    # glibc would hand each step's tensors back to the kernel and fault them in again.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(1 << 30))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(1 << 31))
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn")) as pool:
        started = [
            pool.submit(_fit, name, runs[name], recipe, seed, path)
            for name, path in paths.items()
            if not path.exists()
        ]
        try:
            for run in started:
                run.result()
        finally:
            pool.shutdown(cancel_futures=True)
    return paths


def _key(examples: Sequence[Example], recipe: NetworkRecipe, seed: int) -> str:
    taught = [
        (
            each.digest,
            each.answers,
            each.boxes,
            each.no_disc,
            {name: file_digest(path) for name, path in each.masks.items()},
        )
        for each in examples
    ]
    return hashlib.sha256(repr((taught, recipe.model_dump_json(), seed)).encode()).hexdigest()[:24]


def _fit(name: str, examples: Sequence[Example], recipe: NetworkRecipe, seed: int, path: Path) -> None:
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    log.setLevel(logging.INFO)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    def progress(step: int, loss: float) -> None:
        if step % 100 == 0:
            log.info("Training (%s): step %d of %d, loss %.2f", name, step, recipe.schedule.steps, loss)

    partial = path.with_suffix(".partial")
    if isinstance(recipe, LocatorRecipe):
        save_network(fit_locator(examples, recipe, seed, progress), partial)
    else:
        save_network(fit_segmenter(examples, recipe, seed, progress), partial)
    partial.rename(path)
