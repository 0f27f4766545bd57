"""A screening's result, for a terminal."""

from ocula_models.programs.program import Program
from ocula_models.runtime.results import EYE_NAMES, NOTICE, CaseResult, percent
from ocula_models.runtime.visit import VisitResult


def describe(program: Program, result: VisitResult) -> str:
    lines = [f"{program.title}, model {result.model}. Preliminary: no person has read this."]
    for case in result.cases:
        lines += ["", *_case(program, case)]
    lines.append("")
    if not any(case.eye is None for case in result.cases):
        lines += [
            f"{name}: not imaged"
            for eye, name in EYE_NAMES.items()
            if all(case.eye != eye for case in result.cases)
        ]
    if result.unassigned:
        names = ", ".join(each.name for each in result.unassigned)
        lines.append(
            f"Not analysed, since no one eye is named: {names}. "
            "Put OD or OS in the names, or use --eye or --each."
        )
    lines += [f"Rejected: {each.name}. {each.problem}" for each in result.rejected]
    # A file's name must not steer the terminal.
    return "\n".join(
        "".join(char if char.isprintable() else "?" for char in line)
        for line in [*lines, program.limits, NOTICE]
    )


def _case(program: Program, case: CaseResult) -> list[str]:
    heading = EYE_NAMES[case.eye] if case.eye else "Eye unknown"
    if case.finding is None or case.confidence is None:
        lines = [f"{heading}: {case.status}"]
    else:
        lines = [
            f"{heading}: {program.wording[case.finding]} ({case.evidence['finding']}), "
            f"confidence {percent(case.confidence)}"
        ]
        lines += [
            f"  {name}: {grade.value} ({case.evidence.get(name, 'not asked')})"
            for name, grade in case.grades.items()
        ]
        lines += [f"  {program.reported_measures[name]}: {value:g}" for name, value in case.measures.items()]
    for position, image in enumerate(case.images):
        note = image.problem or ("decided the finding" if position == case.decided_by else "used")
        lines.append(f"  {image.name}: {note}")
    if missing := [view for view, there in case.checklist.items() if not there]:
        lines.append(f"  Views not recognised: {', '.join(missing)}")
    lines += [f"  Warning: {warning}" for warning in case.warnings]
    return lines + [f"  Needs an expert: {reason}" for reason in case.reasons]
