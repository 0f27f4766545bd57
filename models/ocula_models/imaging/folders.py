"""List the files of a folder without the litter that operating systems leave in it."""

import re
from pathlib import Path

LITTER = {"thumbs.db", "desktop.ini", "__macosx", "dicomdir"}


def is_litter(path: str) -> bool:
    return any(re.match(r"\.[^.]", part) or part.casefold() in LITTER for part in re.split(r"[/\\]", path))


def files_under(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.rglob("*") if path.is_file() and not is_litter(str(path.relative_to(folder)))
    )
