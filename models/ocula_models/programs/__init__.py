"""The screening programs. A new one is a module here, listed below, and a bundle."""

from ocula_models.programs.cornea import CORNEA
from ocula_models.programs.fundus_cataract import FUNDUS_CATARACT
from ocula_models.programs.pediatric_cataract import PEDIATRIC_CATARACT
from ocula_models.programs.plus import PLUS
from ocula_models.programs.program import Program
from ocula_models.programs.rop import ROP

PROGRAMS: dict[str, Program] = {
    program.name: program for program in (ROP, PLUS, PEDIATRIC_CATARACT, FUNDUS_CATARACT, CORNEA)
}


class UnknownProgramError(ValueError):
    pass


def get_program(name: str) -> Program:
    try:
        return PROGRAMS[name.strip().casefold()]
    except KeyError:
        raise UnknownProgramError(
            f"There is no program {name!r}. Choose from: {', '.join(PROGRAMS)}."
        ) from None
