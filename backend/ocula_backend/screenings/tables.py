from datetime import date, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from ocula_backend.accounts.access import OfHospital
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core.database import CreatedAt, Id, Immutable, Table
from ocula_backend.patients.identity import Details
from ocula_backend.patients.tables import Patient
from ocula_models.imaging.field import Circle
from ocula_models.imaging.sides import EYES, Eye
from ocula_models.runtime.results import Assessment


class Status(StrEnum):
    HELD = "held"
    ANALYSING = "analysing"
    NEEDS_EYE = "needs-eye"
    AMENDED = "amended"
    FINAL = "final"
    PRELIMINARY = "preliminary"


class Photograph(OfHospital, Table):
    __tablename__ = "photographs"

    screening_id: Mapped[str] = mapped_column(ForeignKey("screenings.id"), index=True)
    position: Mapped[int]
    name: Mapped[str]
    eye: Mapped[Eye | None] = mapped_column(String)
    sha256: Mapped[str] = mapped_column(index=True)
    size: Mapped[int] = mapped_column(BigInteger)
    media_type: Mapped[str | None]  # None if it was refused from its header; its bytes are then not kept
    problem: Mapped[str | None]  # why it is rejected
    drawn: Mapped[bool] = mapped_column(default=False)
    frame: Mapped[int | None]  # which of its file's pictures it is
    file_id: Mapped[str | None]  # for a later frame, the photograph under whose id the file is kept
    captured_at: Mapped[datetime | None]  # as its header says
    names: Mapped[dict[str, Any] | None] = mapped_column(
        JSON(none_as_null=True)
    )  # Details, as its header says
    width: Mapped[int | None]  # of the upright original; set once it has a preview
    height: Mapped[int | None]
    # Where a person placed the region of interest in the upright original: its "x", "y" and "radius".
    region: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))

    @property
    def named(self) -> Details:
        return Details.model_validate(self.names or {})

    @property
    def original_key(self) -> str:
        return f"originals/{self.screening_id[:2]}/{self.screening_id}/{self.file_id or self.id}"

    @property
    def preview_key(self) -> str:
        return f"views/{self.screening_id[:2]}/{self.screening_id}/{self.id}.jpg"


class Analysis(Immutable, Table):
    __tablename__ = "analyses"
    __table_args__ = (UniqueConstraint("case_id", "revision", "bundle"),)

    id: Mapped[Id]
    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"))
    revision: Mapped[int]
    bundle: Mapped[str]
    created_at: Mapped[CreatedAt]
    result: Mapped[dict[str, Any]]  # an Assessment
    # By photograph id: its "position" among the result's images, the "region" that was analysed, and any
    # "heat_map" key with the "square" (left, top, side) that the map covers in the upright original.
    photographs: Mapped[dict[str, Any]]

    @property
    def assessment(self) -> Assessment:
        return Assessment.model_validate(self.result)


class Case(Table):
    __tablename__ = "cases"
    __table_args__ = (UniqueConstraint("screening_id", "eye"),)

    id: Mapped[Id]
    screening_id: Mapped[str] = mapped_column(ForeignKey("screenings.id"))
    eye: Mapped[Eye] = mapped_column(String)
    revision: Mapped[int]
    signed_diseased: Mapped[bool]  # whether it stood signed so when this revision began
    analyses: Mapped[list[Analysis]] = relationship(lazy="selectin", order_by=Analysis.created_at)

    @property
    def analysis(self) -> Analysis | None:
        """Of the photographs as they are now."""
        return next((each for each in reversed(self.analyses) if each.revision == self.revision), None)


class Screening(OfHospital, Table):
    __tablename__ = "screenings"
    __table_args__ = (
        UniqueConstraint("hospital_id", "idempotency_key"),
        Index(None, "hospital_id", "received_at", "id"),
        Index(None, "hospital_id", "awaits_signature", "urgency", "received_at"),
        Index(None, "hospital_id", "awaits_expert", "urgency", "received_at"),
    )

    # None only while held.
    patient_id: Mapped[str | None] = mapped_column(ForeignKey("patients.id"), index=True)
    program: Mapped[str]
    captured_at: Mapped[datetime]
    captured_by: Mapped[str | None]  # a CaptureSource; None if stored before revision 0003
    received_at: Mapped[CreatedAt]
    intake: Mapped[list[str]]  # the intake questions that were answered yes
    held_reason: Mapped[str | None]
    idempotency_key: Mapped[str | None]
    fingerprint: Mapped[str]
    # Derived by `workflows.state.refresh`, and stored so that lists can filter and sort in SQL.
    status: Mapped[str] = mapped_column(default=Status.ANALYSING)
    pending: Mapped[bool] = mapped_column(default=True)
    awaits_signature: Mapped[bool] = mapped_column(default=True)
    awaits_expert: Mapped[bool] = mapped_column(default=False)
    urgency: Mapped[int] = mapped_column(default=0)

    hospital: Mapped[Hospital] = relationship(lazy="joined", innerjoin=True)
    patient: Mapped[Patient | None] = relationship(lazy="selectin")
    photographs: Mapped[list[Photograph]] = relationship(lazy="selectin", order_by=Photograph.position)
    cases: Mapped[list[Case]] = relationship(lazy="selectin")

    def photographs_of(self, eye: Eye | None) -> list[Photograph]:
        return [photograph for photograph in self.photographs if photograph.eye == eye]

    def analysed(self, photograph: Photograph) -> dict[str, Any]:
        """What its eye's current analysis holds on a photograph; empty until there is one."""
        analysis = next((case.analysis for case in self.cases if case.eye == photograph.eye), None)
        return dict(analysis.photographs.get(photograph.id, {})) if analysis else {}

    def region_of(self, photograph: Photograph) -> Circle | None:
        """Where a person placed it, or else where the current analysis found it."""
        seen = self.analysed(photograph)
        if region := photograph.region or seen.get("region"):
            return Circle(**region)
        if square := seen.get("square"):  # all that analyses stored before revision 0002 hold
            left, top, side = square
            return Circle.filling((left, top, left + side, top + side))
        return None

    @property
    def captured_on(self) -> date:
        return self.hospital.date_of(self.captured_at)

    @property
    def imaged(self) -> list[Case]:
        """Right first. A case whose photographs all moved away is kept, but its eye is not imaged."""
        return [case for eye in EYES for case in self.cases if case.eye == eye and self.photographs_of(eye)]

    @property
    def unassigned(self) -> list[Photograph]:
        return [photograph for photograph in self.photographs_of(None) if not photograph.problem]

    @property
    def rejected(self) -> list[Photograph]:
        return [photograph for photograph in self.photographs if photograph.problem]

    @property
    def revisions(self) -> dict[str, int]:
        return {case.eye: case.revision for case in self.imaged}
