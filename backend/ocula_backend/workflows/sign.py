"""Sign a screening's report, or amend a signed one."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Permission, Principal, fetch
from ocula_backend.core import clock
from ocula_backend.core.errors import ConflictError, ForbiddenError, InvalidError
from ocula_backend.core.text import Day, Paragraph
from ocula_backend.reports.next_step import parse_findings, propose, with_date
from ocula_backend.reports.report import PatientDetails, Report, SignedEye, latest
from ocula_backend.reports.tables import Reading, ReportVersion
from ocula_backend.screenings.cases import model_results
from ocula_backend.screenings.tables import Screening
from ocula_backend.workflows.state import refresh
from ocula_models.imaging.sides import Eye
from ocula_models.programs import get_program


class Signature(BaseModel):
    model_config = ConfigDict(extra="forbid")

    revisions: dict[Eye, int]  # as the signer saw them
    model_seen: list[Eye] = []  # the eyes whose model result the signer saw
    amends: int = 0  # the version that the signer saw, or 0 if there was none
    findings: dict[Eye, dict[str, Any]]
    comment: Paragraph = ""
    due_on: Day | None = None  # in place of the proposed date
    date_reason: Paragraph = ""
    amendment_reason: Paragraph = ""


def sign(session: Session, *, principal: Principal, screening_id: str, signature: Signature) -> Screening:
    screening = fetch(session, principal, Screening, screening_id, to=Permission.SIGN)
    if principal.user_id is None:
        raise ForbiddenError("Only a person signs.")
    if screening.held_reason or screening.patient is None:
        raise ConflictError("This screening is held. Settle whose photographs these are before signing.")
    _check_nothing_changed(screening, latest(session, screening), signature)
    findings = parse_findings(screening, signature.findings)
    next_step = with_date(screening, propose(screening, findings), signature.due_on, signature.date_reason)
    program, results = get_program(screening.program), model_results(screening)
    as_expert = principal.may(Permission.REVIEW, screening.hospital_id)
    eyes: dict[str, SignedEye] = {}
    for case in screening.imaged:
        analysis = case.analysis
        eyes[case.eye] = signed = SignedEye(
            revision=case.revision,
            findings=findings[case.eye].model_dump(mode="json"),
            labels=program.labels(findings[case.eye]),
            analysis_id=analysis.id if analysis else None,
            model=analysis.bundle if analysis else None,
            model_seen=analysis is not None and case.eye in signature.model_seen,
            needed_expert=case.eye not in results or results[case.eye].needs_expert,
        )
        session.add(
            Reading(
                case_id=case.id,
                revision=case.revision,
                user_id=principal.user_id,
                as_expert=as_expert,
                committed=True,
                findings=signed.findings,
                finding=signed.labels.get("finding"),
            )
        )
    patient = screening.patient
    report = Report(
        version=signature.amends + 1,
        signed_by=principal.name,
        signed_at=clock.now(),
        read_by_expert=as_expert,
        amendment_reason=signature.amendment_reason,
        hospital=screening.hospital.name,
        patient=PatientDetails(
            patient_id=patient.record_number, patient_name=patient.name, birth_date=patient.birth_date
        ),
        captured_at=screening.captured_at,
        eyes=eyes,
        next_step=next_step,
        comment=signature.comment,
    )
    content = report.model_dump(mode="json")
    session.add(
        ReportVersion(
            screening_id=screening.id, version=report.version, user_id=principal.user_id, content=content
        )
    )
    refresh(session, screening)
    principal.record(
        session, "report.amended" if signature.amends else "report.signed", screening, version=report.version
    )
    return screening


def _check_nothing_changed(screening: Screening, report: Report | None, signature: Signature) -> None:
    if screening.unassigned and not screening.imaged:
        raise ConflictError("No photograph has an eye yet. Assign them before signing.")
    if signature.revisions != screening.revisions:
        raise ConflictError(
            "The photographs, their patient or their date changed meanwhile. Look again, then sign."
        )
    if signature.amends != (report.version if report else 0):
        signed = (
            f"{report.signed_by} has signed version {report.version}" if report else "No version is signed"
        )
        raise ConflictError(f"{signed}. Read the report as it stands, then sign again if it needs a change.")
    if report and not signature.amendment_reason:
        raise InvalidError("amendment_reason: An amendment needs a reason.")
