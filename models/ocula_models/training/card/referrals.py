"""The card's section on the cases that would skip the expert queue, by the very rules that serve a visit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ocula_models.evaluation.statistics import Proportion
from ocula_models.programs.program import FINDING, Program
from ocula_models.runtime.assessment import assess
from ocula_models.runtime.heads import FittedQuestion
from ocula_models.runtime.manifest import Manifest
from ocula_models.runtime.referral import DEFAULT_THRESHOLD, refer
from ocula_models.runtime.results import CaseResult, ImageResult
from ocula_models.training.card.layout import selections, table
from ocula_models.training.encoding import Encoding
from ocula_models.training.recipe import Recipe
from ocula_models.training.scoring import Scored
from ocula_models.training.validation import Validation, as_eyes, unseen

INTRO = f"""\
## Cases that skip the expert queue

A case is {{}}, with no yes to an intake question, at a confidence threshold of {DEFAULT_THRESHOLD}. It is
wrong if any answer differs from a label that it has. A clinician still reads and signs every case.
"""


def referrals_section(
    program: Program,
    recipe: Recipe,
    manifest: Manifest,
    encoding: Encoding,
    validations: Mapping[str, Validation],
) -> str:
    passed = {
        each.example.path
        for each, kind in encoding.kinds
        if kind == program.reads and each.encoded.quality.readable
    }
    by_group = recipe.questions[FINDING].eye_size > 1

    def questions(fold: int) -> dict[str, FittedQuestion]:
        return {
            name: validations[name].without_fold[fold].model_copy(update={"evidence": fitted.evidence})
            if name in validations
            else fitted
            for name, fitted in manifest.questions.items()
        }

    def judge(eye: Sequence[Scored]) -> CaseResult:
        photographs = [
            (
                ImageResult(name="", used=usable, problem=each.encoded.quality.problem, roi=None),
                each.encoded if usable else None,
            )
            for each in eye
            for usable in [each.example.path in passed]
        ]
        assessment = assess(program, questions(eye[0].example.fold), {}, photographs)
        return refer(program, assessment, eye=None, unread_photographs=assessment.unread)

    cases = defaultdict(list)
    for scored in encoding.sources:
        known = [each for each in unseen(scored, encoding.seen) if FINDING in each.example.answers]
        for eye in as_eyes(program.questions[0], known) if by_group else ([each] for each in known):
            cases[eye[0].example.source].append((eye[0].example, judge(eye)))
    rows = []
    for title, folds in selections(recipe).items():
        for source, judged in cases.items():
            kept = [(example, case) for example, case in judged if example.fold in folds]
            wrong = [
                any(example.answers.get(name, answer) != answer for name, answer in case.answers.items())
                for example, case in kept
                if not case.needs_expert
            ]
            rows.append([title, source, str(Proportion(len(wrong), len(kept))), str(Proportion.of(wrong))])
    intro = INTRO.format("a group's photographs with one label" if by_group else "one photograph")
    return f"{intro}\n{table(['', 'Source', 'Skip it', 'Wrong among those'], rows)}" if rows else ""
