"""The demo's hospital, account and invented patients. Results come from the worker, as any other's do."""

import hashlib
import io
import secrets
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from pathlib import Path

from ocula.demo.drawing import draw_eye
from ocula_backend.accounts.credentials import principal_of
from ocula_backend.accounts.hospitals import NewHospital, add_hospital, find_hospital
from ocula_backend.accounts.passwords import hash_password
from ocula_backend.accounts.tables import Role
from ocula_backend.accounts.users import NewUser, grant
from ocula_backend.core import clock
from ocula_backend.core.settings import Settings
from ocula_backend.core.site import Site
from ocula_backend.patients.registry import find_patient
from ocula_backend.screenings.uploads import Upload
from ocula_backend.workflows.receive import Visit, receive
from ocula_models.imaging.folders import files_under
from ocula_models.imaging.sides import Eye

EMAIL = "demo@example.org"
HOSPITAL = "Demo hospital"


@dataclass(frozen=True)
class Infant:
    name: str
    eyes: dict[Eye, dict[str, float]]  # how each is drawn
    intake: tuple[str, ...] = ()
    unnamed_view: bool = False
    adult_retina: bool = False


INFANTS = {
    "DEMO-001": Infant("Amara Example", {"right": {}, "left": {}}),
    "DEMO-002": Infant("Bo Sample", {"right": {"ridge": 0.2}, "left": {}}),
    "DEMO-003": Infant(
        "Chidi Placeholder", {"right": {"ridge": 1, "winding": 1}, "left": {"ridge": 0.7, "winding": 0.6}}
    ),
    "DEMO-004": Infant("Dalia Invented", {"right": {}, "left": {}}, unnamed_view=True),
    "DEMO-005": Infant("Emre Fictional", {"right": {}}, intake=("treated",), adult_retina=True),
}


def demo_settings(settings: Settings) -> Settings:
    """Never the real database, broker or file store, whatever the environment says."""
    own = {
        "data_dir": settings.data_dir / "demo",
        "database_url": None,
        "broker_url": None,
        "storage_url": None,
    }
    return settings.model_copy(update=own)


def draw_samples(folder: Path) -> frozenset[str]:
    """Write each infant's pictures. Only these very bytes skip the checks of kind and quality."""
    for parent in (folder.parent.parent, folder.parent):
        parent.mkdir(0o700, parents=True, exist_ok=True)
    digests = set()
    for number, (record_number, infant) in enumerate(INFANTS.items()):
        (folder / record_number).mkdir(parents=True, exist_ok=True)
        for eye, drawn_as in infant.eyes.items():
            for view, jpeg in draw_eye(eye, seed=2 * number + (eye == "left"), **drawn_as).items():
                side = "" if infant.unnamed_view and (eye, view) == ("left", "nasal") else f"-{eye}"
                (folder / record_number / f"drawn{side}-{view}.jpg").write_bytes(jpeg)
                digests.add(hashlib.sha256(jpeg).hexdigest())
    return frozenset(digests)


def seed(site: Site, pictures: Path) -> str:
    """Add whatever is missing, and return this start's new password."""
    password = secrets.token_urlsafe(12)
    password_hash = hash_password(password)
    with site.db.write() as session:
        hospital = find_hospital(session, HOSPITAL) or add_hospital(
            session, new=NewHospital(hospital=HOSPITAL), actor="demo"
        )
        user = grant(
            session,
            new=NewUser(name="Demo account", email=EMAIL),
            hospital=hospital,
            roles=list(Role),
            actor="demo",
        )
        user.password_hash, user.operator = password_hash, True
        principal = principal_of(user)
        missing = [
            each
            for each in INFANTS
            if not find_patient(session, principal=principal, hospital=hospital, record_number=each)
        ]
    for age, record_number in enumerate(missing, start=5):
        infant = INFANTS[record_number]
        uploads = [
            Upload(path.name, io.BytesIO(path.read_bytes())) for path in files_under(pictures / record_number)
        ]
        if infant.adult_retina:  # scikit-image's CC0 photograph is real, so it meets every check
            uploads.append(
                Upload(
                    "adult-retina-left.jpg",
                    io.BytesIO((files("skimage") / "data" / "retina.jpg").read_bytes()),
                )
            )
        born = (clock.now() - timedelta(weeks=age)).date()
        visit = Visit(
            program="rop",
            patient_id=record_number,
            patient_name=infant.name,
            birth_date=born,
            intake=infant.intake,
        )
        receive(site, principal=principal, visit=visit, uploads=uploads)
    return password
