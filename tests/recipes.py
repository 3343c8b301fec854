"""The pages of the manual, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
EXAMPLES = ROOT / "tests" / "examples"
PAGES = [README, *sorted(ROOT.glob("tests/**/*.md"))]


def recipes(page):
    """List each block of code, and the block of output that follows it, if any."""
    text = page.read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```\n(?:```text\n(.*?)```)?", text, re.DOTALL)


((GATE, GATE_OUTPUT),) = recipes(EXAMPLES / "choosing-a-gate.md")
((SWEEP, SWEEP_OUTPUT),) = (recipe for recipe in recipes(README) if "run_grid" in recipe[0])
((LEAD, _),) = recipes(EXAMPLES / "trade-study.md")  # It goes on from the sweep.
