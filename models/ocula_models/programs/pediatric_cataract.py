"""Cataract in children, on slit-lamp photographs (Liu et al., 2017)."""

from typing import Literal

from pydantic import Field

from ocula_models.imaging.lens import find_lens
from ocula_models.imaging.prepare import Square
from ocula_models.programs.forms import NO_REFERRAL, UNKNOWN, GradedFindings, adopt, grade, labels, within
from ocula_models.programs.program import FINDING, IntakeQuestion, Plan, Program, Quality, Question
from ocula_models.programs.quality import (
    BLANK,
    BLURRED,
    focus,
    judge,
    sample,
    textured,
    tonal_range,
    unclipped,
)
from ocula_models.runtime.heads import Measures

NEWBORN_DAYS = 28
INFANT_DAYS = 365
SPECIALIST = "Refer to a pediatric ophthalmologist"
WHITE_PUPIL = within(1, "Refer the white pupil to a pediatric ophthalmologist", urgent=True)
CATARACT = {FINDING: "cataract"}
GRADES = (
    Question("area", ("limited", "extensive")),
    Question("density", ("transparent", "dense")),
    Question("location", ("peripheral", "central")),
)


class Findings(GradedFindings):
    finding: Literal["normal", "cataract", "cannot-determine"] = Field(title="Lens")
    area: Literal["limited", "extensive", "cannot-determine"] | None = grade(
        "Area (extensive: over half the pupil)"
    )
    density: Literal["transparent", "dense", "cannot-determine"] | None = grade(
        "Density (dense: blocks light fully)"
    )
    location: Literal["peripheral", "central", "cannot-determine"] | None = grade(
        "Location (central: covers the axis fully)"
    )
    white_pupil: Literal["no", "yes"] | None = Field(default=None, title="White pupil")
    age_days: int | None = Field(default=None, ge=0, title="Age in days")


def plan(findings: Findings) -> Plan:
    """What cannot be determined, the child's age included, counts as the worse case."""
    if findings.white_pupil == "yes":
        return WHITE_PUPIL
    if findings.finding == "normal":
        return NO_REFERRAL
    if (findings.density, findings.location) == ("transparent", "peripheral"):
        return within(28, SPECIALIST)
    action = "Examine at the slit lamp" if findings.finding == UNKNOWN else SPECIALIST
    age = findings.age_days
    if age is not None and age > INFANT_DAYS:
        return within(7, action)
    return within(7 if age is not None and age <= NEWBORN_DAYS else 3, action, urgent=True)


def check_quality(square: Square, measures: Measures) -> Quality:
    """A clear lens is black, so darkness is no fault here."""
    pixels = sample(square)
    return judge(
        [
            (tonal_range(pixels), 12, 12, BLANK),
            (textured(pixels), 0.35, 0.35, BLANK),
            (focus(square), 1.6, 0, BLURRED),
            (unclipped(pixels), 0.55, 0.35, "Washed out, or hidden by glare. Retake it with less light."),
            (len(square.pixels) / square.zoom, 80, 16, "The pupil is small. Dilate it or move closer."),
        ]
    )


PEDIATRIC_CATARACT = Program(
    name="pediatric-cataract",
    title="Pediatric cataract",
    reads="front-of-eye",
    wrong_kind="This does not look like a close-up of an eye. Check the program, or retake it.",
    region="lens",
    locate=find_lens,
    not_located="No lens was found. Retake it with the pupil centred, or place the circle.",
    check_quality=check_quality,
    questions=(Question(FINDING, ("normal", "cataract")), *GRADES),
    wording={"normal": "No cataract seen", "cataract": "Cataract"}
    | {label: label for question in GRADES for label in question.labels},
    limits="The model has seen very few clear lenses of children, and can miss a small or faint opacity.",
    training_labels={
        "label": {
            "normal": {FINDING: "normal"},
            **dict.fromkeys(("cataract", "immature", "mature"), CATARACT),
        },
        **{each.name: {label: CATARACT | {each.name: label} for label in each.labels} for each in GRADES},
    },
    intake=(
        IntakeQuestion(
            "white_pupil",
            "A white pupil was seen",
            "A white pupil was seen.",
            "white_pupil",
            urgent=WHITE_PUPIL,
        ),
    ),
    form=Findings,
    adopt=adopt,
    labels=labels,
    plan=plan,
    not_imaged=within(7, "Photograph or examine the eye that was not imaged"),
)
