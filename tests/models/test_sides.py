import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocula_models.imaging.sides import side_of

RIGHT = [
    "OD1.jpg",
    "o.d. 2.png",
    "Right Eye/3.jpg",
    "R.jpg",
    "RE_01.JPG",
    "右眼1.jpg",
    "右/1.jpg",
    "RightEye.png",
    "a\\OD\\1.jpg",
]
LEFT = [
    "12_left.png",
    "左眼1.jpg",
    "O.S.jpg",
    "L eye 3.jpg",
    "OI-2.jpg",
    "Smith_OS_3.tiff",
    "\uff2f\uff33_1.jpg",
    "LE/4.jpg",
]
NEITHER = [
    *["RetCam_01.jpg", "photos/1.jpg", "iOS_12.jpg", "good.jpg", "Leo.jpg", "bright.jpg", "retake.jpg"],
    *["096_F_GA31_BW2000_PA36_DG0_PF0_D2_S02_3.jpg", "Le_Van_An_1.jpg", "Baby_R_Sharma.jpg", "Re-exam.jpg"],
    *["OU.jpg", "双眼.jpg", "OD_OS.jpg", "OD/left.jpg", "左小明.jpg", "OD_OU.jpg", "R_L.jpg"],
]


@pytest.mark.parametrize(("eye", "names"), [("right", RIGHT), ("left", LEFT), (None, NEITHER)])
def test_whole_tokens_name_the_eye(eye, names):
    assert {name: side_of(name) for name in names} == dict.fromkeys(names, eye)


def test_the_field_names_the_eye_unless_the_name_disagrees():
    assert side_of("1.jpg", "right") == "right"
    assert side_of("Baby_L_Sharma.jpg", "right") == "right"
    assert side_of("OS1.jpg", "right") is None
    assert side_of("OU.jpg", "right") is None


@given(st.text(), st.sampled_from(["right", "left"]))
def test_no_name_turns_a_stated_eye_into_the_other(name, stated):
    assert side_of(name, stated) in (stated, None)


@given(st.sampled_from(RIGHT + LEFT + NEITHER), st.sampled_from([str.upper, str.lower, str.swapcase]))
def test_letter_case_plays_no_part(name, recase):
    assert side_of(recase(name)) == side_of(name)


@pytest.mark.parametrize(
    ("path", "stated", "eye"),
    [
        ("R0010234.JPG", None, None),
        ("L1000123.JPG", "right", "right"),
        ("L-1042/1.jpg", None, None),
        ("20260301_L.jpg", None, "left"),
        ("IMG_001_L.jpg", "right", None),
        ("IMG_001_L.jpg", "left", "left"),
        ("Le_Van_An_1.jpg", "right", "right"),
    ],
)
def test_a_serial_number_gives_no_side_and_a_weak_hint_only_casts_doubt(path, stated, eye):
    assert side_of(path, stated) == eye
