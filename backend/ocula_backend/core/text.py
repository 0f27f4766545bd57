"""Types for text that people type."""

import re
import unicodedata
from datetime import date, datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, StringConstraints


def storable(text: str) -> str:
    """Without the control characters and lone surrogates that a database refuses."""
    return "".join(char for char in text if char in "\n\t" or unicodedata.category(char) not in ("Cc", "Cs"))


def _line(text: str) -> str:
    if not match_key(text):
        raise ValueError("A value is needed.")
    return " ".join(storable(text).split())


def match_key(text: str) -> str:
    """Equal for spellings that differ only in letter case, spaces, invisible marks or character width."""
    folded = unicodedata.normalize("NFKC", storable(text)).casefold()
    return "".join(char for char in folded if not char.isspace() and unicodedata.category(char) != "Cf")


def _year_first(value: object) -> object:
    """Pydantic would take 20260301 for seconds since 1970, and 01/03/2026 means two different days."""
    if isinstance(value, int | float):
        value = str(value)
    if not isinstance(value, str):
        return value
    found = re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))([T ].+)?", value.strip())
    if not found or not 1900 <= int(found[1]) < 2200:
        raise ValueError(
            f"Write the date with the year first, such as 2026-03-01; {value[:40]!r} is not clear."
        )
    return f"{found[1]}-{found[2] or found[4]:0>2}-{found[3] or found[5]:0>2}{found[6] or ''}"


Day = Annotated[date, BeforeValidator(_year_first)]
Moment = Annotated[datetime, BeforeValidator(_year_first)]
Line = Annotated[str, StringConstraints(max_length=200), AfterValidator(_line)]
Paragraph = Annotated[
    str, StringConstraints(max_length=5000), AfterValidator(lambda text: storable(text).strip())
]
