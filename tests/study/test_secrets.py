import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.base.secrets import MASK, said_in, secret_values
from proofbook.study.redaction import Redactor


@pytest.mark.parametrize(
    "name",
    [
        "password",
        "db_password",
        "api_token",
        "token",
        "HF_TOKEN",
        "api_key",
        "apiKey",
        "client_secret",
        "openai_key",
    ],
)
def test_a_name_makes_a_secret(name):
    assert secret_values({name: "s3cr3t-value"}, {}, {}) == {"s3cr3t-value"}
    assert secret_values({"options": {name: "s3cr3t-value"}}, {name.upper(): "other-value"}, {}) >= {
        "s3cr3t-value"
    }


@pytest.mark.parametrize(
    "name", ["tokenizer", "answer_key", "pad_token", "max_tokens", "metric_key", "key", "password_file"]
)
def test_a_name_that_only_sounds_like_one_does_not(name):
    assert not secret_values({name: "accuracy"}, {}, {})


def test_a_notebook_can_say_either_way():
    said = said_in(
        "dsn = 'x'  # secret\ntoken: str = 'the'  # not secret\n# secret: A, B\nn = 1  # no secret here"
    )
    assert said == {"dsn": True, "token": False, "A": True, "B": True}
    assert secret_values({"dsn": "x", "token": "the"}, {"A": "a", "C": "c"}, said) == {"x", "a"}


def test_the_password_inside_an_address_is_a_secret():
    assert secret_values({"database": "postgres://app:hunter22@db/x"}, {}, {}) == {"hunter22"}


@given(secret=st.text("ab1<&\"'\\/ é", min_size=6).filter(str.strip))
def test_a_secret_is_masked_however_it_is_quoted(secret):
    from html import escape
    from json import dumps
    from pathlib import Path
    from urllib.parse import quote, quote_plus

    redact = Redactor(Path.cwd(), secrets=[secret])
    assert {
        redact(form)
        for form in (
            secret,
            escape(secret),
            quote(secret, ""),
            quote_plus(secret),
            dumps(secret)[1:-1],
            repr(secret)[1:-1],
        )
    } == {MASK}


@pytest.mark.parametrize("text", ["/api/v1/users", "/home", "a/b/c", "https://example.org/tmp/x", "/"])
def test_text_that_only_looks_like_a_path_is_left_whole(text, tmp_path):
    assert Redactor(tmp_path, {"endpoint": text})(f"GET {text} now") == f"GET {text} now"


def test_a_path_that_was_cut_short_is_removed_too(tmp_path):
    assert Redactor(tmp_path)(f"0  {str(tmp_path)[:-3]}... and /api/v1/us...") == "0  ... and /api/v1/us..."
