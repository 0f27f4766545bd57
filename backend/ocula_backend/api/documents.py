"""A screening as scripts are given it."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy.orm import Session

from ocula_backend.reports.report import Report, versions
from ocula_backend.screenings.capture import CaptureSource
from ocula_backend.screenings.cases import model_results
from ocula_backend.screenings.tables import Case, Screening, Status
from ocula_backend.screenings.warnings import warnings_of
from ocula_models.imaging.field import Circle
from ocula_models.imaging.sides import Eye
from ocula_models.programs import get_program
from ocula_models.runtime.results import CaseResult, Grade, Rejected, Unassigned


class CaseDocument(CaseResult):
    model: str | None  # the bundle's id
    analysis: CaseResult | None = None  # once signed, what the model said


class PhotographDocument(BaseModel):
    id: str
    name: str
    eye: Eye | None
    heat_map: tuple[float, float, float] | None  # left, top and side of the map in the upright original
    region: Circle | None  # of interest, in the upright original
    region_placed: bool  # by a person


class ScreeningDocument(BaseModel):
    id: str
    status: Status
    program: str
    patient_id: str | None
    captured_at: datetime
    captured_by: CaptureSource | None
    received_at: datetime
    held_reason: str | None
    warnings: list[str]
    intake: list[str]
    limits: str  # of the program's model
    cases: list[CaseDocument]
    unassigned: list[Unassigned]
    rejected: list[Rejected]
    photographs: list[PhotographDocument]
    revisions: dict[str, int]
    awaits_signature: bool
    awaits_expert: bool
    report: Report | None  # the latest signed version


class ScreeningPage(BaseModel):
    items: list[ScreeningDocument]
    next: str | None


def documents(session: Session, screenings: Sequence[Screening]) -> list[ScreeningDocument]:
    reports = versions(session, screenings)
    warnings = warnings_of(session, screenings)
    return [_document(each, next(reversed(reports[each.id]), None), warnings[each.id]) for each in screenings]


def _document(screening: Screening, report: Report | None, warnings: list[str]) -> ScreeningDocument:
    results = model_results(screening)
    cases = (_case(case, results.get(case.eye), report) for case in screening.imaged)
    return ScreeningDocument(
        id=screening.id,
        status=Status(screening.status),
        program=screening.program,
        patient_id=screening.patient.record_number if screening.patient else None,
        captured_at=screening.captured_at,
        captured_by=CaptureSource(screening.captured_by) if screening.captured_by else None,
        warnings=warnings,
        received_at=screening.received_at,
        held_reason=screening.held_reason,
        intake=screening.intake,
        limits=get_program(screening.program).limits,
        cases=[case for case in cases if case],
        unassigned=[Unassigned(name=each.name) for each in screening.unassigned],
        rejected=[Rejected(name=each.name, problem=str(each.problem)) for each in screening.rejected],
        photographs=[
            PhotographDocument(
                id=each.id,
                name=each.name,
                eye=each.eye,
                heat_map=seen["square"] if (seen := screening.analysed(each)).get("heat_map") else None,
                region=screening.region_of(each),
                region_placed=each.region is not None,
            )
            for each in screening.photographs
            if each.media_type
        ],
        revisions=screening.revisions,
        awaits_signature=screening.awaits_signature,
        awaits_expert=screening.awaits_expert,
        report=report,
    )


def _case(case: Case, result: CaseResult | None, report: Report | None) -> CaseDocument | None:
    model = case.analysis.bundle if case.analysis else None
    if not (report and report.covers(case)):
        return CaseDocument(**dict(result), model=model) if result else None
    grades = dict(report.eyes[case.eye].labels)
    finding = grades.pop("finding", None)
    # The model's probabilities would pass for the signer's, so they stay under `analysis`.
    return CaseDocument(
        eye=case.eye,
        source="signed",
        status="assessed" if finding else "ungradable",
        finding=finding,
        grades={name: Grade(value=value, probabilities={}) for name, value in grades.items()},
        images=result.images if result else [],
        needs_expert=bool(result and result.needs_expert),
        reasons=result.reasons if result else [],
        checklist=result.checklist if result else {},
        warnings=result.warnings if result else [],
        model=model,
        analysis=result,
    )
