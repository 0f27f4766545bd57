"""What the findings forms share whose fields are the program's own questions."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ocula_models.programs.program import FINDING, Plan
from ocula_models.runtime.results import Assessment

UNKNOWN = "cannot-determine"
AGE = "age_days"  # a form with this field has it filled from the patient's date of birth
NO_REFERRAL = Plan(action="No referral", due_within_days=None, overdue_after_days=None, basis="policy")
OTHER_EYE = NO_REFERRAL.model_copy(
    update={
        "action": "Photograph or examine the eye that was not imaged, if it is in question",
        "refers": True,
    }
)


def grade(title: str) -> Any:
    """A field that disease requires and that a normal eye cannot have."""
    return Field(default=None, title=title, json_schema_extra={"grade": True})


def within(days: int, action: str, *, urgent: bool = False, refers: bool = True) -> Plan:
    return Plan(
        action=action,
        due_within_days=days,
        overdue_after_days=days,
        urgent=urgent,
        refers=refers,
        basis="policy",
    )


class GradedFindings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @property
    def grades(self) -> dict[str, str | None]:
        fields = type(self).model_fields
        return {name: value for name, value in self if fields[name].json_schema_extra == {"grade": True}}

    @model_validator(mode="after")
    def _graded_if_diseased(self) -> Self:
        finding = getattr(self, FINDING)
        diseased = finding not in ("normal", UNKNOWN)
        if wrong := [name for name, value in self.grades.items() if (value is None) == diseased]:
            names = " and ".join(wrong)
            raise ValueError(
                f'Give the {names}, or choose "cannot determine".'
                if diseased
                else f"Only disease is graded. Clear the {names}, or change the finding."
            )
        return self


def labels(findings: GradedFindings) -> dict[str, str]:
    answers = {FINDING: getattr(findings, FINDING), **findings.grades}
    return {name: value for name, value in answers.items() if value not in (None, UNKNOWN)}


def adopt(assessment: Assessment) -> dict[str, str]:
    return dict(assessment.answers)
