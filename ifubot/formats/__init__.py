"""One parser for each file format, shared by resolvers, checks and audits."""
