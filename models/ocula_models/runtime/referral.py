"""Decide whether a case needs an expert, and say why."""

from collections.abc import Collection, Sequence

from ocula_models.imaging.sides import Eye
from ocula_models.programs.program import Program
from ocula_models.runtime.results import Assessment, CaseResult

DEFAULT_THRESHOLD = 0.9
NOT_ASSESSED = {"ungradable": "No photograph of this eye could be graded.", "failed": "The analysis failed."}
UNDER_BOTH_EYES = "The eye looks normal, but one of its photographs was also sent as the other eye."
LOOKS_LIKE_OTHER_EYE = "The eye looks normal, but its photographs look like the other eye."


def refer(
    program: Program,
    assessment: Assessment,
    *,
    eye: Eye | None,
    unread_photographs: int,
    intake: Collection[str] = (),
    doubts: Sequence[str] = (),
    threshold: float = DEFAULT_THRESHOLD,
) -> CaseResult:
    """`unread_photographs` counts the whole visit's: unassigned, rejected, or refused by the checks.

    `doubts` are whatever else the caller knows that speaks against a finding of normal.
    """
    reasons = [NOT_ASSESSED[assessment.status]] if assessment.status in NOT_ASSESSED else []
    if program.is_urgent(assessment.answers):
        reasons.append("The finding is urgent.")
    if assessment.confidence is not None and assessment.confidence < threshold:
        reasons.append(f"The model's confidence is under {threshold:.0%}.")
    reasons += [
        f"The model's {question} is provisional."
        for question, evidence in assessment.evidence.items()
        if evidence == "provisional"
    ]
    if assessment.finding == program.normal and unread_photographs:
        reasons.append("The eye looks normal, but the model did not read every photograph of this visit.")
    reasons += doubts if assessment.finding == program.normal else ()
    reasons += program.refer(assessment)
    reasons += [question.reason for question in program.intake if question.name in intake]
    warnings = _other_eye(assessment, eye) if eye else []
    reasons += [LOOKS_LIKE_OTHER_EYE] if warnings and assessment.finding == program.normal else []
    # The other eye's temporal view would be ticked as this one's nasal view.
    own = [each for each in assessment.images if not warnings or each.looks_like in (None, eye)]
    return CaseResult(
        **dict(assessment),
        eye=eye,
        needs_expert=bool(reasons),
        reasons=reasons,
        checklist=program.checklist(own, eye) if eye else {},
        warnings=warnings,
    )


def _other_eye(assessment: Assessment, eye: Eye) -> list[str]:
    """Only if most say so: a nasal view can pass for the other eye's temporal one."""
    sides = [image for image in assessment.images if image.looks_like]
    others = [image for image in sides if image.looks_like != eye]
    if 2 * len(others) <= len(sides):
        return []
    return [f"{image.name} looks like a {image.looks_like} eye. Check its side." for image in others]
