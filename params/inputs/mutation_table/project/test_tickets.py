from tickets import admits, signature

KEY = b"example"
SIGNED = signature(KEY, "guest", 100)


def test_fresh_ticket_is_admitted():
    assert admits(KEY, "guest", 100, SIGNED, now=110)


def test_other_name_is_refused():
    assert not admits(KEY, "other", 100, SIGNED, now=110)


def test_other_key_is_refused():
    assert not admits(b"other", "guest", 100, SIGNED, now=110)


def test_redated_ticket_is_refused():
    assert not admits(KEY, "guest", 105, SIGNED, now=110)


def test_old_ticket_is_refused():
    assert not admits(KEY, "guest", 100, SIGNED, now=500)
