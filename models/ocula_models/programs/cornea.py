"""Keratitis and other corneal disease, on slit-lamp and phone close-ups (Li et al., 2021)."""

from typing import Literal

from pydantic import Field

from ocula_models.imaging.prepare import Square, whole_frame
from ocula_models.programs.forms import NO_REFERRAL, OTHER_EYE, GradedFindings, adopt, grade, labels, within
from ocula_models.programs.program import FINDING, IntakeQuestion, Plan, Program, Quality, Question
from ocula_models.programs.quality import (
    BLURRED,
    GLARE,
    TOO_DARK,
    WASHED_OUT,
    brightness,
    focus,
    glare_free,
    judge,
    sample,
    unclipped,
)
from ocula_models.runtime.heads import Measures

ABNORMAL = {FINDING: "abnormal"}
KINDS = {kind: ABNORMAL | {"kind": kind} for kind in ("other", "keratitis")}
CASUALTY = within(0, "Send to eye casualty", urgent=True)
TRIAGE = within(1, "Have an ophthalmologist triage the eye")


class Findings(GradedFindings):
    finding: Literal["normal", "abnormal", "cannot-determine"] = Field(title="Cornea")
    kind: Literal["other", "keratitis", "cannot-determine"] | None = grade("Kind of abnormality")
    pain: Literal["no", "yes"] | None = Field(default=None, title="Pain")
    redness: Literal["no", "yes"] | None = Field(default=None, title="Redness")
    contact_lenses: Literal["no", "yes"] | None = Field(default=None, title="Contact lenses")


def plan(findings: Findings) -> Plan:
    """An early infiltrate may not show on a photograph, so symptoms outweigh a normal one."""
    wearer = findings.contact_lenses == "yes"
    if "yes" in (findings.pain, findings.redness):
        return CASUALTY
    if findings.finding == "normal":
        return TRIAGE if wearer else NO_REFERRAL
    return TRIAGE if findings.kind == "other" and not wearer else CASUALTY


def check_quality(square: Square, measures: Measures) -> Quality:
    pixels = sample(square)
    return judge(
        [
            (brightness(pixels), 35, 6, TOO_DARK),
            (glare_free(pixels), 0.92, 0.6, GLARE),
            (unclipped(pixels), 0.8, 0.4, WASHED_OUT),
            (focus(square), 2, 1.2, BLURRED),
            (len(square.pixels) / square.reach / square.zoom, 150, 50, "The eye is too small. Move closer."),
        ]
    )


CORNEA = Program(
    name="cornea",
    title="Keratitis and the cornea",
    reads="front-of-eye",
    wrong_kind="This does not look like a close-up of an eye. Check the program, or retake it.",
    region="cornea",
    locate=whole_frame,
    not_located="No cornea was found. Retake it with the lids held open, or place the circle.",
    check_quality=check_quality,
    questions=(
        Question(FINDING, ("normal", "abnormal")),
        Question("kind", ("other", "keratitis"), urgent=True),
    ),
    wording={
        "normal": "Normal cornea",
        "abnormal": "Abnormal cornea",
        "other": "not keratitis",
        "keratitis": "keratitis",
    },
    limits="It judges the cornea alone: a normal one may have a cataract behind it. Pain, redness or "
    "contact-lens wear outweighs a normal photograph.",
    training_labels={"label": {"normal": {FINDING: "normal"}, "abnormal": ABNORMAL, **KINDS}, "kind": KINDS},
    intake=(
        IntakeQuestion("pain", "An eye hurts", "The patient has pain.", "pain", urgent=CASUALTY),
        IntakeQuestion("redness", "An eye is red", "The patient has a red eye.", "redness", urgent=CASUALTY),
        IntakeQuestion(
            "contact_lenses", "Wears contact lenses", "The patient wears contact lenses.", "contact_lenses"
        ),
    ),
    form=Findings,
    adopt=adopt,
    labels=labels,
    plan=plan,
    not_imaged=OTHER_EYE,
)
