"""Builds the hook's replies, in each host's format."""

import json
import sys
from typing import NamedTuple

BLOCK = 2
SIGNATURE = "citepack: "
LEAVE_IT = "Tell the person what you need, and leave it to them."


class HookReply(NamedTuple):
    status: int = 0
    fields: dict[str, object] | None = None
    """Printed as JSON on standard output."""
    message: str = ""
    """Printed on standard error."""

    def send(self) -> None:
        if self.message:
            sys.stderr.buffer.write(f"{self.message}\n".encode("utf-8", "backslashreplace"))
            sys.stderr.buffer.flush()
        if self.fields:
            sys.stdout.buffer.write(f"{json.dumps(self.fields)}\n".encode())
            sys.stdout.buffer.flush()


PASS = HookReply()
"""Silence, because an explicit "allow" would skip the host's own question to the person."""


def denial(host: str | None, reason: str) -> HookReply:
    text = SIGNATURE + reason
    if host == "cursor":
        fields: dict[str, object] = {"user_message": text, "agent_message": text}
        return HookReply(BLOCK, {"permission": "deny", **fields}, text)
    return HookReply(BLOCK, None, text)


def warning(host: str | None, reason: str) -> HookReply:
    """A warning for the person, which doesn't stop the agent."""
    text = f"{SIGNATURE}warning: {reason}"
    return HookReply(0, None if host == "cursor" else {"systemMessage": text}, text)


def failure(reason: str) -> HookReply:
    return HookReply(1, None, SIGNATURE + reason)


def one_more_turn(host: str | None, reason: str) -> HookReply:
    if host == "cursor":
        return HookReply(0, {"followup_message": SIGNATURE + reason})
    return denial(host, reason)


def added_context(event_name: str, text: str) -> HookReply:
    specific = {"hookEventName": event_name, "additionalContext": text}
    return HookReply(0, {"hookSpecificOutput": specific})
