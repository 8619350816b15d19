"""Rows as Claude Code and Codex write them."""

import json


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def claude_user(text="Count the ferns.", session="one", **row):
    message = {"role": "user", "content": text}
    return {"type": "user", "sessionId": session, "cwd": "/home/someone/ferns", "message": message} | row


def claude_reply(key, context, *blocks, output=5, session="one", day=1, stop=None, model="m", **row):
    """Of `context`, 3 tokens are new, 10 are written to the cache, and the rest are read from it."""
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 10, "cache_read_input_tokens": context - 13}
    message = {
        "id": key,
        "role": "assistant",
        "model": model,
        "content": list(blocks) or [{"type": "text", "text": "Four."}],
        "stop_reason": stop,
        "usage": usage | {"output_tokens": output},
    }
    return claude_user(session=session, type="assistant", message=message, timestamp=_noon(day)) | row


def tool_use(name, **arguments):
    return {"type": "tool_use", "id": f"{name}{arguments}", "name": name, "input": arguments}


def codex_row(kind, day=1, **payload):
    return {"timestamp": _noon(day), "type": kind, "payload": payload}


def codex_start(session="one", **about):
    return codex_row("session_meta", **{"id": session, "cwd": "/home/someone/ferns", "source": "cli"} | about)


def codex_count(context, so_far, day=1, window=258_400):
    def usage(tokens):
        return {
            "input_tokens": tokens,
            "cached_input_tokens": 7,
            "output_tokens": 5,
            "total_tokens": tokens + 5,
        }

    info = {
        "last_token_usage": usage(context),
        "total_token_usage": usage(so_far),
        "model_context_window": window,
    }
    return codex_row("event_msg", day, type="token_count", info=info)


def _noon(day):
    return f"2026-01-{day:02}T12:00:00.000Z"
