"""The patch series: reading it, and applying it in a merge or on disk."""
