"""A bundle is a folder: manifest.json, its networks' safetensors, and CARD.md. Loading one runs no code."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from ocula_models.programs.program import Program
from ocula_models.runtime.backbones import BundleError as BundleError
from ocula_models.runtime.backbones import fetch_backbone
from ocula_models.runtime.manifest import Manifest
from ocula_models.runtime.specs import PatchSpec, Spec

SHIPPED = Path(__file__).parent.parent / "weights"
MANIFEST = "manifest.json"
CARD = "CARD.md"


@dataclass(frozen=True)
class StoredNetwork:
    """Equal wherever it is stored, so that bundles share what they have in common."""

    spec: Spec
    digest: str
    file: Path | None = field(compare=False)  # None for a pretrained backbone, which no bundle holds

    def weights(self) -> Path:
        path = self.file or fetch_backbone(self.spec.backbone)
        if file_digest(path) != self.digest:
            raise BundleError(f"{path} is damaged: its hash is not the one in the manifest.")
        return path


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    id: str

    @property
    def networks(self) -> dict[str, StoredNetwork]:
        return {
            role: StoredNetwork(
                encoder.spec,
                self.manifest.digests[role],
                None if isinstance(encoder.spec, PatchSpec) else weights_path(self.folder, role),
            )
            for role, encoder in self.manifest.encoders.items()
        }


def bundle_id(program: str, manifest: bytes) -> str:
    """The manifest holds the weights' digests, so its own hash covers all that decides a result."""
    return f"{program}-{hashlib.sha256(manifest.strip()).hexdigest()[:12]}"


def weights_path(folder: Path, role: str) -> Path:
    return folder / f"{role}.safetensors"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_bundle(program: Program, folder: Path | None = None) -> Bundle:
    """The shipped bundle, unless `folder` names another."""
    folder = folder or SHIPPED / program.name
    try:
        written = (folder / MANIFEST).read_bytes()
        manifest = Manifest.model_validate_json(written)
        bundle = Bundle(folder, manifest, bundle_id(manifest.program, written))
        for network in bundle.networks.values():
            if network.file:
                network.weights()
    except (OSError, ValidationError) as error:
        raise BundleError(f"{folder} is not a model bundle: {error}") from error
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
