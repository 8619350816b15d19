from datetime import date, time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.base.spellings import date_order, parse_clock, parse_date, parse_number


@pytest.mark.parametrize(
    "text",
    ["1234567.5", "1,234,567.5", "1.234.567,5", "1 234 567,5", "1'234'567.5", "12,34,567.5", "1.2345675e6"],
)
def test_a_number_in_any_country(text):
    assert parse_number(text) == Decimal("1234567.5")


@pytest.mark.parametrize("text", ["1,234", "1.234"])
def test_one_mark_before_three_digits_is_never_guessed(text):
    with pytest.raises(ValueError, match="decimal mark or a thousands separator"):
        parse_number(text)
    assert parse_number(text, count=True) == 1234
    assert parse_number(text, decimal=text[1]) == Decimal("1.234")


@pytest.mark.parametrize("text", ["", "nan", "inf", "1,2,3", "12 apples", "1e99999"])
def test_what_is_no_number(text):
    with pytest.raises(ValueError, match="not a number"):
        parse_number(text)


@given(
    st.dates(date(1800, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y", "%Y-%m-%d 00:00:00"]),
)
def test_unambiguous_dates(day, form):
    assert parse_date(day.strftime(form)) == day.isoformat()


@given(st.dates(date(1800, 1, 1), date(2100, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]))
def test_a_date_of_unknown_order_is_right_or_refused(day, form):
    if day.day > 12 or day.day == day.month:
        assert parse_date(day.strftime(form)) == day.isoformat()
    else:
        with pytest.raises(ValueError, match="day-first or month-first"):
            parse_date(day.strftime(form))


def test_a_files_order_needs_three_proofs_and_no_objection():
    proofs = ["13/01/1990", "14/01/1990", "15/01/1990"]
    assert parse_date("03/10/1992", date_order(proofs)) == "1992-10-03"
    assert date_order(proofs[:2]) is date_order([*proofs, "01/13/1990"]) is None


@pytest.mark.parametrize(("text", "iso"), [("1992", "1992"), ("1992.0", "1992"), ("Oct 1992", "1992-10")])
def test_a_date_keeps_its_precision(text, iso):
    assert parse_date(text) == iso


@pytest.mark.parametrize("text", ["1992-02-30", "03/10/92", "33880"])
def test_a_refusal_never_repeats_the_date(text):
    with pytest.raises(ValueError, match="is not a date") as refused:
        parse_date(text)
    assert text not in str(refused.value)


@given(st.times(), st.sampled_from(["%H:%M", "%H:%M:00", "%I:%M %p", "%H.%M", "%Hh%M"]))
def test_clock_times(moment, form):
    assert parse_clock(moment.strftime(form)) == time(moment.hour, moment.minute)
