"""Screen files on disk, with no server: what `ocula screen` does."""

from collections.abc import Sequence

from pydantic import BaseModel

from ocula_models.imaging.sides import EYES
from ocula_models.runtime.cascade import Cascade, Examined, Source
from ocula_models.runtime.files import NamedFile
from ocula_models.runtime.referral import UNDER_BOTH_EYES, refer
from ocula_models.runtime.results import CaseResult, Rejected, Unassigned

BATCH = 32  # files held in memory at once when each is its own case
SEVERAL_PATIENTS = "The files name more than one patient, so this eye may mix their photographs."


class VisitResult(BaseModel):
    program: str
    model: str
    cases: list[CaseResult] = []
    unassigned: list[Unassigned] = []
    rejected: list[Rejected] = []


def screen_visit(
    cascade: Cascade, files: Sequence[NamedFile], *, cropped: bool, grade_all: bool
) -> VisitResult:
    sources = [_source(file, cropped=cropped, decode_only=file.eye is None) for file in files]
    examined = list(zip(files, cascade.examine(sources), strict=True))
    result = VisitResult(program=cascade.program.name, model=cascade.bundle.id)
    result.rejected = _rejected([seen for _, seen in examined])
    result.unassigned = [
        Unassigned(name=seen.result.name) for file, seen in examined if not (file.eye or seen.unreadable)
    ]
    by_eye = {eye: [seen for file, seen in examined if file.eye == eye] for eye in EYES}
    assessments = {eye: cascade.assess(seen, grade_all=grade_all) for eye, seen in by_eye.items() if seen}
    unread = sum(not file.eye for file in files) + sum(each.unread for each in assessments.values())
    right, left = ({seen.encoded.signature.tobytes() for seen in by_eye[eye] if seen.encoded} for eye in EYES)
    doubts = [UNDER_BOTH_EYES] * bool(right & left)
    result.cases = [
        refer(cascade.program, assessment, eye=eye, unread_photographs=unread, doubts=doubts)
        for eye, assessment in assessments.items()
    ]
    numbers = {
        "".join(number.casefold().split())
        for file in files
        if file.patient and (number := file.patient.record_number)
    }
    for case in result.cases if len(numbers) > 1 else ():
        case.needs_expert, case.reasons = True, [SEVERAL_PATIENTS, *case.reasons]
    return result


def screen_each(
    cascade: Cascade, files: Sequence[NamedFile], *, cropped: bool, grade_all: bool
) -> VisitResult:
    result = VisitResult(program=cascade.program.name, model=cascade.bundle.id)
    for start in range(0, len(files), BATCH):
        batch = files[start : start + BATCH]
        examined = cascade.examine([_source(file, cropped=cropped) for file in batch])
        result.rejected += _rejected(examined)
        for file, seen in zip(batch, examined, strict=True):
            assessment = cascade.assess([seen], grade_all=grade_all)
            result.cases.append(refer(cascade.program, assessment, eye=file.eye, unread_photographs=0))
    return result


def _source(file: NamedFile, *, cropped: bool, decode_only: bool = False) -> Source:
    return Source(file.name, file.open, file.frame, cropped=cropped, decode_only=decode_only)


def _rejected(examined: Sequence[Examined]) -> list[Rejected]:
    return [
        Rejected(name=seen.result.name, problem=str(seen.result.problem))
        for seen in examined
        if seen.unreadable
    ]
