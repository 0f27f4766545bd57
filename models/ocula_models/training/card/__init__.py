"""Write a model card. Every figure in it is computed here, from held-out predictions."""

from collections.abc import Mapping

from ocula_models.programs.program import FINDING, Program
from ocula_models.runtime.bundle import load_bundle
from ocula_models.runtime.manifest import Manifest
from ocula_models.runtime.specs import PatchSpec
from ocula_models.training.card.checks import checks_section, locator_section
from ocula_models.training.card.questions import question_section
from ocula_models.training.card.referrals import referrals_section
from ocula_models.training.encoding import Encoding
from ocula_models.training.recipe import Recipe, SegmenterRecipe
from ocula_models.training.validation import Validation

METHOD = """\
## Method

Photographs are split into {folds} folds by group. A fold is predicted by a head, calibration and threshold
fitted on the other folds. {encoder}

Intervals are 95%: exact for proportions, and by resampling groups for AUC. Exact intervals treat photographs
as independent, so they are too narrow. Probabilities are calibrated for equal numbers of both answers; where
disease is rarer they overstate it.
"""
OWN_ENCODER = """Each fold of the first source is measured by an encoder trained without it. The other folds'
measures, to which its head is fitted, come from their own such encoders. Later sources never train an
encoder, and are measured by the one in this bundle, which learnt from all of the first."""
FROZEN_ENCODER = """The encoder is timm's `{0.backbone}` at {0.size} pixels, frozen. A calibration
and threshold are fitted on scores that are themselves out of fold."""
KEPT_ENCODER = """The encoder is that of the shipped `{}` bundle, whose card credits its data.
Groups that it learnt from are left out of every figure."""
TUNING = """
Folds {} of every source were looked at while the recipe was chosen. "Held out" leaves them out, and
decides whether a question is measured. "All folds" has them too, still predicted out of fold.
"""


def write_card(
    program: Program,
    recipe: Recipe,
    manifest: Manifest,
    encoding: Encoding,
    validations: Mapping[str, Validation],
) -> str:
    sections = [_method(program, recipe), locator_section(program, encoding)]
    for name, fitted in manifest.questions.items():
        if name in validations:
            identify = validations.get(FINDING) if name != FINDING else None
            sections.append(question_section(validations[name], fitted, identify, encoding, recipe))
        else:
            sections.append(
                f"## {name.capitalize()} (provisional)\n\n"
                f"The data had too few labels for it, so it is that of `{load_bundle(program).id}`.\n"
            )
    sections.append(referrals_section(program, recipe, manifest, encoding, validations))
    sections.append(checks_section(program, encoding, recipe) if recipe.encoder else "")
    return "\n".join(filter(None, sections))


def _method(program: Program, recipe: Recipe) -> str:
    if isinstance(recipe.encoder, SegmenterRecipe):
        encoder = OWN_ENCODER
    elif isinstance(recipe.encoder, PatchSpec):
        encoder = FROZEN_ENCODER.format(recipe.encoder)
    else:
        encoder = KEPT_ENCODER.format(recipe.encoder or program.name)
    text = METHOD.format(folds=recipe.folds, encoder=encoder)
    return text + (TUNING.format(" and ".join(map(str, recipe.tuning_folds))) if recipe.tuning_folds else "")
