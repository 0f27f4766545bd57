"""Retinopathy of prematurity, on an infant's wide-field fundus photographs."""

from ocula_models.imaging.field import find_field
from ocula_models.programs.program import FINDING, IntakeQuestion, Program, Question
from ocula_models.programs.rop.findings import Findings, labels
from ocula_models.programs.rop.measures import measure
from ocula_models.programs.rop.plan import INADEQUATE, plan
from ocula_models.programs.rop.quality import check_quality
from ocula_models.programs.rop.views import checklist
from ocula_models.runtime.results import Assessment

MIN_VIEWS = 3
MARKED_TORTUOSITY = 1.018  # the most that a normal eye showed in the shipped model's tuning folds
NORMAL = {FINDING: "normal"}
FOUND = {FINDING: "rop"}
MINOR = FOUND | {"severity": "minor"}
SEVERE = FOUND | {"severity": "severe"}


def refer(assessment: Assessment) -> list[str]:
    if assessment.finding != "normal":
        return []
    reasons = []
    if assessment.views < MIN_VIEWS:
        reasons.append("The eye looks normal, but from fewer than three distinct views.")
    if "tortuosity" not in assessment.measures:
        reasons.append(
            "The eye looks normal, but no view shows the disc and its vessels well enough to judge plus."
        )
    elif assessment.measures["tortuosity"] > MARKED_TORTUOSITY:
        reasons.append("No ROP was found, but the vessels wind more than a normal eye's.")
    return reasons


def adopt(assessment: Assessment) -> dict[str, str]:
    """The model's labels name no zone, and "ROP" names no stage: those stay the signer's to give."""
    if assessment.finding != "normal":
        return {}
    return {"stage": "0", "plus": "none"} if "tortuosity" in assessment.measures else {"stage": "0"}


ROP = Program(
    name="rop",
    title="Retinopathy of prematurity",
    reads="infant-fundus",
    shows="front-of-eye",
    checklist=checklist,
    wrong_kind="This does not look like an infant's retina. Check the program, or retake it.",
    locate=find_field,
    not_located="No single round fundus field was found. Retake it with one retina lit and centred.",
    measure=measure,
    check_quality=check_quality,
    reported_measures={
        "tortuosity": "Vessel tortuosity (1 is straight)",
        "tortuosity_percentile": "Its percentile among normal infants",
    },
    questions=(Question(FINDING, ("normal", "rop")), Question("severity", ("minor", "severe"), urgent=True)),
    wording={"normal": "No ROP seen", "rop": "ROP", "minor": "minor", "severe": "severe"},
    limits="The model finds only what is in view, and a stage 1 or 2 ridge mostly lies in the periphery.",
    training_labels={
        "label": {
            "normal": NORMAL,
            "rop": FOUND,
            "minor": MINOR,
            "severe": SEVERE,
            "plus": SEVERE,
            "pre-plus": {},
        },
        "severity": {"minor": MINOR, "severe": SEVERE},
        "stage": {"0": NORMAL, "1": MINOR, "2": MINOR, "3": SEVERE, "4": SEVERE, "5": SEVERE, "laser": {}},
    },
    intake=(
        IntakeQuestion(
            "treated",
            "Treated for ROP before",
            "The infant was treated for ROP before.",
            "treatment",
            lasts=True,
        ),
    ),
    form=Findings,
    adopt=adopt,
    refer=refer,
    labels=labels,
    plan=plan,
    not_imaged=INADEQUATE,
)
