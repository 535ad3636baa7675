from bench.commands import AFTER_LANDING, BEFORE_LANDING
from ifubot.cli import COMMANDS


def test_every_command_is_timed():
    assert {line.split()[0] for line in (*BEFORE_LANDING, *AFTER_LANDING)} == {"--help", *COMMANDS}
