"""Ollama's own API. Its OpenAI-compatible one can't be asked for a context window."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
import msgspec
from msgspec import Struct

from citepack.assistant.messages import (
    Abilities,
    JsonObject,
    Message,
    Prompt,
    Reply,
    ToolCall,
    estimate_tokens,
)
from citepack.assistant.providers import failures
from citepack.assistant.providers.http import http_client
from citepack.assistant.providers.selection import Provider
from citepack.core.identity import new_id

_SMALLEST_WINDOW = 4_096


class _Function(Struct):
    name: str
    arguments: Any = None


class _Call(Struct):
    function: _Function


class _Said(Struct):
    content: str = ""
    thinking: str = ""
    tool_calls: list[_Call] | None = None


class _Line(Struct):
    message: _Said | None = None
    done: bool = False
    done_reason: str = ""
    error: str = ""
    prompt_eval_count: int = 0
    eval_count: int = 0


class _Card(Struct):
    capabilities: list[str] | None = None
    model_info: JsonObject | None = None


class OllamaChat:
    def __init__(self, provider: Provider, key: str) -> None:
        self._provider = provider
        self._client = http_client(provider.url, key)
        self._longest_window: int | None = None
        self._window = _SMALLEST_WINDOW
        self._thoughts: dict[str, str] = {}
        """By the first call that they led to. A thinking model wants them back with it."""

    async def abilities(self) -> Abilities:
        async with self._post("/api/show", {"model": self._provider.model}) as response:
            card = msgspec.json.decode(await response.aread(), type=_Card)
        info = card.model_info or {}
        longest = info.get(f"{info.get('general.architecture')}.context_length")
        tools = card.capabilities is None or "tools" in card.capabilities
        if not isinstance(longest, int):
            return Abilities(tools)
        self._longest_window = longest
        for_output = min(self._provider.settings.max_output_tokens, longest // 4)
        return Abilities(tools, longest - for_output)

    async def reply(self, prompt: Prompt) -> Reply:
        text: list[str] = []
        thoughts: list[str] = []
        calls: list[ToolCall] = []
        async with self._post("/api/chat", self._request(prompt)) as response:
            async for raw in response.aiter_lines():
                line = _line(raw, self._provider)
                if said := line.message:
                    text.append(said.content)
                    thoughts.append(said.thinking)
                    calls += [_call(call.function) for call in said.tool_calls or ()]
                if line.done:
                    self._thoughts |= {call.id: "".join(thoughts) for call in calls[:1]}
                    return Reply(
                        Message("assistant", "".join(text), (*calls,)),
                        "token_limit" if line.done_reason == "length" else "complete",
                        line.prompt_eval_count,
                        line.eval_count,
                    )
        raise failures.cut_stream(self._provider)

    async def close(self) -> None:
        await self._client.aclose()

    def _request(self, prompt: Prompt) -> JsonObject:
        most_output = self._provider.settings.max_output_tokens
        needed = estimate_tokens(prompt) + most_output
        thoughts = self._thoughts
        thinking = estimate_tokens(Prompt([Message("assistant", "".join(thoughts.values()))]))
        if self._longest_window and needed + thinking > self._longest_window:
            thoughts, thinking = {}, 0  # the prompt was fitted without them
        # Each new size reloads the model, so the window only doubles.
        while self._window < needed + thinking:
            self._window *= 2
        window = min(self._window, self._longest_window or self._window)
        request = {
            "model": self._provider.model,
            "messages": [_message(message, thoughts) for message in prompt.messages],
            "options": {"num_ctx": window, "num_predict": most_output},
            # Should our estimate fall short, fail rather than drop the start of the prompt.
            "truncate": False,
            "shift": False,
        }
        if prompt.tools:  # a forced format would leave no way to call one
            tools = [{"type": "function", "function": tool} for tool in prompt.tools]
            return {**request, "tools": tools}
        return {**request, "format": prompt.schema} if prompt.schema else request

    @asynccontextmanager
    async def _post(self, path: str, body: JsonObject) -> AsyncIterator[httpx2.Response]:
        provider, answered = self._provider, False
        try:
            async with self._client.stream(
                "POST", provider.url + path, json=msgspec.to_builtins(body)
            ) as response:
                answered = True
                if not response.is_success:
                    said: object = (await response.aread()).decode("utf-8", "replace")
                    with suppress(ValueError):
                        said = response.json()
                    retry_after = response.headers.get("retry-after")
                    raise failures.http_failure(provider, response.status_code, said, retry_after)
                yield response
        except httpx2.HTTPError as error:
            failure = failures.cut_stream if answered else failures.unreachable
            raise failure(provider) from error
        except msgspec.DecodeError as error:
            raise failures.not_understood(provider) from error


def _line(raw: str, provider: Provider) -> _Line:
    if raw.startswith("{") and not raw.rstrip().endswith("}"):
        raise failures.cut_stream(provider)
    line = msgspec.json.decode(raw or "{}", type=_Line)
    if line.error:
        raise failures.http_failure(provider, 200, line.error, None)
    return line


def _call(function: _Function) -> ToolCall:
    arguments = msgspec.json.encode(function.arguments or {}).decode()
    return ToolCall(new_id("call"), function.name, arguments)


def _message(message: Message, thoughts: Mapping[str, str]) -> JsonObject:
    written: JsonObject = {"role": message.role, "content": message.content}
    if message.answers:
        written["tool_name"] = message.answers.name
    if message.calls and (thinking := thoughts.get(message.calls[0].id)):
        written["thinking"] = thinking
    for call in message.calls:
        arguments: JsonObject = {}
        with suppress(msgspec.DecodeError):
            arguments = msgspec.json.decode(call.arguments, type=JsonObject)
        function = {"name": call.name, "arguments": arguments}
        written.setdefault("tool_calls", []).append({"function": function})
    return written
