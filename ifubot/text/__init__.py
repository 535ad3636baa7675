"""Lines, tokens, diffs and conflict markers, for any kind of file."""
