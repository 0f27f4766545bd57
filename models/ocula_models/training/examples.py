"""Labelled photographs, from a table or from class folders."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ocula_models.imaging.folders import files_under
from ocula_models.runtime.bundle import file_digest
from ocula_models.training.recipe import TrainingError
from ocula_models.training.table import read_table

MASKS = ("ridge", "disc", "vessel")
LabelMap = Mapping[str, Mapping[str, Mapping[str, str]]]  # column, then value, then question and answer


@dataclass(frozen=True)
class Example:
    path: Path
    digest: str
    source: str
    group: str  # the patient where known; never on both sides of a split
    answers: dict[str, str]
    masks: dict[str, Path] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    other_kind: str | None = None  # set if it is not what the program reads
    fold: int = 0


def read_examples(data: Path, labels: LabelMap) -> list[Example]:
    if not data.exists():
        raise TrainingError(f"{data} does not exist.")
    if data.is_dir():
        root, rows = data, _folder_rows(data, classes=bool(labels))
    else:
        root, rows = data.parent, [(f"{data}, line {number}", row) for number, row in read_table(data)]
    if not rows:
        raise TrainingError(f"{data} lists no photographs.")
    if labels and not labels.keys() & rows[0][1].keys():
        raise TrainingError(f"{data} has no column of labels. Add one of: {', '.join(labels)}.")
    return [_example(root, place, row, labels) for place, row in rows]


def _folder_rows(folder: Path, *, classes: bool) -> list[tuple[str, dict[str, str]]]:
    """CLASS/PATIENT/photograph, or CLASS/photograph where the patients are unknown."""
    rows = []
    for path in files_under(folder):
        parts = path.relative_to(folder).parts
        if len(parts) == 1 and classes:
            raise TrainingError(
                f"{path} is in no class folder. If it is a label table, give its path instead."
            )
        row = {"file": str(Path(*parts)), "label": parts[0]}
        row |= {"group": parts[1]} if len(parts) > 2 else {"group": "/".join(parts), "ungrouped": "yes"}
        rows.append((str(path), row))
    return rows


def _example(root: Path, place: str, row: dict[str, str], labels: LabelMap) -> Example:
    def existing(column: str) -> Path:
        path = root / row[column].replace("\\", "/")
        if not path.is_file():
            raise TrainingError(f"{place}: the {column} {row[column]!r} does not exist in {root}.")
        return path

    path = existing("file")
    if not row["group"]:
        raise TrainingError(f"{place}: the patient (or group) is empty.")
    digest = file_digest(path)[:16]
    masks = {name: existing(f"{name}_mask") for name in MASKS if row.get(f"{name}_mask")}
    group = " ".join(row["group"].casefold().split())
    return Example(path, digest, root.resolve().name, group, _answers(place, row, labels), masks, row)


def _answers(place: str, row: dict[str, str], labels: LabelMap) -> dict[str, str]:
    answers: dict[str, str] = {}
    for column, meanings in labels.items():
        if not (value := unicodedata.normalize("NFKC", row.get(column, "")).casefold().removesuffix(".0")):
            continue
        if value not in meanings:
            raise TrainingError(f"{place}: the {column} {row[column]!r} is none of {', '.join(meanings)}.")
        for question, answer in meanings[value].items():
            if answers.setdefault(question, answer) != answer:
                raise TrainingError(f"{place}: the {column} {row[column]!r} contradicts another column.")
    return answers
