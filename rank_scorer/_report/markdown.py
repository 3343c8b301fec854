"""Lay out text that is aligned in a terminal and is also a Markdown table."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

# What Markdown, or GitHub's dialect of it, would act on. "type_i_rate" and "R&D" hold nothing.
_MARKUP = re.compile(
    r"""[\\*~$\[]                       # escapes, emphasis, maths and links
      | (?<![^\W_])_ | _(?![^\W_])      # emphasis, which an underscore within a word is not
      | &\#?\w+; | :[\w+-]+:            # entities and emoji
      | @ | \#\d | // | www\.           # mentions, references and addresses
      | \w\.[^\W\d_]{2,6}\b             # domain names
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TAG_START = re.compile("<[a-z/!?]", re.IGNORECASE)


def _escape(text: str) -> str:
    """Spell out control characters, and print each word that holds markup as code."""
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    closes_a_tag = ">" in text  # Without one, "n<p" is harmless.

    def protect(match: re.Match[str]) -> str:
        word = match[0]
        if word in ("|", "`"):  # These would end a code span, so they stand outside the words.
            return f"\\{word}"
        is_markup = _MARKUP.search(word) or (closes_a_tag and _TAG_START.search(word))
        return f"`{word}`" if is_markup else word

    return re.sub("[^ |`]+|[|`]", protect, text)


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


def render(rows: Sequence[Sequence[str]], notes: Sequence[str], labels: int = 1) -> str:
    """Lay out a header and rows, each of some labels and then figures, with notes below."""
    columns = []
    for place, column in enumerate(zip(*rows, strict=True)):
        if place < labels:
            texts = list(map(_escape, column))
            width = max(map(_width, texts))
            cells = [f" {text}{' ' * (width - _width(text))} " for text in texts]
            cells.insert(1, f":{'-' * width}-")
        else:
            width = max(map(len, column))
            cells = [f" {figure:>{width}} " for figure in column]
            cells.insert(1, f"-{'-' * width}:")
        columns.append(cells)
    lines = [f"|{'|'.join(row)}|" for row in zip(*columns, strict=True)]
    if notes:
        lines += ["", *(f"- {_escape(note)}" for note in notes)]
    return "\n".join(lines)
