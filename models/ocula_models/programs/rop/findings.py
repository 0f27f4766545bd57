"""An eye's findings in ICROP3 terms, and the triage labels that follow from them."""

from datetime import date
from itertools import product
from typing import Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ocula_models.programs.forms import UNKNOWN

Zone = Literal["I", "posterior-II", "II", "III", "vascularised", "cannot-determine"]
Stage = Literal["0", "1", "2", "3", "4A", "4B", "5A", "5B", "5C", "cannot-determine"]
Plus = Literal["none", "pre-plus", "plus", "cannot-determine"]


class Findings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    zone: Zone = Field(title="Zone")
    stage: Stage = Field(title="Stage")
    plus: Plus = Field(title="Plus")
    extent: int | None = Field(default=None, ge=0, le=12, title="Extent (clock hours)")
    zone_imaged: Literal["I", "posterior-II", "II", "III"] | None = Field(
        default=None, title="Imaged out to zone"
    )
    treatment: Literal["none", "laser", "anti-VEGF", "surgery"] | None = Field(
        default=None, title="Earlier treatment"
    )
    treated_on: date | None = Field(default=None, ge=date(1980, 1, 1), title="Treated on")
    aggressive: bool = Field(default=False, title="Aggressive ROP")
    notch: bool = Field(default=False, title="Notch")
    regression: bool = Field(default=False, title="Regression")
    reactivation: bool = Field(default=False, title="Reactivation")
    avascular: bool = Field(default=False, title="Persistent avascular retina")
    bedside: bool = Field(default=False, title="Examined at the bedside")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.zone == "vascularised" and (self.stage in ("1", "2", "3") or self.avascular):
            raise ValueError(
                "A fully vascularised retina has no stage 1 to 3 and no avascular part. Give its zone."
            )
        if self.stage == "0" and self.extent:
            raise ValueError("Stage 0 has no extent.")
        if self.treated_on and not self.treated:
            raise ValueError("Say which treatment was given on that date.")
        return self

    @property
    def treated(self) -> bool:
        return self.treatment not in (None, "none")

    def possibilities(self) -> list[tuple[str, str, str]]:
        """Every zone, stage and plus that the eye may have, given what could not be determined."""
        choices = (
            [option for option in get_args(kind) if option not in (UNKNOWN, "vascularised")]
            if value == UNKNOWN
            else [value]
            for kind, value in ((Zone, self.zone), (Stage, self.stage), (Plus, self.plus))
        )
        return [(zone, stage, plus) for zone, stage, plus in product(*choices)]


def labels(findings: Findings) -> dict[str, str]:
    """Only what holds for every possibility, so that "cannot determine" never counts as mild."""
    first, *others = (_labels(findings, *possibility) for possibility in findings.possibilities())
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}


def _labels(findings: Findings, zone: str, stage: str, plus: str) -> dict[str, str]:
    if not (findings.aggressive or findings.reactivation or plus == "plus"):
        if stage == "0":
            return {"finding": "normal"}
        if stage in ("1", "2") and zone != "I":
            return {"finding": "rop", "severity": "minor"}
    return {"finding": "rop", "severity": "severe"}
