"""Train several encoders side by side, one on each core."""

import hashlib
import logging
import multiprocessing
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import torch

from ocula_models.networks.segmenter import save_segmenter
from ocula_models.programs import get_program
from ocula_models.programs.program import Program
from ocula_models.runtime.bundle import file_digest
from ocula_models.runtime.engines import usable_cores
from ocula_models.training.encoder import fit_segmenter
from ocula_models.training.examples import Example
from ocula_models.training.recipe import EncoderRecipe

log = logging.getLogger(__name__)


def fit_encoders(
    runs: Mapping[str, Sequence[Example]], program: Program, recipe: EncoderRecipe, seed: int, work: Path
) -> dict[str, Path]:
    """The weights of each run. One that `work` holds, for the same data and settings, is not repeated."""
    work.mkdir(parents=True, exist_ok=True)
    paths = {name: work / f"{_key(examples, recipe, seed)}.safetensors" for name, examples in runs.items()}
    # glibc would hand each step's tensors back to the kernel and fault them in again.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(1 << 30))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(1 << 31))
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn")) as pool:
        started = [
            pool.submit(_fit, name, runs[name], program.name, recipe, seed, path)
            for name, path in paths.items()
            if not path.exists()
        ]
        try:
            for run in started:
                run.result()
        finally:
            pool.shutdown(cancel_futures=True)
    return paths


def _key(examples: Sequence[Example], recipe: EncoderRecipe, seed: int) -> str:
    taught = [
        (each.digest, each.answers, {name: file_digest(path) for name, path in each.masks.items()})
        for each in examples
    ]
    return hashlib.sha256(repr((taught, recipe.model_dump_json(), seed)).encode()).hexdigest()[:24]


def _fit(
    name: str, examples: Sequence[Example], program: str, recipe: EncoderRecipe, seed: int, path: Path
) -> None:
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    log.setLevel(logging.INFO)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    def progress(step: int, loss: float) -> None:
        if step % 100 == 0:
            log.info("Encoder %s: step %d of %d, loss %.2f", name, step, recipe.schedule.steps, loss)

    partial = path.with_suffix(".partial")
    save_segmenter(fit_segmenter(examples, get_program(program), recipe, seed, progress), partial)
    partial.rename(path)
