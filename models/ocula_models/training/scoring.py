"""Run training photographs through the networks, by the very steps that serve a visit."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from ocula_models.imaging.arrays import Floats
from ocula_models.imaging.field import Circle
from ocula_models.runtime.bundle import StoredNetwork
from ocula_models.runtime.engines import Engine, load_engine, usable_cores
from ocula_models.runtime.reader import Encoded, Reader
from ocula_models.runtime.specs import PatchSpec
from ocula_models.training.examples import Example
from ocula_models.training.pictures import locate, read_mask
from ocula_models.training.recipe import Recipe
from ocula_models.training.variations import vary, without_opacity


@dataclass(frozen=True)
class Scored:
    example: Example
    encoded: Encoded  # without its maps
    overview: Floats  # what the check of kind sees
    peak_on_mask: dict[str, bool] = field(default_factory=dict)  # for each map whose mask was given
    variations: list[Floats] = field(default_factory=list)  # embeddings
    cleared: list[Floats] = field(default_factory=list)  # embeddings with the opacity painted out


def score(examples: Sequence[Example], reader: Reader, recipe: Recipe) -> list[Scored]:
    def one(example: Example) -> Scored:
        decoded, region = locate(example, reader)
        pixels = decoded.pixels
        encoded = reader.encode(pixels, region)
        peaks = {
            name: bool(
                read_mask(example.masks[name], pixels, encoded.covers, len(heat)).flat[np.argmax(heat)] > 127
            )
            for name, heat in encoded.maps.items()
            if name in example.masks
        }
        rng = np.random.default_rng([recipe.seed, int(example.digest, 16)])

        def variations(picture: Floats) -> list[Floats]:
            return [
                reader.encode(*vary(picture, region, recipe.flaws, rng, mirrored=count % 2 == 0)).embedding
                for count in range(recipe.variations if example.answers else 0)
            ]

        scored = Scored(
            example, replace(encoded, maps={}), reader.overview(pixels, encoded), peaks, variations(pixels)
        )
        if box := example.boxes.get("opacity"):
            clear = without_opacity(pixels, Circle.filling(box).scaled(1 / decoded.scale))
            return replace(scored, cleared=[reader.encode(clear, region).embedding, *variations(clear)])
        return scored

    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(one, examples))


def remembering(work: Path, network: StoredNetwork) -> Engine:
    """An engine that keeps a backbone's embeddings in `work`, so that a rerun carries on."""
    engine = load_engine(network)
    if not isinstance(network.spec, PatchSpec):
        return engine
    name = hashlib.sha256(
        f"{network.digest} {network.spec.model_dump_json(exclude={'overview'})}".encode()
    ).hexdigest()[:24]
    (folder := work / name).mkdir(parents=True, exist_ok=True)

    def embed(picture: Floats) -> dict[str, Floats]:
        path = folder / f"{hashlib.sha256(picture.tobytes()).hexdigest()[:24]}.npy"
        if not path.exists():
            with NamedTemporaryFile(dir=folder, delete=False) as partial:
                np.save(partial, engine(picture)["embedding"])
            Path(partial.name).replace(path)
        return {"embedding": np.load(path)}

    return embed
