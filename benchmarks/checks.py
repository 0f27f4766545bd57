"""Figures on real photographs that no model card holds: the gate, tortuosity, enhancement and the eye's side.

make checks      OCULA_TEST_DATA names the folder of public sets
"""

from collections import Counter

import cv2
import numpy as np

from ocula_models.evaluation.contrast import contrast_improvement
from ocula_models.evaluation.statistics import Proportion, auc, auc_interval
from ocula_models.imaging.phone import find_any_field
from ocula_models.programs import PROGRAMS
from ocula_models.runtime.cascade import Cascade, load_cascade
from tests.support.pictures import DATA, DISEASED, case_of, encode, examine, pixels_of, real, rows, turned
from tests.support.strangers import further_strangers, strangers

PHONE = DATA / "phone-fundus"


def bitmap(pixels: np.ndarray) -> bytes:
    return encode(pixels, "BMP")


def other_things(cascades: dict[str, Cascade], things: dict[str, np.ndarray]) -> None:
    for name, cascade in cascades.items():
        seen = dict(zip(things, examine(cascade, list(map(bitmap, things.values()))), strict=True))
        used = [thing for thing, each in seen.items() if each.result.used]
        shown = [thing for thing, each in seen.items() if each.result.shown_only]
        print(f"{name}: of {len(things)} pictures of no eye, analysed {used}; taken for an iris view {shown}")


def spoilt_disease(cascades: dict[str, Cascade]) -> None:
    for name, cascade in cascades.items():
        source, wanted = DISEASED[name]
        outcomes: Counter[str] = Counter()
        for path in real(source, **wanted)[:12]:
            pixels = pixels_of(path.read_bytes())
            spoilt = [
                cv2.GaussianBlur(pixels, (0, 0), share * len(pixels)) for share in (0.003, 0.008, 0.02, 0.05)
            ]
            spoilt += [(pixels * gain).astype(np.uint8) for gain in (0.5, 0.3, 0.15, 0.07)]
            for case in (case_of(cascade, encode(each, "JPEG", quality=95)) for each in spoilt):
                normal = case.finding == cascade.program.normal
                sure = "confident normal" if (case.confidence or 0) >= 0.9 else "uncertain normal"
                outcomes[sure if normal else "found" if case.finding else "ungradable"] += 1
        print(f"{name}: blurred or darkened disease comes out as {dict(outcomes)}")


def clarity(rop: Cascade) -> None:
    graded = [row for row in rows("fundus-quality") if not 4 < int(row["clarity"]) < 8]
    shares = []
    for row in graded:
        pixels = pixels_of((DATA / "fundus-quality" / row["file"]).read_bytes())
        field = rop.reader.locate(pixels)
        shares.append(rop.reader.encode(pixels, field).measures["vessel_share"] if field else 0)
    clear = np.array([int(row["clarity"]) >= 8 for row in graded])
    low, high = auc_interval(clear, np.array(shares), [row["group"] for row in graded])
    print(
        f"Share of traceable vessels against clarity: AUC {auc(clear, np.array(shares)):.3f} "
        f"({low:.2f}-{high:.2f}), {(~clear).sum()} unclear and {clear.sum()} clear"
    )


def repeatability(plus: Cascade) -> None:
    changes, excess_changes, same = [], [], []
    for path in real("infant-plus") + real("infant-stages")[:20]:
        pixels = pixels_of(path.read_bytes())
        if (first := case_of(plus, bitmap(pixels))).finding is None:
            continue
        changed = [turned(pixels, angle) for angle in (15, 45, 90, 180)]
        changed += [
            cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for zoom in (0.7, 1.5)
        ]
        for case in (case_of(plus, bitmap(each)) for each in changed):
            same.append(case.finding == first.finding)
            if case.finding:
                before, after = first.measures["tortuosity"], case.measures["tortuosity"]
                changes.append(abs(after - before) / before)
                excess_changes.append(abs(after - before) / (before - 1))
    print(
        f"Turned or resized, {len(changes)} of {len(same)} keep a tortuosity. It changes by at most "
        f"{max(changes):.2%};"
    )
    print(
        f"  its part above 1 by a median of {np.median(excess_changes):.0%} and at most "
        f"{max(excess_changes):.0%}."
    )
    print(f"  The answer is the same in {Proportion.of(same)}.")
    for row, path in zip(rows("infant-plus"), real("infant-plus"), strict=True):
        print(f"  {row['label']}: {case_of(plus, path).measures}")
    print(
        "Phone frames:",
        [(case := case_of(plus, path)).finding or case.images[0].problem for path in sorted(PHONE.iterdir())],
    )


def enhancement() -> None:
    for name, paths in (
        ("phone-fundus", sorted(PHONE.iterdir())),
        ("infant-fundus", real("infant-fundus")[:60]),
        ("adult-fundus", real("adult-fundus")[:60]),
    ):
        pictures = [pixels_of(path.read_bytes()) for path in paths]
        indices = [contrast_improvement(each, field) for each in pictures if (field := find_any_field(each))]
        print(
            f"{name}: a field in {len(indices)} of {len(paths)}; contrast improvement index "
            f"{np.mean(indices):.2f}, at least {min(indices):.2f}"
        )


def sides(cascades: dict[str, Cascade]) -> None:
    unseen = slice(300, 600)  # the rule's constants were chosen on the rows before these
    looks = [
        each.result.looks_like for each in examine(cascades["fundus-cataract"], real("adult-fundus")[unseen])
    ]
    right = [
        side == row["eye"] for side, row in zip(looks, rows("adult-fundus")[unseen], strict=True) if side
    ]
    print(
        f"Adults: a side is seen in {Proportion(len(right), len(looks))}, and is the labelled one in "
        f"{Proportion.of(right)}"
    )


def containers(rop: Cascade) -> None:
    gaps = []
    for path in real("infant-stages"):
        cases = [case_of(rop, content) for content in (path, bitmap(pixels_of(path.read_bytes())))]
        if all(case.finding for case in cases):
            gaps.append(
                (
                    abs(cases[0].probabilities["rop"] - cases[1].probabilities["rop"]),
                    cases[0].finding == cases[1].finding,
                )
            )
    differences, same = zip(*gaps, strict=True)
    print(
        f"A large JPEG against its own pixels: the same finding in {Proportion.of(same)}; probability "
        f"differs by a median of {np.median(differences):.3f}, at most {max(differences):.3f}"
    )


def main() -> None:
    cascades = {name: load_cascade(program) for name, program in PROGRAMS.items()}
    other_things(cascades, strangers())
    other_things(cascades, further_strangers())
    clarity(cascades["rop"])
    repeatability(cascades["plus"])
    enhancement()
    sides(cascades)
    containers(cascades["rop"])
    spoilt_disease(cascades)


if __name__ == "__main__":
    main()
