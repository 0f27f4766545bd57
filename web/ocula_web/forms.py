"""Between a program's findings model and the HTML form that one template renders for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel

from ocula_models.imaging.sides import EYES


@dataclass(frozen=True)
class FormField:
    name: str
    title: str
    kind: str  # "choice", or an HTML input type
    options: tuple[str, ...]
    required: bool
    grade: bool  # needed once disease is found


@cache
def form_fields(form: type[BaseModel], also_required: tuple[str, ...] = ()) -> list[FormField]:
    schema = form.model_json_schema()
    fields = []
    for name, described in schema["properties"].items():
        shape = described.get("anyOf", [described])[0]
        kinds = {"boolean": "checkbox", "integer": "number", "string": shape.get("format", "text")}
        kind = "choice" if "enum" in shape else kinds[shape["type"]]
        fields.append(
            FormField(
                name,
                described["title"],
                kind,
                tuple(shape.get("enum", ())),
                name in (*schema["required"], *also_required),
                described.get("grade", False),
            )
        )
    return fields


def spoken(value: object) -> str:
    """A stored value as a reader would write it."""
    text = str(value).replace("cannot-", "cannot ").replace("posterior-", "posterior ")
    text = text.replace("moderate-", "moderate to ")
    return text if text == "logMAR" else text[:1].upper() + text[1:]


def by_eye(fields: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Collect fields named like "right.zone"."""
    eyes = {
        eye: {name.partition(".")[2]: value for name, value in fields.items() if name.startswith(f"{eye}.")}
        for eye in EYES
    }
    return {eye: values for eye, values in eyes.items() if values}


def signature_values(fields: Mapping[str, str]) -> dict[str, Any]:
    plain = ("amends", "comment", "due_on", "date_reason", "amendment_reason")
    return {
        "findings": by_eye(fields),
        "revisions": {eye: fields[f"revision.{eye}"] for eye in EYES if f"revision.{eye}" in fields},
        "model_seen": [eye for eye in EYES if fields.get(f"seen.{eye}")],
        **{name: fields[name] for name in plain if name in fields},
    }
