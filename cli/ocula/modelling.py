"""Commands that use or make a model, with no server and no database."""

from contextlib import ExitStack
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ocula.failing import explaining, fail

ProgramName = Annotated[
    str,
    typer.Option("--program", metavar="P", help="rop, plus, pediatric-cataract, fundus-cataract or cornea."),
]


class Side(StrEnum):
    RIGHT = "right"
    LEFT = "left"


def screen(
    paths: Annotated[
        list[Path],
        typer.Argument(
            exists=True, readable=False, metavar="PATH...", help="Photographs, folders or ZIP archives."
        ),
    ],
    program: ProgramName,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A bundle to use in place of the shipped one.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
    each: Annotated[bool, typer.Option("--each", help="Make every file a case of its own.")] = False,
    cropped: Annotated[
        bool, typer.Option("--cropped", help="Skip the locator and the check of kind.")
    ] = False,
    grade_all: Annotated[bool, typer.Option("--grade-all", help="Give grades whatever the finding.")] = False,
    eye: Annotated[
        Side | None, typer.Option(case_sensitive=False, help="The eye that all the files show.")
    ] = None,
) -> None:
    """Screen one visit's photographs. Stores nothing."""
    from ocula.printing import describe
    from ocula_backend.core.errors import RefusalError
    from ocula_backend.core.settings import load_settings
    from ocula_models.programs import UnknownProgramError, get_program
    from ocula_models.runtime.bundle import BundleError
    from ocula_models.runtime.cascade import load_cascade
    from ocula_models.runtime.files import collect
    from ocula_models.runtime.visit import screen_each, screen_visit

    with explaining(RefusalError, UnknownProgramError, BundleError), ExitStack() as archives:
        settings, chosen = load_settings(), get_program(program)
        found = collect(paths, eye.value if eye else None, settings.file_limits, archives)
        if not (files := list(islice(found, None if each else settings.max_files + 1))):
            fail("The folders hold no files.")
        if not each and len(files) > settings.max_files:
            fail(f"A visit takes at most {settings.max_files} files. For a collection, use --each.")
        cascade = load_cascade(chosen, folder=model, engine=settings.engine, limits=settings.file_limits)
        result = (screen_each if each else screen_visit)(cascade, files, cropped=cropped, grade_all=grade_all)
    typer.echo(result.model_dump_json(indent=2) if as_json else describe(chosen, result))


def train(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...", help="Label tables or class folders. Later ones are second sources."
        ),
    ],
    program: ProgramName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the bundle.")],
    recipe: Annotated[
        str, typer.Option(metavar="R", help="heads, full (for rop: masks), or a TOML file.")
    ] = "heads",
    other: Annotated[
        list[str] | None, typer.Option(metavar="KIND=DATA", help="Pictures that the program must refuse.")
    ] = None,
    work: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep finished work here, so that a rerun carries on."),
    ] = None,
    notes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Markdown for the card: sources and limits.")
    ] = None,
) -> None:
    """Train a model and write its bundle and card."""
    import logging
    import tempfile

    from ocula_models.programs import UnknownProgramError, get_program
    from ocula_models.runtime.bundle import CARD, BundleError
    from ocula_models.training import train as trainer
    from ocula_models.training.recipe import TrainingError, load_recipe

    pairs = [each.partition("=") for each in other or []]
    if not all(map(all, pairs)):
        fail("--other takes KIND=DATA, such as adult-fundus=adults/labels.csv.")
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger("ocula_models").setLevel(logging.INFO)
    with (
        explaining(TrainingError, UnknownProgramError, BundleError, OSError),
        tempfile.TemporaryDirectory() as scratch,
    ):
        chosen = get_program(program)
        bundle = trainer.train(
            program=chosen,
            recipe=load_recipe(chosen.name, recipe),
            data=data,
            other_kinds={Path(path): kind for kind, _, path in pairs},
            out=out,
            work=work or Path(scratch),
            notes=notes.read_text(encoding="utf-8") if notes else "",
        )
    typer.echo(f"Wrote {bundle.id}. Its results are in {out / CARD}")
