"""Sizes past which ifubot leaves a file to a person or refuses an input. All lie well above PyTorch's."""

MAX_FILE_BYTES = 8_000_000
MAX_MARKED_BYTES = 500_000_000  # a larger file keeps the wide markers that git wrote
MAX_LINE_BYTES = 200_000
MAX_HUNKS = 2_000
MAX_HUNK_BYTES = 2_000_000  # of a file's hunks together, all three versions
MAX_FILE_VERSIONS = 400  # read per conflicted file and side, newest first
MAX_HISTORY_BYTES = 100_000_000  # of those versions together
MAX_POLICY_BYTES = 1_000_000
MAX_POLICY_VALUES = 20_000  # with aliases expanded
MAX_PATTERN_LENGTH = 1_000  # of a path pattern or a regular expression
MAX_POLICY_DEPTH = 20  # of YAML nesting, and of `extends`
MAX_COMMAND_SECONDS = 120  # for an outside command, per file
