"""Read a label table as people save it: any usual separator, letter case, title rows and empty rows."""

import csv
import io
import re
from pathlib import Path

from ocula_models.training.recipe import TrainingError

SEPARATORS = ",;\t|"
SYNONYMS = {"filename": "file", "file_name": "file", "patient": "group", "patient_id": "group"}


def read_table(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Each row with its line number. Column names come back in lower case with underscores."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise TrainingError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise TrainingError(f"{path}, line {reader.line_num}: {error}.") from error
        for index, (_, cells) in enumerate(lines):
            header = [_column(cell) for cell in cells]
            if {"file", "group"} <= set(header):
                return _rows(path, header, lines[index + 1 :])
    raise TrainingError(f"{path} has no header row with the columns file and patient (or group).")


def _column(heading: str) -> str:
    name = re.sub(r"[\s_-]+", "_", heading.casefold())
    return SYNONYMS.get(name, name)


def _rows(
    path: Path, header: list[str], lines: list[tuple[int, list[str]]]
) -> list[tuple[int, dict[str, str]]]:
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise TrainingError(f"{path} has more than one column for {', '.join(repeated)}. Keep one.")
    rows = []
    for number, cells in lines:
        if any(cells[len(header) :]):
            raise TrainingError(
                f"{path}, line {number}: the row has more values than the header has columns."
            )
        if any(cells) and [_column(cell) for cell in cells] != header:
            rows.append((number, dict(zip(header, cells + [""] * len(header), strict=False))))
    return rows
