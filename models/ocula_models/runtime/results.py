"""What the model says about one eye, and the case that scripts and pages are given."""

from typing import Literal

from pydantic import BaseModel

from ocula_models.imaging.sides import Eye
from ocula_models.runtime.heads import Evidence

Status = Literal["assessed", "ungradable", "failed"]
NOTICE = "Ocula is decision support and not a certified medical device."
EYE_NAMES: dict[Eye, str] = {"right": "Right (OD)", "left": "Left (OS)"}


def percent(probability: float) -> str:
    """Rounded down, so that nothing reads as certain or as reaching a threshold that it misses."""
    return f"{int(probability * 100 + 1e-6)}%"


class Grade(BaseModel):
    value: str
    probabilities: dict[str, float]


class ImageResult(BaseModel):
    name: str
    used: bool
    problem: str | None
    roi: tuple[int, int, int, int] | None  # pixels of the upright original
    shown_only: bool = False  # it belongs in the visit but is not for the model, as an iris view in ROP
    disc: tuple[float, float] | None = None  # in shares of the field's square
    looks_like: Eye | None = None


class Assessment(BaseModel):
    """The model's output. It depends on the eye's photographs and the bundle, and on nothing else."""

    status: Status
    finding: str | None = None
    probabilities: dict[str, float] = {}
    grades: dict[str, Grade] = {}
    measures: dict[str, float] = {}
    confidence: float | None = None
    evidence: dict[str, Evidence] = {}  # of each question that was asked
    views: int = 0  # distinct ones, counted up to six
    decided_by: int | None = None  # a position in `images`
    images: list[ImageResult] = []

    @property
    def unread(self) -> int:
        """Photographs that might have shown something. One iris view is expected, and no more."""
        return sum(not image.used for image in self.images) - any(image.shown_only for image in self.images)

    @property
    def answers(self) -> dict[str, str]:
        """To the questions that the cascade asked."""
        grades = {name: grade.value for name, grade in self.grades.items() if name in self.evidence}
        return {"finding": self.finding, **grades} if self.finding else {}


class CaseResult(Assessment):
    eye: Eye | None
    source: Literal["model", "signed"] = "model"
    needs_expert: bool
    reasons: list[str]
    checklist: dict[str, bool] = {}  # for each view that the program asks for, whether it is there
    warnings: list[str] = []


class Unassigned(BaseModel):
    name: str


class Rejected(BaseModel):
    name: str
    problem: str
