"""The commits that only the fork has, and what became of each."""
