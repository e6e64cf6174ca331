"""Builds a prompt that fits the model's budget, so that the provider never truncates it."""

from collections.abc import Sequence

from msgspec import Struct, structs

from citepack.assistant.messages import (
    JsonObject,
    Message,
    Prompt,
    ToolSpec,
    Turn,
    message_chars,
    tool_chars,
)
from citepack.assistant.records import PromptSizes
from citepack.assistant.redaction import Redactor
from citepack.assistant.sections import (
    Wiki,
    WikiPage,
    code_section,
    head_and_tail,
    quoted,
    verbatim_excerpt,
    wiki_section,
)
from citepack.context.evidence import Evidence
from citepack.core.errors import LimitError
from citepack.core.user_settings import PromptSettings
from citepack.knowledge.concept import Section

_DROPPED_OUTPUT = "[Dropped to save room. Call the tool again if you need it.]"
_DROPPED_REPLY = "[An earlier reply of yours, dropped to save room.]"
_LEAST_REQUEST = 2_000
_LEAST_EVIDENCE = 2_000
_LEAST_TURN = 200


class PromptInputs(Struct, frozen=True, kw_only=True):
    """All that a prompt is made from."""

    rules: str
    """The instructions and the schema, which are never shortened."""
    request: str
    schema: JsonObject | None = None
    given: Sequence[Evidence] = ()
    """What the caller chose. It comes first, and the share for code doesn't limit it."""
    may_pass_total: bool = True
    """Whether `given` comes on top of the default total. One that the user set always applies."""
    evidence: Sequence[Evidence] = ()
    wiki: Wiki = Wiki()
    diff: str = ""
    diff_title: str = ""
    turns: Sequence[Turn] = ()

    def redacted(self, redactor: Redactor) -> "PromptInputs":
        def page(old: WikiPage) -> WikiPage:
            sections = [
                Section(redactor(s.heading), [*map(redactor, s.pieces)]) for s in old.sections
            ]
            return WikiPage(redactor(old.header), sections)

        return structs.replace(
            self,
            rules=redactor(self.rules),
            request=redactor(self.request),
            given=[structs.replace(e, text=redactor(e.text, e.path)) for e in self.given],
            evidence=[structs.replace(e, text=redactor(e.text, e.path)) for e in self.evidence],
            wiki=Wiki([*map(page, self.wiki.pages)], [*map(redactor, self.wiki.notes)]),
            diff=redactor(self.diff),
            turns=[Turn(turn.role, redactor(turn.content)) for turn in self.turns],
        )


class FittedPrompt(Struct, frozen=True):
    prompt: Prompt
    sizes: PromptSizes
    cut: list[str]
    """The request, and the paths of what was given, where they didn't fit whole."""


def fit(
    inputs: PromptInputs,
    limits: PromptSettings,
    tools: Sequence[ToolSpec] = (),
    exchange: Sequence[Message] = (),
) -> FittedPrompt:
    """Build a prompt within `limits`. `exchange` is the tool calls and corrections so far.

    What is cut first, in order: the diff, old turns, old tool output, then code and wiki together.
    """
    fixed = len(inputs.rules) + tool_chars(tools)
    room = limits.total - fixed
    excerpts = [*inputs.given, *inputs.evidence]
    for_code = limits.code + len(code_section(inputs.given, limits.total))
    code = code_section(excerpts, for_code)
    wiki = wiki_section(inputs.wiki, limits.wiki)
    wanted = len(code) + len(wiki)
    kept_for_evidence = min(wanted, max(_LEAST_EVIDENCE, room // 4))

    frame = len(_request(""))
    share = max(_LEAST_REQUEST, (room - kept_for_evidence) // (2 if exchange else 1) - frame)
    request = _request(head_and_tail(inputs.request, share))
    room -= len(request)
    exchange = _shortened(exchange, room - wanted, room - kept_for_evidence)
    room -= message_chars(exchange)
    if room < min(wanted, _LEAST_EVIDENCE // 2):
        raise LimitError(
            "prompt_too_long",
            f"The prompt can't be fitted into {limits.total:,} characters: the rules and tools "
            f"take {fixed:,}, and the request and the work so far {limits.total - room - fixed:,}.",
            hint="Raise `total` under [assistant.prompt], or use a model with a larger window.",
        )
    if wanted > room:
        # In proportion, except that a short one isn't crowded out by a long one.
        least, most = min(len(wiki), room // 3), room - min(len(code), room // 2)
        wiki = wiki_section(inputs.wiki, min(max(room * len(wiki) // wanted, least), most))
        code = code_section(excerpts, min(for_code, room - len(wiki)))
        room = 0
    else:
        room -= wanted
    turns = _recent(inputs.turns[-limits.turns :] if limits.turns else (), room, inputs.diff)
    room -= message_chars(turns)
    diff = quoted(inputs.diff_title, inputs.diff, min(room, limits.pending_diff), "diff")

    opening = Message("user", f"{wiki}{code}{diff}{request}")
    messages = [Message("system", inputs.rules), *turns, opening, *exchange]
    prompt = Prompt(messages, [*tools], inputs.schema)
    sections = {
        "rules": fixed,
        "wiki": len(wiki),
        "code": len(code),
        "pending_diff": len(diff),
        "turns": message_chars(turns),
        "request": len(request),
        "tool_output": message_chars(exchange),
    }
    cut = [excerpt.path for excerpt in inputs.given if verbatim_excerpt(excerpt) not in code]
    if len(inputs.request) > share:
        cut.append("the request")
    return FittedPrompt(prompt, _sizes(inputs, sections, limits.total), cut)


def _request(text: str) -> str:
    return f"# The user's request\n\n{text}"


def _sizes(inputs: PromptInputs, sections: dict[str, int], limit: int) -> PromptSizes:
    unlimited = 2**40
    wiki = len(wiki_section(inputs.wiki, unlimited))
    raw = sections | {
        "wiki": wiki,
        "code": len(code_section([*inputs.given, *inputs.evidence], unlimited)),
        "pending_diff": len(quoted(inputs.diff_title, inputs.diff, unlimited, "diff")),
        "turns": sum(len(turn.content) for turn in inputs.turns),
        "request": len(_request(inputs.request)),
    }
    return PromptSizes(
        okf_raw_chars=wiki,
        okf_compacted_chars=sections["wiki"],
        okf_saved_chars=wiki - sections["wiki"],
        prompt_raw_chars=sum(raw.values()),
        prompt_chars=sum(sections.values()),
        limit=limit,
        sections=sections,
    )


def _recent(turns: Sequence[Turn], room: int, diff: str) -> list[Message]:
    """Keep the newest turns that fit, cutting a long one so that it doesn't crowd out the rest."""
    most = max(_LEAST_TURN, room // (3 if diff else 2))
    kept: list[Message] = []
    for turn in reversed([turn for turn in turns if turn.content.strip()]):
        if len(turn.content) > room < _LEAST_TURN:
            break
        kept.insert(0, Message(turn.role, head_and_tail(turn.content, min(room, most))))
        room -= len(kept[0].content)
    return kept


def _shortened(exchange: Sequence[Message], wished: int, most: int) -> list[Message]:
    """Drop old output to reach `wished` characters. The newest is cut only to reach `most`."""
    messages = list(exchange)
    latest = max((n for n, m in enumerate(messages) if m.role == "assistant"), default=0)
    for number, message in enumerate(messages[:latest]):
        stand_in = {"tool": _DROPPED_OUTPUT, "assistant": _DROPPED_REPLY}.get(message.role)
        if stand_in and len(message.content) > len(stand_in) and message_chars(messages) > wished:
            messages[number] = structs.replace(message, content=stand_in)
    newest = sorted(range(latest, len(messages)), key=lambda n: len(messages[n].content))
    room = most - message_chars(messages) + sum(len(messages[n].content) for n in newest)
    for done, number in enumerate(newest):
        share = max(_LEAST_TURN, room // (len(newest) - done))
        content = head_and_tail(messages[number].content, share)
        messages[number] = structs.replace(messages[number], content=content)
        room -= len(content)
    return messages
