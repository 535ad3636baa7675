from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifubot.errors import InputError
from ifubot.selection.dates import parse_date, today


@pytest.mark.parametrize(
    "text",
    [
        *("2026-02-13", "20260213", "2026/2/13", "2026.02.13", " 2026-02-13\r\n", "\ufeff2026–02–13", "２０２６0213"),
        *("13 Feb 2026", "FEBRUARY 13th, 2026", "13-feb-2026", "13/02/2026", "2/13/2026"),
    ],
)
def test_a_date_with_one_reading_is_read(text):
    assert parse_date(text) == date(2026, 2, 13)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "ambiguous: 2026-01-02 or 2026-02-01"),
        ("26-02-11", "ambiguous"),
        ("2026111", "ambiguous"),
        ("2026-02", "ambiguous"),
        ("2026-02-11T23:00:00-08:00", "not a date"),
        ("yesterday", "not a date"),
        ("", "not a date"),
        ("2026-02-30", "no day of the calendar"),
        ("2026-13-02", "no day of the calendar"),
        (str(today() + timedelta(2)), "future"),
    ],
)
def test_any_other_date_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_date(text)


@given(st.dates(date(1970, 1, 1), date(2025, 12, 31)), st.sampled_from(["%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]))
def test_a_date_is_never_misread(day, spelling):
    try:
        assert parse_date(day.strftime(spelling)) == day
    except InputError:
        assert "/" in spelling and day.day <= 12
