"""From anything that a user passes, through chunks of columns, to checked outcomes."""
