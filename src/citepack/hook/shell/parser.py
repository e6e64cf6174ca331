"""Parses bash's grammar, leniently: what bash would refuse is read as far as it makes sense."""

import re

from citepack.hook.shell import syntax
from citepack.hook.shell.scanner import WordScanner
from citepack.hook.shell.syntax import Node, Redirect, Text, Word

_KEYWORD = re.compile(r"(?:[a-z]{2,8}|[{}!]|\[\[|\]\])(?![^\s;&|()<>])|\)|;[;&]")
_REDIRECT = re.compile(r"\d{0,3}(?:<<<|<<-?|<[>&]|>[>|&]|[<>](?!\())|&>>?")
_CASE_ENDS = (";;", ";&", "esac")


def parse(text: str) -> Node:
    return _Parser(text).script()


class _Parser(WordScanner):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
        self._awaiting_body: list[tuple[Redirect, Word]] = []

    def script(self, *closers: str) -> Node:
        self.descend()
        steps = []
        while self._skip_lines() and self._keyword() not in closers:
            start = self.position
            step = self._and_or_list()
            if self.position == start:
                self.position += 1  # `;`, or an operator that is out of place
            else:
                steps.append(syntax.Subshell(step) if self.take("&") else step)
        self.depth -= 1
        return syntax.Sequence(steps)

    def _skip_lines(self) -> bool:
        """Skip to the next token, reading here-documents on the way. False at the end."""
        self.skip_blanks()
        while self.take("\n"):
            for redirect, delimiter in self._awaiting_body:
                redirect.target.extend(self._here_document(redirect.operator, delimiter))
            self._awaiting_body.clear()
            self.skip_blanks()
        return bool(self.peek())

    def _keyword(self) -> str:
        self.skip_blanks()
        found = _KEYWORD.match(self.text, self.position)
        return found[0] if found else ""

    def _take_keyword(self, *keywords: str) -> str:
        found = self._keyword()
        return self.take(found) if found in keywords else ""

    def _block(self, closer: str) -> Node:
        body = self.script(closer)
        self.take(closer)
        return body

    def _and_or_list(self) -> Node:
        steps = [self._pipeline()]
        while operator := self.take("&&", "||"):
            self._skip_lines()
            step = self._pipeline()
            # What follows `&&` is meant to run, and what follows `||` only might.
            steps.append(step if operator == "&&" else syntax.Conditional(step))
        return syntax.Sequence(steps)

    def _pipeline(self) -> Node:
        self._take_keyword("!")
        stages = [self._command()]
        while self.peek(2) != "||" and self.take("|&", "|"):
            self._skip_lines()
            stages.append(self._command())
        return syntax.Pipeline(stages) if len(stages) > 1 else stages[0]

    def _command(self) -> Node:
        compound = self._compound_command()
        words: list[Word] = []
        redirects: list[Redirect] = []
        while True:
            self.skip_blanks()
            if operator := self.take_match(_REDIRECT):
                redirects.append(self._redirect(operator))
            elif compound is None and (word := self.word()):
                words.append(word)
            elif len(words) == 1 and self.take("()", "( )"):
                return self._function(words[0])
            else:
                body = syntax.Command(words) if compound is None else compound
                return syntax.Redirected(body, redirects) if redirects else body

    def _compound_command(self) -> Node | None:
        self.skip_blanks()
        if self.peek(2) == "((":
            return _expanding([[self.parenthesized()]])
        if self.take("("):
            return syntax.Subshell(self._block(")"))
        keyword = self._take_keyword("{", "[[", "if", "while", "until", "for", "case", "function")
        if keyword in ("while", "until"):
            return syntax.Sequence([self._block("do"), syntax.Conditional(self._block("done"))])
        if keyword == "{":
            return self._block("}")
        if keyword == "function":
            return self._function(self.word())
        parsers = {"[[": self._test, "if": self._if, "for": self._for, "case": self._case}
        return parsers[keyword]() if keyword else None

    def _function(self, name: Word) -> Node:
        self.descend()
        self.skip_blanks()
        self.take("()")
        self._skip_lines()
        body = self._command()
        self.depth -= 1
        return syntax.Function(_literal(name), body)

    def _test(self) -> Node:
        """Read `[[ ... ]]`, in which `<` and `>` compare."""
        words = []
        while self._skip_lines() and not self._take_keyword("]]"):
            if word := self.word():
                words.append(word)
            else:
                self.take(self.peek())
        return _expanding(words)

    def _if(self) -> Node:
        steps = [self._block("then")]
        while True:
            steps.append(syntax.Conditional(self.script("elif", "else", "then", "fi")))
            if not self._take_keyword("elif", "else", "then"):
                self.take("fi")
                return syntax.Sequence(steps)

    def _for(self) -> Node:
        self.skip_blanks()
        variable: Word = [self.parenthesized()] if self.peek() == "(" else self.word()
        self._skip_lines()
        values: list[Word] = [[syntax.Parameter("@", True, "", [])]]
        if self._take_keyword("in"):
            values = [*iter(self.word, [])]
        self._block("do")
        body = self._block("done")
        name = _literal(variable)
        return syntax.ForLoop(name, values, body) if name else syntax.Conditional(body)

    def _case(self) -> Node:
        steps = [_expanding([self.word()])]
        self._skip_lines()
        self._take_keyword("in")
        while self._skip_lines() and not self._take_keyword("esac"):
            while self.word() or self.take("(", "|"):
                pass  # the patterns
            self.take(")")
            steps.append(syntax.Conditional(self.script(*_CASE_ENDS)))
            self.take(";;&", ";;", ";&")
        return syntax.Sequence(steps)

    def _redirect(self, operator: str) -> Redirect:
        operator = operator.lstrip("0123456789")
        if operator not in ("<<", "<<-"):
            return Redirect(operator, self.word())
        redirect = Redirect(operator, [])
        self._awaiting_body.append((redirect, self.word()))
        return redirect

    def _here_document(self, operator: str, delimiter: Word) -> Word:
        lines = []
        marker = _literal(delimiter)
        while self.peek():
            end = self.text.find("\n", self.position) + 1 or None
            line = self.take(self.text[self.position : end])
            line = line.lstrip("\t") if operator == "<<-" else line
            if line.rstrip("\r\n") == marker:
                break
            lines.append(line)
        body = "".join(lines)
        if any(isinstance(part, Text) and part.quoted for part in delimiter):
            return [Text(body, quoted=True)]
        return _Parser(body, self.depth).quoted_text()


def _literal(word: Word) -> str:
    return "".join(part.value for part in word if isinstance(part, Text))


def _expanding(words: list[Word]) -> Node:
    """A command that does nothing but expand `words`, which runs their substitutions."""
    return syntax.Command([[Text(":", quoted=False)], *words])
