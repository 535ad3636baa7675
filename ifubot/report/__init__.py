"""Views of a MergeResult."""
