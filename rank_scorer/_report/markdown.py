"""Lay out text that is aligned in a terminal and is also a Markdown table."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Only what Markdown would act on is escaped, so that "n<p" and "type_i_rate" stay as they are.
_MARKUP = re.compile(r"[\\|*`~$\[]|(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_TAG = re.compile(r"<(?=[/!?]|[^\s<]*>|[a-z][\w-]*[\s/].*>)|(?<!\w)<(?=[a-z])", re.IGNORECASE)


def _escape(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", text)
    text = _TAG.sub("&lt;", _ENTITY.sub("&amp;", text))
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _width(text: str) -> int:
    """Count terminal cells: none for a combining mark, and two for an East Asian character."""
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(char) in ("W", "F") else 1 for char in spacing)


def decimals(margins: Iterable[float]) -> int:
    """Choose three decimals, or as many as keep the smallest margin from printing as 0."""
    return max([3, *(-math.floor(math.log10(margin)) for margin in margins if margin > 0)])


def number(value: float, places: int) -> str:
    """Format a figure."""
    return "NaN" if math.isnan(value) else f"{value:.{places}f}"


def with_margins(figures: Sequence[tuple[float, float]], places: int) -> list[str]:
    """Format a column of (value, margin), so that the decimal points line up."""
    width = max((len(number(margin, places)) for _, margin in figures), default=0)
    return [
        "NaN" if math.isnan(value) else f"{number(value, places)} ±{number(margin, places):{width}}"
        for value, margin in figures
    ]


def render(rows: Sequence[Sequence[str]], notes: Sequence[str]) -> str:
    """Lay out a header and rows, each a label and then figures, with notes below."""
    rows = [[_escape(label), *figures] for label, *figures in rows]
    first, *rest = (max(map(_width, column)) for column in zip(*rows, strict=True))
    lines = []
    for label, *figures in rows:
        cells = [label + " " * (first - _width(label)), *map(str.rjust, figures, rest)]
        lines.append(f"| {' | '.join(cells)} |")
    lines.insert(1, f"|:{'-' * first}-|" + "".join(f"-{'-' * width}:|" for width in rest))
    if notes:
        lines += ["", *(f"- {_escape(note)}" for note in notes)]
    return "\n".join(lines)
