"""What the GitHub Action does: merge, check, comment and landed."""
