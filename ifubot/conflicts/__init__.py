"""Git's account of a merge as values, with the histories behind it."""
