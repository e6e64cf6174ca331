"""Builds one command that runs only some test files, each in its own project's runner."""

import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from citepack.context.manifests import BuildManifest, package_of, python_runner

Read = Callable[[str], str]
_Command = list[str]

_MAX_GO_NAMES = 40
_NODE_RUNNERS = {
    "vitest": "vitest run",
    "jest": "jest",
    "mocha": "mocha",
    "ava": "ava",
    "jasmine": "jasmine",
    "tap": "tap",
    "borp": "borp",
    "tape": "tape",
}
_TAKES_A_PATH = re.compile(
    r"-[rc]$|--(?:require|import|loader|config|ignore|exclude|root|dir|file)"
)
_NOT_FOR_A_FEW = re.compile(r"--(?:watch|coverage|recursive|ui|run$)|(?:run|watch)$")


class _Tests(Struct, frozen=True):
    """Test files of one language under one manifest. Paths are from that manifest's folder."""

    manifest: BuildManifest
    paths: list[str]
    read_from_root: Read

    def read(self, path: str) -> str:
        return self.read_from_root(posixpath.join(self.manifest.folder, path))

    def has(self, path: str) -> bool:
        return posixpath.join(self.manifest.folder, path) in self.manifest.paths

    def has_under(self, path: str) -> bool:
        whole = posixpath.normpath(posixpath.join(self.manifest.folder, path))
        return self.has(path) or any(one.startswith(f"{whole}/") for one in self.manifest.paths)

    @property
    def arguments(self) -> list[str]:
        return [f"./{path}" if path.startswith("-") else path for path in self.paths]

    @property
    def classes(self) -> list[str]:
        return [posixpath.basename(path).partition(".")[0] for path in self.paths]

    @property
    def qualified_classes(self) -> list[str]:
        packages = (re.search(r"(?m)^package ([\w.]+)", self.read(path)) for path in self.paths)
        named = zip(packages, self.classes, strict=True)
        return [f"{package[1]}.{name}" if package else name for package, name in named]


_Runner = Callable[[_Tests], Iterator[_Command]]


def command_for(
    tests: Sequence[str], paths: Collection[str], read: Read
) -> tuple[str | None, list[str]]:
    """A command for a shell at the project's root, and the tests that it can't run.

    `read` gives a file's text, which is empty when there is no such file.
    """
    groups: dict[tuple[str, _Runner], list[str]] = {}
    for test in tests:
        if found := next(_runners_of(test, paths, read), None):
            groups.setdefault(found, []).append(test)
    parts = []
    for (manifest, runner), group in groups.items():
        found_in = _tests_under(manifest, group, paths, read)
        command = " && ".join(map(shlex.join, runner(found_in)))
        if folder := found_in.manifest.folder:
            command = f"(cd {shlex.quote(f'./{folder}')} && {command})"
        parts.append(command)
    covered = {test for group in groups.values() for test in group}
    return " && ".join(parts) or None, [test for test in tests if test not in covered]


def _runners_of(test: str, paths: Collection[str], read: Read) -> Iterator[tuple[str, _Runner]]:
    """The manifests whose runners can run this file, nearest first. An empty name is the root."""
    rows = [row for row in _RUNNERS if test.endswith(tuple(row[0].split())) and test.isprintable()]
    folders = test.split("/")[:-1]
    candidates = [
        ("/".join([*folders[:depth], name]), runner)
        for depth in range(len(folders), -1, -1)
        for _, names, runner in rows
        for name in names.split()
    ]
    present = [(manifest, runner) for manifest, runner in candidates if manifest in paths]
    for manifest, runner in present + [("", runner) for _, names, runner in rows if not names]:
        if any(runner(_tests_under(manifest, [test], paths, read))):
            yield manifest, runner


def _tests_under(manifest: str, tests: list[str], paths: Collection[str], read: Read) -> _Tests:
    folder, name = posixpath.split(manifest)
    relative = [test.removeprefix(f"{folder}/") for test in tests]
    return _Tests(BuildManifest(folder, name, read(manifest), paths), relative, read)


def _python(tests: _Tests) -> Iterator[_Command]:
    run = python_runner(tests.manifest).split()
    names = "pyproject.toml pytest.ini tox.ini setup.cfg setup.py requirements.txt".split()
    is_pytest = any("pytest" in tests.read(name) for name in names) or any(
        map(tests.has, ("pytest.ini", "conftest.py", "tests/conftest.py"))
    )
    modules = [path.removesuffix(".py").replace("/", ".") for path in tests.arguments]
    if tests.has("manage.py") and not is_pytest:
        yield [*run, "python", "manage.py", "test", *modules]
    elif not is_pytest and all("unittest" in tests.read(path) for path in tests.paths):
        yield [*run, "python", "-m", "unittest", *tests.arguments]
    else:
        yield [*run, "pytest", *tests.arguments]


def _django_script(tests: _Tests) -> Iterator[_Command]:
    """Django and many of its applications have a script that takes modules' names."""
    if "get_runner" in tests.manifest.text:
        modules = [path.removesuffix(".py").replace("/", ".") for path in tests.arguments]
        yield ["python", tests.manifest.name, *modules]


def _playwright(tests: _Tests) -> Iterator[_Command]:
    if all("@playwright/test" in tests.read(path) for path in tests.paths):
        yield [*_node_launcher(tests), "playwright", "test", *tests.arguments]


def _node(tests: _Tests) -> Iterator[_Command]:
    """Run the program that the test scripts run, with their options, on other files."""
    scripts = package_of(tests.manifest).scripts
    names = sorted((name for name in scripts if re.search("test|unit", name)), key=len)
    for step in (step for name in names for step in re.split("&&|[;|]", str(scripts[name]))):
        if command := _node_script(step, tests):
            yield command
            return
    for name, program in _NODE_RUNNERS.items():
        if f'"{name}"' in tests.manifest.text:
            yield [*_node_launcher(tests), *program.split(), *tests.arguments]
            return


def _node_script(step: str, tests: _Tests) -> _Command:
    """One command of a script, made to run these tests. It is empty if it starts no runner."""
    try:
        words = shlex.split(step)
    except ValueError:
        return []
    variables = [word for word in words if re.match(r"[A-Z_]+=", word)]
    for at, word in enumerate(words):
        if word in _NODE_RUNNERS:
            program, rest = [*_node_launcher(tests), *_NODE_RUNNERS[word].split()], words[at:]
        elif word in ("node", "tsx") and "--test" in words[at:]:
            program, rest = [*_node_launcher(tests) * (word == "tsx"), word], words[at:]
        elif word in ("bun", "deno") and words[at + 1 : at + 2] == ["test"]:
            program, rest = [word, "test"], words[at + 1 :]
        else:
            continue
        environment = ["env", *variables] if variables else []
        return [*environment, *program, *_options(rest, tests), *tests.arguments]
    return []


def _node_alone(tests: _Tests) -> Iterator[_Command]:
    if all("node:test" in tests.read(path) for path in tests.paths):
        yield ["node", "--test", *tests.arguments]


def _node_launcher(tests: _Tests) -> _Command:
    launchers = {"pnpm-lock.yaml": "pnpm exec", "yarn.lock": "yarn", "bun.lock": "bunx"}
    return launchers.get(tests.manifest.nearest(launchers)[0], "npx").split()


def _options(command: _Command, tests: _Tests) -> Iterator[str]:
    """A command's arguments, less those that choose files, watch them or measure coverage."""
    for previous, word in pairwise(command):
        is_value = word.startswith("-") or (_TAKES_A_PATH.match(previous) and "=" not in previous)
        chooses_files = not is_value and ("*" in word or word == "." or tests.has_under(word))
        if not (chooses_files or _NOT_FOR_A_FEW.match(word)):
            yield word


def _go(tests: _Tests) -> Iterator[_Command]:
    packages = dict.fromkeys(f"./{posixpath.dirname(path)}".rstrip("/") for path in tests.paths)
    function = re.compile(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(")
    by_file = [function.findall(tests.read(path)) for path in tests.paths]
    names = dict.fromkeys(name for found in by_file for name in found)
    # A file with none may hold a suite's methods, which a function elsewhere runs.
    is_narrowed = all(by_file) and len(names) <= _MAX_GO_NAMES and _has_other_go_tests(tests)
    yield ["go", "test", *packages, *(["-run", f"^({'|'.join(names)})$"] if is_narrowed else [])]


def _has_other_go_tests(tests: _Tests) -> bool:
    chosen = {posixpath.join(tests.manifest.folder, path) for path in tests.paths}
    folders = set(map(posixpath.dirname, chosen))
    others = (one for one in tests.manifest.paths if one.endswith("_test.go") and one not in chosen)
    return not folders.isdisjoint(map(posixpath.dirname, others))


def _cargo(tests: _Tests) -> Iterator[_Command]:
    targets, modules = [], []
    for path in tests.paths:
        top, *parts = path.removesuffix(".rs").split("/")
        if top != "tests":
            modules.append("".join(f"{p}::" for p in parts if p not in ("lib", "main", "mod")))
        elif len(parts) == 1 or tests.has(f"tests/{parts[0]}/main.rs"):
            targets.append(f"--test={parts[0]}")
        else:  # a module of some target
            targets.append("--test=*")
    if "[[test]]" in tests.manifest.text and targets:  # the manifest names its targets itself
        targets = ["--test=*"]
    if modules:
        crates = ["--lib"] * tests.has("src/lib.rs") + ["--bins"] * tests.has("src/main.rs")
        yield ["cargo", "test", *crates, *(["--", *modules] if all(modules) else [])]
    if targets:
        yield ["cargo", "test", *dict.fromkeys(targets)]


def _maven(tests: _Tests) -> Iterator[_Command]:
    manifest, folders = tests.manifest, tests.manifest.folder.split("/")
    command = [manifest.program("mvnw", "mvn"), "test", f"-Dtest={','.join(tests.classes)}"]
    if manifest.folder and "<modules>" in tests.read_from_root("pom.xml"):
        # From the parent, so that the modules that it depends on are built from today's code.
        command += ["-f", f"{'../' * len(folders)}pom.xml", "-pl", manifest.folder, "-am"]
        command += ["-Dsurefire.failIfNoSpecifiedTests=false"]
    yield command


def _gradle(tests: _Tests) -> Iterator[_Command]:
    filters = [word for name in tests.qualified_classes for word in ("--tests", name)]
    yield [tests.manifest.program("gradlew", "gradle"), "test", *filters]


def _sbt(tests: _Tests) -> Iterator[_Command]:
    yield ["sbt", " ".join(["testOnly", *tests.qualified_classes])]


def _rspec(tests: _Tests) -> Iterator[_Command]:
    yield [*["bundle", "exec"] * tests.has("Gemfile"), "rspec", *tests.arguments]


def _minitest(tests: _Tests) -> Iterator[_Command]:
    if tests.has("bin/rails"):
        yield ["bin/rails", "test", *tests.arguments]
    else:
        required = (f"-r./{path}" for path in tests.paths)
        yield [*["bundle", "exec"] * tests.has("Gemfile"), "ruby", "-Ilib:test", *required, "-e0"]


def _phpunit(tests: _Tests) -> Iterator[_Command]:
    program = "pest" if "pestphp/pest" in tests.read("composer.json") else "phpunit"
    yield [f"vendor/bin/{program}", *tests.arguments]


def _dotnet(tests: _Tests) -> Iterator[_Command]:
    yield ["dotnet", "test", "--filter", "|".join(f"FullyQualifiedName~{c}" for c in tests.classes)]


def _swift(tests: _Tests) -> Iterator[_Command]:
    yield ["swift", "test", "--filter", "|".join(tests.classes)]


def _dart(tests: _Tests) -> Iterator[_Command]:
    is_flutter = "flutter_test" in tests.manifest.text
    yield ["flutter" if is_flutter else "dart", "test", *tests.arguments]


def _given_paths(*program: str) -> _Runner:
    return lambda tests: iter([[*program, *tests.arguments]])


_JAVASCRIPT = ".js .jsx .mjs .cjs .ts .tsx .mts .cts"
_JVM = ".java .kt .scala .groovy"
# The files' endings, the manifests' names, and the runner. With no names, it needs no manifest.
_RUNNERS: list[tuple[str, str, _Runner]] = [
    (".py", "runtests.py", _django_script),
    (".py", "pyproject.toml pytest.ini tox.ini setup.cfg setup.py manage.py", _python),
    (".py", "", _python),
    (_JAVASCRIPT, "package.json", _playwright),
    (_JAVASCRIPT, "package.json", _node),
    (_JAVASCRIPT, "deno.json deno.jsonc", _given_paths("deno", "test")),
    (_JAVASCRIPT, "", _node_alone),
    (".go", "go.mod", _go),
    (".rs", "Cargo.toml", _cargo),
    (_JVM, "pom.xml", _maven),
    (_JVM, "build.gradle build.gradle.kts", _gradle),
    (_JVM, "build.sbt", _sbt),
    ("_spec.rb", "Gemfile .rspec", _rspec),
    (".rb", "Gemfile Rakefile", _minitest),
    (".php", "composer.json phpunit.xml phpunit.xml.dist", _phpunit),
    (".cs", "", _dotnet),
    (".swift", "Package.swift", _swift),
    (".dart", "pubspec.yaml", _dart),
    (".exs", "mix.exs", _given_paths("mix", "test")),
    (".lua", ".busted", _given_paths("busted")),
    (".bats", "", _given_paths("bats")),
]
