"""Works out what a simple `find` finds, and what it does with each file."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile

from citepack.hook.shell.model import UNKNOWN, Invocation
from citepack.hook.shell.patterns import MAX_MATCHES, walk

_Test = Callable[[str, str, bool], bool]
"""Takes the test's argument, a path, and whether that is a folder."""
_TESTS: dict[str, _Test] = {
    "-name": lambda wanted, path, _: fnmatchcase(os.path.basename(path), wanted),
    "-iname": lambda wanted, path, _: fnmatchcase(os.path.basename(path).lower(), wanted.lower()),
    "-path": lambda wanted, path, _: fnmatchcase(path, wanted),
    "-type": lambda wanted, _, is_folder: wanted == ("d" if is_folder else "f"),
}


class Find:
    """Understands tests that must all hold, and `( a -o b )`. With more, nothing is known."""

    def __init__(self, call: Invocation) -> None:
        self._call = call
        starts = [*takewhile(lambda word: word[:1] not in "-!(", call.arguments)]
        self._starts = starts or ["."]
        self._groups: list[list[tuple[_Test, str, bool]]] = []
        """One test of each group must give the expected answer."""
        self._depths = {"-mindepth": 0, "-maxdepth": 1000}
        self._is_understood = True
        self.actions: list[list[str]] = []
        """The commands that it runs, with `{}` for the file."""
        self._read_expression(iter(call.arguments[len(starts) :]))

    def _read_expression(self, words: Iterator[str]) -> None:
        expected = True
        for word in words:
            if word in _TESTS and not self.actions:
                self._groups.append([(_TESTS[word], next(words, ""), expected)])
            elif word == "(":
                inside = [*takewhile(lambda word: word != ")", words)]
                tests = [*zip(inside[::3], inside[1::3], strict=False)]
                is_choice = {*inside[2::3]} <= {"-o"} and {*inside[::3]} <= _TESTS.keys()
                self._is_understood &= is_choice and expected and not self.actions
                self._groups.append([(_TESTS[n], value, True) for n, value in tests if is_choice])
            elif word in self._depths and (depth := next(words, "")[:4]).isdecimal():
                self._depths[word] = int(depth)
            elif word in ("-exec", "-execdir"):
                # An earlier action is a test too, as in `-exec grep -q x {} ; -exec rm {} ;`.
                self._is_understood &= word == "-exec" and not self.actions
                command = [*takewhile(lambda word: word not in (";", "+"), words)]
                self.actions.append(command if word == "-exec" else ["env", "-C", "{}", *command])
            elif word == "-delete":
                self._is_understood &= not self.actions
                self.actions.append(["rm", "-f", "{}"])
            elif word not in ("!", "-not", "-a", "-depth", "-print", "-print0"):
                self._is_understood = False
            expected = word not in ("!", "-not")

    def found(self, is_private: Callable[[str], bool]) -> list[str]:
        """The paths found. Private ones are dropped if others match: the search isn't for them."""
        if not self._is_understood or any(UNKNOWN in word for word in self._call.arguments):
            return [UNKNOWN]
        paths = [path for start in self._starts for path in self._below(start)][:MAX_MATCHES]
        others = [path for path in paths if not is_private(self._call.resolve(path))]
        return others or paths

    def _below(self, start: str) -> Iterator[str]:
        top = self._call.resolve(start)
        if UNKNOWN in top or not os.path.exists(top):
            return
        if self._accepts(start, os.path.isdir(top), 0):
            yield start
        for relative, entry in walk(top):
            path, depth = os.path.join(start, relative), relative.count("/") + 1
            if depth > self._depths["-maxdepth"]:
                return
            if self._accepts(path, entry.is_dir(follow_symlinks=False), depth):
                yield path

    def _accepts(self, path: str, is_folder: bool, depth: int) -> bool:
        return depth >= self._depths["-mindepth"] and all(
            any(test(argument, path, is_folder) == expected for test, argument, expected in group)
            for group in self._groups
        )
