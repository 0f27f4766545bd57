"""The forms and next steps of the programs other than ROP."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from ocula_models.programs import PROGRAMS
from ocula_models.programs.acuity import decimal_acuity

UNKNOWN = "cannot-determine"
FAINT = {"finding": "cataract", "area": "limited", "density": "transparent", "location": "peripheral"}
DENSE = FAINT | {"density": "dense"}
MILD = {"finding": "cataract", "severity": "mild"}


def plan(program, findings):
    return PROGRAMS[program].plan(PROGRAMS[program].form(**findings))


@pytest.mark.parametrize(
    ("program", "findings", "days", "urgent", "words"),
    [
        ("pediatric-cataract", {"finding": "normal"}, None, False, "No referral"),
        ("pediatric-cataract", {"finding": "normal", "white_pupil": "yes"}, 1, True, "white pupil"),
        ("pediatric-cataract", FAINT, 28, False, "Refer"),
        ("pediatric-cataract", DENSE | {"age_days": 28}, 7, True, "Refer"),
        ("pediatric-cataract", DENSE | {"age_days": 29}, 3, True, "Refer"),
        ("pediatric-cataract", FAINT | {"location": "central"}, 3, True, "Refer"),
        ("pediatric-cataract", FAINT | {"density": UNKNOWN, "age_days": 90}, 3, True, "Refer"),
        ("pediatric-cataract", DENSE | {"age_days": 900}, 7, False, "Refer"),
        ("pediatric-cataract", {"finding": UNKNOWN}, 3, True, "Examine"),
        ("cornea", {"finding": "normal"}, None, False, "No referral"),
        ("cornea", {"finding": "normal", "pain": "yes"}, 0, True, "casualty"),
        ("cornea", {"finding": "normal", "redness": "yes"}, 0, True, "casualty"),
        ("cornea", {"finding": "normal", "contact_lenses": "yes"}, 1, False, "triage"),
        ("cornea", {"finding": "abnormal", "kind": "other"}, 1, False, "triage"),
        ("cornea", {"finding": "abnormal", "kind": "keratitis"}, 0, True, "casualty"),
        ("cornea", {"finding": "abnormal", "kind": UNKNOWN}, 0, True, "casualty"),
        ("cornea", {"finding": UNKNOWN}, 0, True, "casualty"),
        ("fundus-cataract", {"finding": "normal"}, None, False, "No referral"),
        ("fundus-cataract", {"finding": "normal", "acuity": "HM"}, 28, False, "without cataract"),
        ("fundus-cataract", MILD, 90, False, "Measure"),
        ("fundus-cataract", MILD | {"acuity": "6/20"}, 365, False, "Examine again"),
        ("fundus-cataract", MILD | {"acuity": 0.52, "acuity_unit": "logMAR"}, 365, False, "Examine again"),
        (
            "fundus-cataract",
            MILD | {"acuity": 0.25, "acuity_unit": "decimal"},
            90,
            False,
            "Refer to consider",
        ),
        ("plus", {"zone": UNKNOWN, "stage": UNKNOWN, "plus": "plus"}, 1, True, ""),
    ],
)
def test_the_next_step(program, findings, days, urgent, words):
    step = plan(program, findings)
    assert (step.due_within_days, step.urgent, words in step.action) == (days, urgent, True)


@pytest.mark.parametrize("age", [None, 0, 28, 29, 365, 366])
def test_a_worse_or_undetermined_lens_never_waits_longer(age):
    ranks = [("transparent", UNKNOWN, "dense"), ("peripheral", UNKNOWN, "central")]

    def deadline(density, location):
        findings = FAINT | {"density": ranks[0][density], "location": ranks[1][location], "age_days": age}
        return plan("pediatric-cataract", findings).deadline()

    for milder, worse in product(product(range(3), repeat=2), repeat=2):
        if all(map(int.__le__, milder, worse)):
            assert deadline(*worse) <= deadline(*milder)


@pytest.mark.parametrize(
    ("program", "findings", "labels"),
    [
        ("cornea", {"finding": UNKNOWN}, {}),
        ("cornea", {"finding": "abnormal", "kind": UNKNOWN}, {"finding": "abnormal"}),
        ("pediatric-cataract", DENSE, DENSE),
        ("plus", {"zone": "II", "stage": "3", "plus": "pre-plus"}, {"finding": "no-plus"}),
        ("plus", {"zone": "II", "stage": "0", "plus": UNKNOWN}, {}),
        ("plus", {"zone": "I", "stage": "0", "plus": "none", "aggressive": True}, {"finding": "plus"}),
    ],
)
def test_labels_follow_from_findings(program, findings, labels):
    assert PROGRAMS[program].labels(PROGRAMS[program].form(**findings)) == labels


@pytest.mark.parametrize(
    ("program", "findings", "cause"),
    [
        ("pediatric-cataract", {"finding": "cataract", "area": "limited"}, "density and location"),
        ("cornea", {"finding": "normal", "kind": "keratitis"}, "Only disease is graded"),
        ("fundus-cataract", MILD | {"acuity": "0.3"}, "decimal or logMAR"),
        ("fundus-cataract", MILD | {"acuity": "6/18", "acuity_unit": "logMAR"}, "Snellen fraction, not"),
        ("fundus-cataract", MILD | {"acuity": "6/0"}, "no Snellen fraction"),
        ("fundus-cataract", MILD | {"acuity": "4.8", "acuity_unit": "decimal"}, "lies between"),
    ],
)
def test_findings_that_contradict_themselves_name_the_cause(program, findings, cause):
    with pytest.raises(ValidationError, match=cause):
        PROGRAMS[program].form(**findings)


@pytest.mark.parametrize(
    ("written", "unit"),
    [("6/12", None), (" 20 / 40 ", "Snellen"), ("6/12-1", None), ("0,5", "decimal"), (".301", "logMAR")],
)
def test_one_acuity_however_it_is_written(written, unit):
    assert decimal_acuity(written, unit) == pytest.approx(0.5, abs=0.001)


@given(st.text("0123456789./,-+ CFe", max_size=9), st.sampled_from([None, "decimal", "logMAR", "Snellen"]))
def test_an_acuity_is_possible_or_refused_in_words(written, unit):
    try:
        outcome = 0 <= decimal_acuity(written, unit) < 3.2
    except ValueError as error:
        outcome = "acuity" in str(error)
    assert outcome
