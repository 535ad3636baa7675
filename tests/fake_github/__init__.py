"""A fake GitHub. README.md says how to use and extend it."""
