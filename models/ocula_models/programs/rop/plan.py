"""The care rules: from ICROP3 findings to the ETROP type and the next step.

Compiled by a model, not by a clinician. A hospital's lead ophthalmologist must confirm them.
"""

from typing import Literal

from ocula_models.programs.program import Plan
from ocula_models.programs.rop.findings import Findings


def _again(
    days: int,
    latest: int,
    basis: Literal["unconfirmed", "policy"] = "unconfirmed",
    etrop: Literal[2] | None = None,
) -> Plan:
    return Plan(
        type=etrop, action="Examine again", due_within_days=days, overdue_after_days=latest, basis=basis
    )


def _urgently(action: str, days: int, latest: int) -> Plan:
    return Plan(action=action, due_within_days=days, overdue_after_days=latest, urgent=True, basis="policy")


AS_T1 = _urgently("Treat", 2, 3)
T1 = AS_T1.model_copy(update={"type": 1, "basis": "checked"})
T2 = _again(7, 7, etrop=2)
GAP = _urgently("Examine at the bedside", 3, 3)  # plus disease that fits no type
WEEK = _again(7, 7, "policy")
DETACHMENT = _urgently("Refer to a vitreoretinal surgeon", 0, 0)
AGGRESSIVE = _urgently("Treat", 2, 2).model_copy(update={"basis": "unconfirmed"})
INADEQUATE = _urgently("Photograph again or examine at the bedside", 1, 1).model_copy(
    update={"basis": "checked"}
)
TREATED = _again(3, 7)
MAY_END = Plan(action="Screening may end", due_within_days=None, overdue_after_days=None, basis="checked")

# Zone and stage, then: no plus, pre-plus, plus.
TABLE = {
    ("I", "0"): (_again(7, 7), _again(7, 7), AS_T1),
    ("I", "1"): (T2, T2, T1),
    ("I", "2"): (T2, T2, T1),
    ("I", "3"): (T1, T1, T1),
    ("posterior-II", "0"): (_again(7, 14), WEEK, GAP),
    ("posterior-II", "1"): (_again(7, 14, "policy"), WEEK, GAP),
    ("posterior-II", "2"): (_again(7, 14), WEEK, T1),
    ("posterior-II", "3"): (T2, T2, T1),
    ("II", "0"): (_again(14, 14), WEEK, GAP),
    ("II", "1"): (_again(14, 14), WEEK, GAP),
    ("II", "2"): (_again(7, 14), WEEK, T1),
    ("II", "3"): (T2, T2, T1),
    ("III", "0"): (_again(14, 21, "policy"), WEEK, GAP),
    ("III", "1"): (_again(14, 21), WEEK, GAP),
    ("III", "2"): (_again(14, 21), WEEK, GAP),
    ("III", "3"): (WEEK, WEEK, GAP),
    ("vascularised", "0"): (MAY_END, WEEK, GAP),
}


def plan(findings: Findings) -> Plan:
    """The soonest plan among the possibilities. If they call for different actions, look again first."""
    plans = [_plan(findings, *possibility) for possibility in findings.possibilities()]
    if len({each.action for each in plans}) > 1:
        least = max(plans, key=Plan.deadline)  # what is needed whichever is true must not get lost
        return INADEQUATE.model_copy(update={"action": least.action}) if least.urgent else INADEQUATE
    chosen = min(plans, key=Plan.deadline)
    return (
        chosen
        if all(each.type == chosen.type for each in plans)
        else chosen.model_copy(update={"type": None})
    )


def _plan(findings: Findings, zone: str, stage: str, plus: str) -> Plan:
    if stage[0] in "45":
        return DETACHMENT
    row = TABLE.get((zone, stage), TABLE["III", stage])
    cell = row[("none", "pre-plus", "plus").index(plus)]
    ahead = [
        (AGGRESSIVE, findings.aggressive),
        (GAP, findings.reactivation),
        (TREATED, findings.treated),
        (WEEK, not findings.bedside),  # photographs allow no longer interval, and cannot end screening
    ]
    chosen = min([cell, *(rule for rule, applies in ahead if applies)], key=Plan.deadline)
    return chosen.model_copy(update={"type": cell.type})
