"""GitHub's API as values. `client` loads PyGithub, which is slow to import; `settings` and `values` do not."""
