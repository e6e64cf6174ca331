"""Splits a program's arguments into options and operands, as getopt does."""


class ParsedArguments:
    """Option names are given as one string, such as `"-o --output"`.

    `valued` options take a value, joined or as the next argument. `suffixed` ones take only a
    joined value, as in `-i.bak`. With `in_order`, the first operand ends the options.
    """

    def __init__(
        self, words: list[str], valued: str = "", *, suffixed: str = "", in_order: bool = False
    ) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.before_dashes: int | None = None
        """How many operands come before `--`, if there is one."""
        self._valued, self._suffixed = valued.split(), suffixed.split()
        self._remaining = iter(words)
        for word in self._remaining:
            if word == "--":
                self.before_dashes = len(self.operands)
                self.operands += self._remaining
            elif word.startswith("-") and word != "-":
                self._read_option(word)
            else:
                self.operands.append(word)
                self.operands += self._remaining if in_order else ()

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]

    def value(self, names: str, default: str = "") -> str:
        return next(reversed(self.values(names)), default)

    def _read_option(self, word: str) -> None:
        if word.startswith("--") or word in self._valued:
            name, equals, value = word.partition("=")
            takes_next = name in self._valued and not equals
            self.options.append((name, next(self._remaining, "") if takes_next else value))
            return
        for end, letter in enumerate(word[1:], 2):
            name = f"-{letter}"
            if name in self._valued:
                self.options.append((name, word[end:] or next(self._remaining, "")))
                return
            if name in self._suffixed:
                self.options.append((name, word[end:]))
                return
            self.options.append((name, ""))
