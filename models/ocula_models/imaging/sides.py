"""Which eye a photograph shows, from what people said about it. The picture itself is never asked."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

Eye = Literal["right", "left"]
EYES: tuple[Eye, Eye] = ("right", "left")

CLEAR: dict[str, Eye] = {"od": "right", "right": "right", "os": "left", "left": "left"}
# These are also initials and syllables of names, so they count only with no other word beside them.
SHORT: dict[str, Eye] = {"r": "right", "re": "right", **dict.fromkeys(("l", "le", "oi", "oe", "og"), "left")}
HAN: dict[str, Eye] = {"右": "right", "左": "left"}
BOTH = {"ou", "both", "bilateral", "双眼", "雙眼", "両眼", "左右", "左右眼"}
EYE_WORDS = {"eye", "ojo", "oeil", "œil", "olho", "occhio", "auge", "眼", "目"}
# Cameras number their files R0010234 and L1000123, and hospitals their patients L-1042.
SERIAL = re.compile(r"^[a-z]{1,2}-?\d{4}|^_[a-z]\d", re.IGNORECASE)
HAN_SIDE = re.compile("([左右])[眼目]|^([左右])$")  # alone, 左 is a side; within a word it may be a surname


def side_of(path: str, stated: Eye | None = None, in_header: Iterable[Eye] = ()) -> Eye | None:
    """The one eye that the upload field, the file's header and every name in its path agree on, else None."""
    *folders, name = re.split(r"[/\\]", path)
    named: set[Eye] = {*in_header, stated} if stated else set(in_header)
    stem = re.sub(r"\.[A-Za-z]\w{2,4}$", "", name)
    for part in [*folders, stem]:
        named |= _sides_named(part)
    # A last word such as that of IMG_1_L is too weak to give a side, but enough to put another in doubt.
    last = re.search(r"(?<![^\W\d_])([A-Za-z]{1,2})[\W\d_]*$", stem)
    hinted = (
        SHORT.get(last[1].casefold()) if last and not _sides_named(stem) and not SERIAL.search(stem) else None
    )
    return named.pop() if len(named) == 1 and hinted in (None, *named) else None


def _sides_named(part: str) -> set[Eye]:
    text = unicodedata.normalize("NFKC", part).casefold()
    text = re.sub(r"(?<![^\W\d_])o\.([dsu])(?![^\W\d_])", r"o\1", text)
    words = [re.sub("^(right|left)eye$", r"\1", word) for word in re.findall(r"[^\W\d_]+", text)]
    if any(word in BOTH for word in words):
        return set(EYES)
    sides = {CLEAR[word] for word in words if word in CLEAR}
    sides |= {HAN[found[1] or found[2]] for word in words for found in HAN_SIDE.finditer(word)}
    if not SERIAL.search(text) and all(word in SHORT or word in CLEAR or word in EYE_WORDS for word in words):
        sides |= {SHORT[word] for word in words if word in SHORT}
    return sides
