"""A screening's status and its place in the lists, derived in one place after every change."""

from collections.abc import Collection
from enum import IntEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from ocula_backend.core.jobs import Job
from ocula_backend.reports.report import Report, latest
from ocula_backend.reports.tables import Reading
from ocula_backend.screenings.cases import model_results, revise
from ocula_backend.screenings.tables import Case, Screening, Status
from ocula_models.imaging.sides import EYES
from ocula_models.programs import get_program
from ocula_models.programs.program import FINDING


class Urgency(IntEnum):
    ROUTINE = 0
    NOT_NORMAL = 1
    URGENT = 2


def refresh(session: Session, screening: Screening) -> None:
    """The caller holds the screening's lock."""
    program, results, report = (
        get_program(screening.program),
        model_results(screening),
        latest(session, screening),
    )
    signed = report if report and is_current(report, screening) else None
    previews_due = session.scalar(select(Job.id).where(Job.subject == screening.id).limit(1))
    screening.pending = previews_due is not None or len(results) < len(screening.imaged)
    screening.status = _status(screening, signed)
    screening.awaits_signature = signed is None or bool(
        screening.held_reason or screening.unassigned or late_disagreements(signed, screening)
    )
    screening.awaits_expert = any(
        case.eye in results and results[case.eye].needs_expert and not _read_by_expert(session, case)
        for case in screening.imaged
    )
    # A signer answers the intake questions again, and the next step then speaks for them.
    told = report is None and any(each.urgent for each in program.intake if each.name in screening.intake)
    found = any(program.is_urgent(result.answers) for result in results.values())
    # What a person signed as urgent stays so until it is amended, whatever became of the photographs.
    if told or found or (report and report.next_step.urgent):
        screening.urgency = Urgency.URGENT
    else:
        normal = [result.finding for result in results.values()] == [program.normal] * len(EYES)
        settled = not (screening.unassigned or any(case.signed_diseased for case in screening.cases))
        screening.urgency = Urgency.ROUTINE if normal and settled else Urgency.NOT_NORMAL


def analyse_again(session: Session, screening: Screening, eyes: Collection[str | None]) -> None:
    report, normal = latest(session, screening), get_program(screening.program).normal
    for eye in (eye for eye in EYES if eye in eyes):
        signed = report.eyes[eye].labels if report and eye in report.eyes else {}
        revise(session, screening, eye, signed_diseased=signed.get(FINDING, normal) != normal)
    refresh(session, screening)


def is_current(report: Report, screening: Screening) -> bool:
    return {eye: signed.revision for eye, signed in report.eyes.items()} == screening.revisions


def late_disagreements(report: Report, screening: Screening) -> list[Case]:
    """Eyes that were signed without sight of the model's answer, in which it finds more than the signer."""
    program = get_program(screening.program)
    worse = {(question.name, question.labels[1]) for question in program.questions}
    return [
        case
        for case in screening.imaged
        if case.analysis
        and report.covers(case)
        and not report.eyes[case.eye].model_seen
        and (case.analysis.assessment.answers.items() & worse) - report.eyes[case.eye].labels.items()
    ]


def _status(screening: Screening, signed: Report | None) -> Status:
    if screening.held_reason:
        return Status.HELD
    if screening.pending:
        return Status.ANALYSING
    if screening.unassigned:
        return Status.NEEDS_EYE
    if signed:
        return Status.AMENDED if signed.version > 1 else Status.FINAL
    return Status.PRELIMINARY


def _read_by_expert(session: Session, case: Case) -> bool:
    conditions = (
        Reading.case_id == case.id,
        Reading.revision == case.revision,
        Reading.as_expert,
        Reading.committed,
    )
    return session.scalar(select(Reading.id).where(*conditions).limit(1)) is not None
