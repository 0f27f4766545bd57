"""What a screening program is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.field import Circle
from ocula_models.imaging.prepare import Square
from ocula_models.imaging.sides import Eye
from ocula_models.programs.labels import LabelMap
from ocula_models.runtime.heads import Measures
from ocula_models.runtime.results import Assessment, ImageResult

FINDING = "finding"  # the identify question; every other question is a grade


@dataclass(frozen=True)
class Question:
    name: str
    labels: tuple[str, str]  # the milder answer first
    urgent: bool = False  # whether the worse answer is


@dataclass(frozen=True)
class IntakeQuestion:
    """Asked of the photographer. A yes sends the screening to an expert."""

    name: str
    text: str
    reason: str
    # The form's field in which the signer must then answer it for each eye.
    recorded_as: str
    lasts: bool = False  # whether a yes holds at later visits
    # If a yes is urgent, the step for an eye without photographs, unless the other eye accounts for it.
    urgent: "Plan | None" = None


@dataclass(frozen=True)
class Measured:
    measures: Measures
    maps: dict[str, Floats]  # for some measures, where in the square they arise
    disc: tuple[float, float] | None = None  # in shares of the square's side
    looks_like: Eye | None = None


@dataclass(frozen=True)
class Quality:
    problem: str | None = None  # what to retake
    readable: bool = True


class Plan(BaseModel):
    """The next step for one eye, from a person's findings and never from the model's."""

    type: Literal[1, 2] | None = None
    action: str
    due_within_days: int | None  # None: nothing is due
    overdue_after_days: int | None
    urgent: bool = False
    refers: bool = Field(default=False, exclude=True)  # it is said even if the other eye's step comes sooner
    basis: Literal["checked", "unconfirmed", "policy"]

    def deadline(self) -> tuple[bool, int, int]:
        """Sorts the soonest first."""
        return (self.due_within_days is None, self.due_within_days or 0, self.overdue_after_days or 0)


@dataclass(frozen=True, kw_only=True)
class Program:
    name: str
    title: str
    reads: str  # the kind of photograph that is analysed
    shows: str | None = None  # a kind that belongs in a visit, but is only shown
    wrong_kind: str
    region: str = "field"  # what the region of interest is: a fundus's field, or a map of the locator network
    locate: Callable[[Pixels], Circle | None]  # where the bundle has no network that marks it
    not_located: str
    measure: Callable[[Mapping[str, Floats], Square], Measured] = lambda outputs, square: Measured({}, {})
    check_quality: Callable[[Square, Measures], Quality]
    reported_measures: Mapping[str, str] = field(default_factory=dict)  # name and caption
    questions: tuple[Question, ...]  # FINDING first
    wording: Mapping[str, str]  # each label as a reader sees it
    limits: str  # what every report says of the model's answers
    training_labels: LabelMap
    intake: tuple[IntakeQuestion, ...] = ()
    form: type[BaseModel]
    adopt: Callable[[Assessment], dict[str, str]]  # the form's values that follow from the model's answer
    refer: Callable[[Assessment], list[str]] = lambda assessment: []
    checklist: Callable[[Sequence[ImageResult], Eye], dict[str, bool]] = lambda images, eye: {}  # of views
    labels: Callable[[Any], dict[str, str]]  # of a `form`; a question that it leaves open is absent
    plan: Callable[[Any], Plan]
    not_imaged: Plan

    @property
    def normal(self) -> str:
        return self.questions[0].labels[0]

    @property
    def is_fundus(self) -> bool:
        return self.region == "field"

    def must_record(self, intake: Collection[str]) -> tuple[str, ...]:
        return tuple(each.recorded_as for each in self.intake if each.name in intake)

    def describe(self, answers: Mapping[str, str]) -> str:
        words = [
            self.wording[answers[question.name]] for question in self.questions if question.name in answers
        ]
        return ", ".join(words) or "Ungradable"

    def is_urgent(self, answers: Mapping[str, str]) -> bool:
        return any(
            question.urgent and answers.get(question.name) == question.labels[1]
            for question in self.questions
        )
