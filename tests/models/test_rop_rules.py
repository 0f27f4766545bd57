from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from ocula_models.programs.rop import ROP
from ocula_models.programs.rop.findings import Findings
from ocula_models.runtime.results import Assessment

ZONES, STAGES, PLUS = ["III", "II", "posterior-II", "I"], ["0", "1", "2", "3"], ["none", "pre-plus", "plus"]
UNKNOWN = "cannot-determine"
# For each zone, stages 0 to 3, each without plus, with pre-plus and with plus: type, then days to book.
EXPECTED = {
    "I": "-7 -7 -2 | 27 27 12 | 27 27 12 | 12 12 12",
    "posterior-II": "-7 -7 -3 | -7 -7 -3 | -7 -7 12 | 27 27 12",
    "II": "-14 -7 -3 | -14 -7 -3 | -7 -7 12 | 27 27 12",
    "III": "-14 -7 -3 | -14 -7 -3 | -14 -7 -3 | -7 -7 -3",
}


def plan(zone, stage, plus, **more):
    return ROP.plan(Findings(zone=zone, stage=stage, plus=plus, **more))


@pytest.mark.parametrize("zone", ZONES)
def test_every_cell_of_the_table(zone):
    plans = [plan(zone, stage, plus, bedside=True) for stage, plus in product(STAGES, PLUS)]
    assert [f"{each.type or '-'}{each.due_within_days}" for each in plans] == EXPECTED[zone].replace(
        "|", ""
    ).split()


def test_nine_cells_are_type_1_and_eight_are_type_2():
    assert Counter(plan(*cell).type for cell in product(ZONES, STAGES, PLUS)) == {1: 9, 2: 8, None: 31}


@given(st.data(), st.booleans(), st.sampled_from([None, "laser"]))
def test_worse_findings_never_lengthen_the_deadline(data, bedside, treatment):
    scales = (ZONES, [*STAGES, "4A", "5C"], PLUS)
    pairs = [sorted(data.draw(st.tuples(*[st.sampled_from(scale)] * 2)), key=scale.index) for scale in scales]
    milder, worse = (plan(*cell, bedside=bedside, treatment=treatment) for cell in zip(*pairs, strict=True))
    assert worse.due_within_days <= milder.due_within_days
    assert worse.overdue_after_days <= milder.overdue_after_days


def test_photographs_allow_a_week_at_most_and_never_end_screening():
    assert max(plan(*cell).overdue_after_days for cell in product(ZONES, STAGES, PLUS)) == 7
    assert plan("vascularised", "0", "none").due_within_days == 7
    assert plan("vascularised", "0", "none", bedside=True).due_within_days is None
    assert plan("vascularised", "0", "none", bedside=True, treatment="anti-VEGF").due_within_days == 3


def test_what_stands_ahead_of_the_table():
    assert plan("III", "4A", "none").due_within_days == 0
    assert (
        plan("III", "0", "none", aggressive=True).action,
        plan("III", "0", "none", aggressive=True).urgent,
    ) == ("Treat", True)
    assert plan("II", UNKNOWN, "none").due_within_days == 1
    assert plan("I", "3", UNKNOWN).type == 1


def test_an_undetermined_stage_does_not_hide_the_need_to_treat():
    assert plan("I", UNKNOWN, "plus").action == "Treat"
    assert plan(UNKNOWN, UNKNOWN, UNKNOWN, aggressive=True).action == "Treat"


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        (("I", "0", "none"), ["normal"]),
        (("II", "2", "pre-plus"), ["rop", "minor"]),
        (("I", "1", "none"), ["rop", "severe"]),
        (("III", "3", "none"), ["rop", "severe"]),
        (("II", "0", "plus"), ["rop", "severe"]),
        ((UNKNOWN, "1", "none"), ["rop"]),
        (("II", UNKNOWN, "none"), []),
        (("II", "0", UNKNOWN), []),
    ],
)
def test_labels_never_count_the_undetermined_as_mild(cell, labels):
    assert list(ROP.labels(Findings(zone=cell[0], stage=cell[1], plus=cell[2])).values()) == labels


def test_contradictory_findings_are_refused():
    with pytest.raises(ValidationError, match="fully vascularised"):
        Findings(zone="vascularised", stage="2", plus="none")


def test_no_plus_is_offered_only_where_the_model_judged_the_vessels():
    normal = Assessment(status="assessed", finding="normal")
    assert ROP.adopt(normal) == {"stage": "0"}
    assert ROP.adopt(normal.model_copy(update={"measures": {"tortuosity": 1.01}})) == {
        "stage": "0",
        "plus": "none",
    }
