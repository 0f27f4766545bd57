"""Labelled photographs, from a table or from class folders."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ocula_models.imaging.folders import files_under
from ocula_models.programs.labels import LabelMap, Scale
from ocula_models.runtime.bundle import file_digest
from ocula_models.training.recipe import TrainingError
from ocula_models.training.table import read_table

MASKS = ("ridge", "disc", "vessel")
BOXES = ("lens", "cornea", "disc", "opacity")
REGION = "region"  # the box in the columns x0 to y1, which tests a locator and never trains one
CORNERS = ("x0", "y0", "x1", "y1")
YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": False}
Box = tuple[float, float, float, float]  # in pixels of the upright original


@dataclass(frozen=True)
class Example:
    path: Path
    digest: str
    source: str
    group: str  # the patient where known; never on both sides of a split
    answers: dict[str, str]
    masks: dict[str, Path] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    boxes: dict[str, Box] = field(default_factory=dict)
    cropped: bool = False  # it shows the region of interest alone
    no_disc: bool = False  # the optic disc is known to be out of view
    model_labelled: frozenset[str] = frozenset()  # the questions that no person answered
    other_kind: str | None = None  # set if it is not what the program reads
    fold: int = 0


def read_examples(data: Path, labels: LabelMap) -> list[Example]:
    if not data.exists():
        raise TrainingError(f"{data} does not exist.")
    if data.is_dir():
        root, rows = data, _folder_rows(data, classes=bool(labels))
        source = data.resolve().name
    else:
        root, rows = data.parent, [(f"{data}, line {line}", row) for line, row in read_table(data)]
        source = data.resolve().parent.name if data.stem.casefold() == "labels" else data.stem
    if not rows:
        raise TrainingError(f"{data} lists no photographs.")
    if labels and not labels.keys() & rows[0][1].keys():
        raise TrainingError(f"{data} has no column of labels. Add one of: {', '.join(labels)}.")
    return [_example(root, source, place, row, labels) for place, row in rows]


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


def _example(root: Path, source: str, place: str, row: dict[str, str], labels: LabelMap) -> Example:
    def existing(column: str) -> Path:
        path = root / row[column].replace("\\", "/")
        if not path.is_file():
            raise TrainingError(f"{place}: the {column} {row[column]!r} does not exist in {root}.")
        return path

    path = existing("file")
    if not row["group"]:
        raise TrainingError(f"{place}: the patient (or group) is empty.")
    answers, model_labelled = _answers(place, row, labels)
    return Example(
        path=path,
        digest=file_digest(path)[:16],
        source=source,
        group=" ".join(row["group"].casefold().split()),
        answers=answers,
        masks={name: existing(f"{name}_mask") for name in MASKS if row.get(f"{name}_mask")},
        columns=row,
        boxes=_boxes(place, row),
        cropped=_yes(place, row, "cropped"),
        no_disc=_yes(place, row, "no_disc"),
        model_labelled=model_labelled,
    )


def _plain(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().removesuffix(".0")


def _yes(place: str, row: dict[str, str], column: str) -> bool:
    if (answer := YES_OR_NO.get(_plain(row.get(column, "")))) is None:
        raise TrainingError(f"{place}: {column} is {row[column]!r}. Write yes or no.")
    return answer


def _answers(place: str, row: dict[str, str], labels: LabelMap) -> tuple[dict[str, str], frozenset[str]]:
    answers: dict[str, str] = {}
    by_people: set[str] = set()
    for column, meanings in labels.items():
        if not (value := _plain(row.get(column, ""))):
            continue
        meant: Mapping[str, str] | None = meanings.get(re.sub(r"[\s_]+", "-", value))
        if meant is None:
            known = f"not {meanings}" if isinstance(meanings, Scale) else f"none of {', '.join(meanings)}"
            raise TrainingError(f"{place}: the {column} {row[column]!r} is {known}.")
        for question, answer in meant.items():
            if answers.setdefault(question, answer) != answer:
                raise TrainingError(f"{place}: the {column} {row[column]!r} contradicts another column.")
        if not _plain(row.get(f"{column}_source") or row.get("label_source", "")).startswith("model"):
            by_people |= meant.keys()
    return answers, frozenset(answers.keys() - by_people)


def _boxes(place: str, row: dict[str, str]) -> dict[str, Box]:
    written = {name: row.get(f"{name}_box", "") for name in BOXES}
    written[REGION] = " ".join(row.get(corner, "") for corner in CORNERS).strip()
    boxes = {}
    for name, text in written.items():
        if not text:
            continue
        fault = TrainingError(f"{place}: the {name} box {text!r} is not left, top, right and bottom.")
        try:
            x0, y0, x1, y1 = (float(each.replace(",", ".")) for each in re.split(r",? +", text))
        except ValueError as error:
            raise fault from error
        if not (x0 < x1 and y0 < y1) or re.search(r"\b\d[.,]\d{3}\b", text):  # 1,117 may be thousands
            raise fault
        boxes[name] = (x0, y0, x1, y1)
    return boxes
