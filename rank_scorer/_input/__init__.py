"""From anything that a user passes, through chunks of columns, to checked outcomes.

Where a caller's own code may run, use a comprehension. `map` would take a StopIteration from that
code for the end of the values, and the rest would be lost in silence.
"""
