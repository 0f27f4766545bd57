"""Plus disease, by how much the vessels wind near the disc, on photographs from a phone or a camera."""

from collections.abc import Mapping
from dataclasses import replace

from ocula_models.imaging.arrays import Floats
from ocula_models.imaging.phone import find_any_field
from ocula_models.imaging.prepare import Square
from ocula_models.programs.forms import UNKNOWN
from ocula_models.programs.program import FINDING, Measured, Quality, Question
from ocula_models.programs.rop import ROP
from ocula_models.programs.rop.findings import Findings
from ocula_models.programs.rop.measures import measure_vessels
from ocula_models.runtime.heads import Measures
from ocula_models.runtime.results import Assessment

NO_PLUS, FOUND = {FINDING: "no-plus"}, {FINDING: "plus"}


def measure(outputs: Mapping[str, Floats], square: Square) -> Measured:
    """The disc is the locator's, which a lens's glare does not fool as it does the segmenter."""
    # A hand-held lens turns the view by half a circle, so the picture says nothing of the side.
    return replace(measure_vessels(outputs["vessels"], square, square.disc), looks_like=None)


def check_quality(square: Square, measures: Measures) -> Quality:
    quality = ROP.check_quality(square, measures)
    if not quality.readable or "tortuosity" in measures:
        return quality
    if measures["disc_visible"]:
        return Quality(
            "Too little vessel can be traced around the disc. Focus and retake it.", readable=False
        )
    return Quality("No optic disc is in view, so plus cannot be judged. Centre on the disc.", readable=False)


def labels(findings: Findings) -> dict[str, str]:
    if findings.plus == "plus" or findings.aggressive:
        return FOUND
    return {} if findings.plus == UNKNOWN else NO_PLUS


def adopt(assessment: Assessment) -> dict[str, str]:
    """The model's "no plus" does not tell none from pre-plus, so that stays the signer's to give."""
    return {"plus": "plus"} if assessment.finding == "plus" else {}


PLUS = replace(
    ROP,
    name="plus",
    title="Plus disease",
    shows=None,
    checklist=lambda images, eye: {},
    locate=find_any_field,
    measure=measure,
    check_quality=check_quality,
    questions=(Question(FINDING, ("no-plus", "plus"), urgent=True),),
    wording={"no-plus": "No plus disease", "plus": "Plus disease"},
    limits='"No plus" includes pre-plus, and says nothing about zone or stage. The model measures winding, '
    "not widening, and its confidence comes from a place among normal infants, not from known cases. "
    "It is untested on infants photographed by phone.",
    training_labels={
        "label": {**dict.fromkeys(("normal", "no-plus", "pre-plus"), NO_PLUS), "plus": FOUND, "rop": {}}
    },
    adopt=adopt,
    refer=lambda assessment: [],
    labels=labels,
)
