"""From the findings of both eyes to the patient's next step."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel

from ocula_backend.core import clock
from ocula_backend.core.errors import InvalidError, invalid_fields, parse
from ocula_backend.reports.report import NextStep
from ocula_backend.screenings.tables import Screening
from ocula_models.imaging.sides import EYES
from ocula_models.programs import get_program
from ocula_models.programs.forms import AGE
from ocula_models.programs.program import Plan


def parse_findings(screening: Screening, findings: Mapping[Any, Mapping[str, Any]]) -> dict[str, BaseModel]:
    """Every imaged eye needs findings, and no other may have them."""
    if extra := sorted(findings.keys() - screening.revisions.keys()):
        raise InvalidError(f"findings: The {extra[0]} eye was not imaged.")
    program = get_program(screening.program)
    born = screening.patient.birth_date if screening.patient else None
    known = {AGE: (screening.captured_on - born).days} if born and AGE in program.form.model_fields else {}
    parsed: dict[str, BaseModel] = {
        eye: parse(program.form, {**findings.get(eye, {}), **known}, prefix=eye)
        for eye in screening.revisions
    }
    today = screening.hospital.date_of(clock.now())
    faults = [
        {
            "loc": (eye, name),
            "type": "missing" if value is None else "date",
            "msg": "The date is in the future.",
        }
        for eye, form in parsed.items()
        for name, value in form
        if (value is None and name in program.must_record(screening.intake))
        or (isinstance(value, date) and value > today)
    ]
    if faults:
        raise invalid_fields(faults)
    return parsed


def propose(screening: Screening, findings: Mapping[str, BaseModel]) -> NextStep:
    """The sooner eye decides the date, counted from the hospital's date of capture."""
    program = get_program(screening.program)
    unexplained = (
        question.urgent
        for question in program.intake
        if question.urgent and question.name in screening.intake
        if all(getattr(form, question.recorded_as) != "yes" for form in findings.values())
    )
    not_imaged = min([program.not_imaged, *unexplained], key=Plan.deadline)  # a sore eye may not open
    plans: dict[str, Plan] = {
        eye: program.plan(findings[eye]) if eye in findings else not_imaged for eye in EYES
    }
    first, second = sorted(plans.values(), key=Plan.deadline)
    due_on = (
        None if first.due_within_days is None else screening.captured_on + timedelta(first.due_within_days)
    )
    # A retake of one eye must not hide the treatment of the other.
    both = (second.urgent or second.refers) and second.action != first.action
    action = "; ".join(f"{plan.action} ({eye} eye)" for eye, plan in plans.items()) if both else first.action
    return NextStep(
        action=action, due_on=due_on, proposed_on=due_on, urgent=first.urgent or second.urgent, plans=plans
    )


def with_date(screening: Screening, step: NextStep, due_on: date | None, reason: str) -> NextStep:
    if due_on is None:
        return step
    if due_on < screening.captured_on:
        raise InvalidError("due_on: The next step cannot be before the photographs were taken.")
    if step.proposed_on and due_on > step.proposed_on and not reason:
        raise InvalidError(f"date_reason: A date later than the proposed {step.proposed_on} needs a reason.")
    action = step.action if step.proposed_on else "Examine again"
    return step.model_copy(update={"action": action, "due_on": due_on, "date_reason": reason})
