"""From counts to what a reader sees: intervals, notes and Markdown."""
