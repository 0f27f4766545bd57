"""A bundle is a folder: manifest.json, an encoder's safetensors, and CARD.md. Loading one runs no code."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ocula_models.programs.program import Program
from ocula_models.runtime.manifest import Encoder, Manifest

SHIPPED = Path(__file__).parent.parent / "weights"
MANIFEST = "manifest.json"
CARD = "CARD.md"


class BundleError(Exception):
    pass


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @property
    def id(self) -> str:
        """The manifest holds the weights' digests, so its own hash covers all that decides a result."""
        digest = hashlib.sha256(self.manifest.model_dump_json().encode()).hexdigest()
        return f"{self.manifest.program}-{digest[:12]}"

    @property
    def encoder_name(self) -> str:
        return next(iter(self.manifest.encoders))

    @property
    def encoder(self) -> Encoder:
        return self.manifest.encoders[self.encoder_name]

    @property
    def weights(self) -> Path:
        return weights_path(self.folder, self.encoder_name)


def weights_path(folder: Path, encoder: str) -> Path:
    return folder / f"{encoder}.safetensors"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_bundle(program: Program, folder: Path | None = None) -> Bundle:
    """The shipped bundle, unless `folder` names another."""
    folder = folder or SHIPPED / program.name
    try:
        bundle = Bundle(folder, Manifest.model_validate_json((folder / MANIFEST).read_bytes()))
        digest = file_digest(bundle.weights)
    except (OSError, ValidationError) as error:
        raise BundleError(f"{folder} is not a model bundle: {error}") from error
    manifest = bundle.manifest
    if digest != manifest.digests.get(bundle.encoder_name):
        raise BundleError(f"{bundle.weights} is damaged: its hash is not the one in the manifest.")
    if manifest.program != program.name:
        raise BundleError(f"{folder} holds a model for {manifest.program}, not for {program.name}.")
    for question in program.questions:
        if (
            question.name not in manifest.questions
            or manifest.questions[question.name].labels != question.labels
        ):
            raise BundleError(
                f"{folder} does not answer {question.name} with {' or '.join(question.labels)}."
            )
    return bundle
