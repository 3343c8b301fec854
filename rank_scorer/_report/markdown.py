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
_NAN = re.compile(r"\bnan\b")  # As a word, since a heading may hold those letters.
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


def decimals(margins: Iterable[float]) -> str:
    """Format to three decimals, or as many as keep the smallest margin from printing as 0."""
    needed = [-math.floor(math.log10(margin)) for margin in margins if margin > 0]
    return f".{max([3, *needed])}f"


def number(value: float, spec: str) -> str:
    """Format a figure. If it rounds to zero, it loses its sign."""
    text = format(value, spec)
    return format(0.0, spec) if text == format(-0.0, spec) else text


def with_margins(figures: Sequence[tuple[float, float]], spec: str) -> list[str]:
    """Format a column of (value, margin), so that the decimal points line up."""
    width = max(len(number(margin, spec)) for _, margin in figures)
    return [
        "NaN" if math.isnan(value) else f"{number(value, spec)} ±{number(margin, spec):{width}}"
        for value, margin in figures
    ]


def legend(subject: str, confidence: float | None) -> str:
    """Say what the error bars are, unless their confidence is unknown."""
    if not confidence:
        return ""
    percent = 100 * confidence
    spec = decimals([100 - percent])  # So 99.9999 does not round to 100.
    rounded = float(format(percent, spec))
    return f"{subject} of the {rounded:.15g}% confidence interval."


def render(rows: Sequence[Sequence[str]], key: str, notes: Sequence[str], labels: int = 1) -> str:
    """Lay out a header and rows, each of some labels and then figures, with a key and notes."""
    texts = list(zip(*rows, strict=True))
    columns = [*map(_label_column, texts[:labels]), *map(_figure_column, texts[labels:])]
    table = "\n".join(f"|{'|'.join(row)}|" for row in zip(*columns, strict=True))
    bullets = "\n".join(f"- {_escape(note)}" for note in notes)
    return "\n\n".join(filter(None, [table, key, bullets]))


def _label_column(labels: Sequence[str]) -> list[str]:
    texts = list(map(_escape, labels))
    width = max(map(_width, texts))
    heading, *cells = (f" {text}{' ' * (width - _width(text))} " for text in texts)
    return [heading, f":{'-' * width}-", *cells]


def _figure_column(figures: Sequence[str]) -> list[str]:
    width = max(map(len, figures))
    heading, *cells = (f" {_NAN.sub('NaN', figure):>{width}} " for figure in figures)
    return [heading, f"-{'-' * width}:", *cells]
