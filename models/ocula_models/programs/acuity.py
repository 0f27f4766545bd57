"""Visual acuity as clinics write it."""

import math
import re
from typing import Literal

Unit = Literal["decimal", "logMAR", "Snellen"]
NO_LETTERS = ("CF", "HM", "PL", "LP", "NPL", "NLP")  # fingers, hand, light, no light
NUMBER = r"(\d{1,4}(?:\.\d{1,3})?|\.\d{1,3})"
RANGES = {"decimal": (0, 2.5), "logMAR": (-0.5, 3)}


def decimal_acuity(written: str, unit: Unit | None) -> float:
    """A bare number needs its unit: 0.3 is poor sight as a decimal, and fair sight in logMAR."""
    text = re.sub(r"\s", "", written).replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if text.upper() in NO_LETTERS:
        return 0
    if fraction := re.fullmatch(f"{NUMBER}/{NUMBER}(?:[+-]\\d)?", text):
        near, far = map(float, fraction.groups())
        if unit not in (None, "Snellen"):
            raise ValueError(f"The acuity {written} is a Snellen fraction, not {unit}.")
        if not far or near / far > RANGES["decimal"][1]:
            raise ValueError(f"The acuity {written} is no Snellen fraction. Write one such as 6/18.")
        return near / far
    if not re.fullmatch(f"[+-]?{NUMBER}", text) or unit == "Snellen":
        raise ValueError(
            "Write the acuity as a number with its unit, a fraction such as 6/18, or CF, HM, PL or NPL."
        )
    if unit is None:
        raise ValueError(f"Say whether the acuity {written} is decimal or logMAR.")
    least, most = RANGES[unit]
    if not least <= float(text) <= most:
        raise ValueError(f"A {unit} acuity lies between {least} and {most}.")
    return float(text) if unit == "decimal" else math.pow(10, -float(text))
