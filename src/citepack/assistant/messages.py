"""Provider-independent types for prompts, messages, tool calls and replies."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct, json

JsonObject = dict[str, Any]


class Turn(Struct, frozen=True):
    """Something said earlier in a conversation."""

    role: Literal["user", "assistant"]
    content: str


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


class Message(Struct, frozen=True):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    """The call whose outcome a `tool` message is."""


class ToolSpec(Struct, frozen=True):
    name: str
    description: str
    parameters: JsonObject


class Prompt(Struct, frozen=True):
    """One request to a model, whole."""

    messages: list[Message]
    tools: list[ToolSpec] = []
    schema: JsonObject | None = None
    """What the reply must match. The instructions spell it out too."""

    @property
    def chars(self) -> int:
        return message_chars(self.messages) + tool_chars(self.tools)


class Reply(Struct, frozen=True):
    message: Message
    ending: Literal["complete", "token_limit", "refusal"]
    input_tokens: int
    output_tokens: int


class Abilities(Struct, frozen=True):
    tools: bool = True
    prompt_tokens: int | None = None
    """The most that the model can take in, when it is known."""


class Chat(Protocol):
    async def abilities(self) -> Abilities: ...

    async def reply(self, prompt: Prompt) -> Reply: ...

    async def close(self) -> None: ...


def message_chars(messages: Sequence[Message]) -> int:
    return sum(
        len(message.content) + sum(len(call.name) + len(call.arguments) for call in message.calls)
        for message in messages
    )


def tool_chars(tools: Sequence[ToolSpec]) -> int:
    return sum(len(json.encode(tool).decode()) for tool in tools)


def estimate_tokens(prompt: Prompt) -> int:
    """Estimate tokens, erring high for code. A Hangul or Han character can take 1.5."""
    wide = sum(
        len(message.content) - len(message.content.encode("ascii", "ignore"))
        for message in prompt.messages
    )
    return (prompt.chars - wide) // 3 + wide * 3 // 2 + 8 * len(prompt.messages)
