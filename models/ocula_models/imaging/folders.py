"""List the files of a folder without the litter that operating systems leave in it."""

from pathlib import Path

LITTER = {"thumbs.db", "desktop.ini", "__macosx", "dicomdir"}


def files_under(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(
            part.startswith(".") or part.casefold() in LITTER for part in path.relative_to(folder).parts
        )
    )
