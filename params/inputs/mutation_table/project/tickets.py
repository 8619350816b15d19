"""An invented project: signed tickets that expire."""

import hmac


def signature(key: bytes, name: str, issued: int) -> str:
    return hmac.new(key, f"{issued}:{name}".encode(), "sha256").hexdigest()


def admits(key: bytes, name: str, issued: int, signed: str, now: int, lifetime: int = 60) -> bool:
    if not hmac.compare_digest(signed, signature(key, name, issued)):
        return False
    return now - issued <= lifetime
