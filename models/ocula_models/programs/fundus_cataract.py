"""Cataract in adults, by the haze that it casts on a fundus photograph (Jiang et al.'s MECA_CNN)."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ocula_models.imaging.field import find_field
from ocula_models.imaging.landmarks import eye_by_fovea
from ocula_models.imaging.prepare import Square
from ocula_models.programs.acuity import Unit, decimal_acuity
from ocula_models.programs.forms import (
    NO_REFERRAL,
    OTHER_EYE,
    UNKNOWN,
    GradedFindings,
    adopt,
    grade,
    labels,
    within,
)
from ocula_models.programs.labels import Scale
from ocula_models.programs.program import FINDING, Measured, Plan, Program, Quality, Question
from ocula_models.programs.quality import (
    BLANK,
    GLARE,
    TOO_DARK,
    WASHED_OUT,
    brightness,
    glare_free,
    judge,
    sample,
    tonal_range,
    unclipped,
)
from ocula_models.runtime.heads import Measures

POOR_SIGHT = 0.3  # decimal; under it, surgery is considered
NORMAL, CATARACT = {FINDING: "normal"}, {FINDING: "cataract"}
SEVERITIES = {severity: CATARACT | {"severity": severity} for severity in ("mild", "moderate-severe")}


class Findings(GradedFindings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    finding: Literal["normal", "cataract", "cannot-determine"] = Field(title="Lens")
    severity: Literal["mild", "moderate-severe", "cannot-determine"] | None = grade("Severity")
    acuity: str | None = Field(default=None, max_length=20, title="Best-corrected acuity")
    acuity_unit: Unit | None = Field(default=None, title="Unit of acuity")

    @model_validator(mode="after")
    def _readable(self) -> Self:
        _ = self.poor_sight
        return self

    @property
    def poor_sight(self) -> bool | None:
        """None where acuity was not measured."""
        return decimal_acuity(self.acuity, self.acuity_unit) < POOR_SIGHT if self.acuity else None


def plan(findings: Findings) -> Plan:
    if findings.finding == UNKNOWN:
        return within(28, "Photograph again or examine at the slit lamp")
    if findings.finding == "normal":
        return within(28, "Refer for poor sight without cataract") if findings.poor_sight else NO_REFERRAL
    if findings.poor_sight:
        return within(90, "Refer to consider cataract surgery")
    if findings.poor_sight is None:
        return within(90, "Measure best-corrected acuity")
    if findings.severity != "mild":
        return within(90, "Examine the retina behind the cataract")
    return within(365, "Examine again", refers=False)


def check_quality(square: Square, measures: Measures) -> Quality:
    """Blur is what a cataract causes, so it cannot count as a fault."""
    pixels = sample(square)
    return judge(
        [
            (brightness(pixels), 45, 12, TOO_DARK),
            (glare_free(pixels), 0.92, 0.6, GLARE),
            (unclipped(pixels), 0.8, 0.4, WASHED_OUT),
            (tonal_range(pixels), 4, 4, BLANK),
        ]
    )


FUNDUS_CATARACT = Program(
    name="fundus-cataract",
    title="Cataract on fundus photographs",
    reads="adult-fundus",
    wrong_kind="This does not look like an adult's fundus photograph. Check the program, or retake it.",
    locate=find_field,
    not_located="No single round fundus field was found. Retake it with one retina lit and centred.",
    measure=lambda outputs, square: Measured({}, {}, looks_like=eye_by_fovea(square)),
    check_quality=check_quality,
    questions=(Question(FINDING, ("normal", "cataract")), Question("severity", ("mild", "moderate-severe"))),
    wording={
        "normal": "No cataract seen",
        "cataract": "Cataract",
        "mild": "mild",
        "moderate-severe": "moderate to severe",
    },
    limits="Severity grades the photograph and is no measurement of visual acuity. Poor focus, or a cloudy "
    "cornea or vitreous, looks like cataract. The retina is not screened for disease.",
    training_labels={
        "label": {"normal": NORMAL, "other-disease": NORMAL, "cataract": CATARACT, **SEVERITIES},
        "severity": SEVERITIES,
        "score": Scale(
            {0: NORMAL | {"severity": "mild"}, 2: SEVERITIES["mild"], 5: SEVERITIES["moderate-severe"]}, 10
        ),
    },
    form=Findings,
    adopt=adopt,
    labels=labels,
    plan=plan,
    not_imaged=OTHER_EYE,
)
