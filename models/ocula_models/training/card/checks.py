"""The card's sections on what comes before any question: the locator, and the checks of kind and quality."""

from collections import defaultdict

import numpy as np

from ocula_models.evaluation.statistics import Proportion, box_overlap
from ocula_models.programs.program import Program
from ocula_models.runtime.manifest import LOCATOR
from ocula_models.training.card.layout import table
from ocula_models.training.encoding import Encoding, reader_of
from ocula_models.training.examples import REGION
from ocula_models.training.pictures import open_example
from ocula_models.training.recipe import Recipe
from ocula_models.training.validation import unseen

GOOD_OVERLAP = 0.6


def locator_section(program: Program, encoding: Encoding) -> str:
    if program.is_fundus or LOCATOR not in encoding.networks:
        return ""
    network = reader_of(program, encoding.networks).locate
    locators = {"The network": network, f"`{program.locate.__name__}`, for comparison": program.locate}
    seen = encoding.networks[LOCATOR].trained_on
    overlaps = defaultdict(list)
    for example in (each.example for scored in encoding.sources for each in unseen(scored, seen)):
        if box := example.boxes.get(REGION):
            decoded = open_example(example)
            for name, locate in locators.items():
                found = locate(decoded.pixels)
                overlap = box_overlap(found.box(decoded.scale, decoded.original_size), box) if found else 0
                overlaps[example.source, name].append(overlap)
    rows = [
        [*key, str(Proportion.of(np.array(values) >= GOOD_OVERLAP)), f"{np.median(values):.2f}"]
        for key, values in overlaps.items()
    ]
    header = ["Never trained on", "Locator", f"Box IoU of {GOOD_OVERLAP} or more", "Median IoU"]
    return f"## Locating the {program.region}\n\n{table(header, rows)}" if rows else ""


def checks_section(program: Program, encoding: Encoding, recipe: Recipe) -> str:
    outcomes = defaultdict(list)
    for scored, kind in encoding.kinds:
        example, taken = scored.example, kind == program.reads
        if example.fold not in recipe.tuning_folds:
            outcome = (
                taken,
                taken and scored.encoded.quality.readable,
                kind is not None and kind == program.shows,
            )
            outcomes[example.source, example.other_kind or program.reads].append(outcome)
    header = [f"Taken for {program.reads}", "And readable", *(["Only shown"] if program.shows else [])]
    rows = [
        [*key, *(str(Proportion.of(each)) for each in np.array(found).T[: len(header)])]
        for key, found in outcomes.items()
    ]
    outline = "Other kinds are given a fundus camera's outline first.\n\n" if program.is_fundus else ""
    return f"## Checks of kind and quality\n\n{outline}{table(['Held out', 'Kind', *header], rows)}"
