"""Reads build, test and lint commands from each kind of manifest, such as a Makefile."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

Purpose = Literal["build", "test", "lint"]
Offer = tuple[Purpose, str, int]
"""A command to run in the manifest's folder, and the line that supports it."""
Reader = Callable[["BuildManifest"], Iterator[Offer]]

# The usual names of scripts and targets, the likeliest first.
_TASKS: dict[Purpose, tuple[str, ...]] = {
    "test": ("test", "tests", "test:unit", "test-unit", "unit"),
    "build": ("build", "compile", "all"),
    "lint": ("lint", "typecheck", "phpstan", "phpcs"),
}
_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_PYTHON_LOCKS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}


class BuildManifest(Struct, frozen=True):
    folder: str
    name: str
    text: str
    paths: Collection[str]

    def line_of(self, pattern: str) -> int:
        """The first line that starts with this pattern, or 0."""
        match = re.search(f"\n(?:{pattern})", f"\n{self.text}\n")
        return self.text.count("\n", 0, match.start()) + 1 if match else 0

    def offers(self, pattern: str, **commands: str) -> Iterator[Offer]:
        """These commands, given by purpose, if a line starts with the pattern."""
        if line := self.line_of(pattern):
            yield from ((key, commands[key], line) for key in _TASKS if key in commands)

    def nearest(self, names: Collection[str]) -> tuple[str, int]:
        """Which of these files is here or in the nearest folder above, and how many levels up."""
        parts = self.folder.split("/") if self.folder else []
        for up in range(len(parts) + 1):
            for name in names:
                if "/".join([*parts[: len(parts) - up], name]) in self.paths:
                    return name, up
        return "", 0

    def program(self, wrapper: str, otherwise: str) -> str:
        name, up = self.nearest([wrapper])
        return f"{'../' * up or './'}{name}" if name else otherwise

    def is_toml(self) -> bool:
        import tomllib  # slow to load, and few packs get here

        try:
            tomllib.loads(self.text)
        except (ValueError, RecursionError):
            return False
        return True


class Package(Struct, rename="camel"):
    scripts: dict[str, object] = {}
    package_manager: object = None


def package_of(manifest: BuildManifest) -> Package:
    try:
        return msgspec.json.decode(manifest.text, type=Package)
    except (msgspec.DecodeError, RecursionError):
        return Package()


def _scripts(manifest: BuildManifest, package: Package) -> Iterator[Offer]:
    """The usual scripts of a JSON manifest, by name."""
    text = manifest.text
    for purpose, names in _TASKS.items():
        for name in filter(package.scripts.get, names):
            script = package.scripts[name]
            if "no test specified" in str(script):  # what `npm init` writes
                continue
            # The same key may occur in other tables; the value tells which one is the script.
            keys = re.compile(rf'"{name}"\s*:\s*("(?:[^"\\]|\\.)*+"|\[)')
            for match in keys.finditer(text, max(0, text.find('"scripts"'))):
                value = script if isinstance(script, list) else None
                if (value if match[1] == "[" else msgspec.json.decode(match[1])) == script:
                    yield purpose, name, text.count("\n", 0, match.start()) + 1
                    break


def _node(manifest: BuildManifest) -> Iterator[Offer]:
    package = package_of(manifest)
    manager = str(package.package_manager).partition("@")[0]
    if manager not in _NODE_LOCKS.values():
        manager = _NODE_LOCKS.get(manifest.nearest(_NODE_LOCKS)[0], "npm")
    for purpose, name, line in _scripts(manifest, package):
        # `bun test` is Bun's own test runner, not the script.
        run = "" if name == "test" and manager != "bun" else "run "
        yield purpose, f"{manager} {run}{name}", line


def _composer(manifest: BuildManifest) -> Iterator[Offer]:
    for purpose, name, line in _scripts(manifest, package_of(manifest)):
        yield purpose, f"composer run-script {name}", line


def _phpunit(manifest: BuildManifest) -> Iterator[Offer]:
    return manifest.offers(r"<phpunit\b", test="vendor/bin/phpunit")


def python_runner(manifest: BuildManifest) -> str:
    return _PYTHON_LOCKS.get(manifest.nearest(_PYTHON_LOCKS)[0], "")


def _pyproject(manifest: BuildManifest) -> Iterator[Offer]:
    run = python_runner(manifest)
    offers = [
        *manifest.offers(r"\[tool\.pytest[.\]]", test=f"{run}pytest"),
        *manifest.offers(r"\[tool\.tox[.\]]", test=f"{run}tox"),
        *manifest.offers(r"""pytest *=|[^#\n]*["']pytest["'<>=~\[ ]""", test=f"{run}pytest"),
        *manifest.offers(r"\[tool\.ruff[.\]]", lint=f"{run}ruff check"),
    ]
    return iter(offers if offers and manifest.is_toml() else ())


def _python_ini(manifest: BuildManifest) -> Iterator[Offer]:
    run = python_runner(manifest)
    yield from manifest.offers(r"\[(?:tool:)?pytest\]", test=f"{run}pytest")
    yield from manifest.offers(r"\[testenv\]", test=f"{run}tox")
    yield from manifest.offers(r"\[testenv:lint\]", lint=f"{run}tox -e lint")
    yield from manifest.offers(r"\[flake8\]", lint=f"{run}flake8")


def _tasks(manifest: BuildManifest, pattern: str, program: str) -> Iterator[Offer]:
    """The usual tasks, given the pattern that defines a task called `NAME`."""
    for purpose, names in _TASKS.items():
        for name in (*names, "check") if purpose == "test" else names:
            if name in manifest.text and (line := manifest.line_of(pattern.replace("NAME", name))):
                yield purpose, f"{program} {name}", line
                break


def _nox(manifest: BuildManifest) -> Iterator[Offer]:
    session = r"@(?:nox\.)?session\b(?:(?!name *=|\ndef )[\s\S]){0,500}\ndef NAME\("
    return _tasks(manifest, session, "nox -s")


def _make(manifest: BuildManifest) -> Iterator[Offer]:
    return _tasks(manifest, r"(?:[\w./-]++ ++)*NAME(?: ++[\w./-]++)* *+::?+(?!=)", "make")


def _just(manifest: BuildManifest) -> Iterator[Offer]:
    # A recipe with a required parameter can't be run by its name alone.
    return _tasks(manifest, r"@?NAME(?: ++(?:\*\$?\w++|[+$]*\w++=[^\s:]++))* *+:(?!=)", "just")


def _cargo(manifest: BuildManifest) -> Iterator[Offer]:
    offers = [
        *manifest.offers(
            r"\[workspace\]", test="cargo test --workspace", build="cargo build --workspace"
        ),
        *manifest.offers(r"\[package\]", test="cargo test", build="cargo build"),
    ]
    return iter(offers if offers and manifest.is_toml() else ())


def _go(manifest: BuildManifest) -> Iterator[Offer]:
    return manifest.offers(r"module[ \t]", test="go test ./...", build="go build ./...")


def _maven(manifest: BuildManifest) -> Iterator[Offer]:
    maven = manifest.program("mvnw", "mvn")
    if "</project>" in manifest.text:
        yield from manifest.offers(
            r"(?:<\?xml[^>]*>)?[ \t]*<project\b", test=f"{maven} test", build=f"{maven} package"
        )


def _gradle(manifest: BuildManifest) -> Iterator[Offer]:
    gradle = manifest.program("gradlew", "gradle")
    # These plugins are what gives a project its `test` and `build` tasks.
    plugin = (
        r"[ \t]*+(?:plugins *\{ *)?(?:id|alias|apply|(?=kotlin\(|`?java|application\b))"
        r"(?!.*apply.false).*\b(?:java(?:-library)?|jvm|android|application|groovy|scala)"
        r"(?:[\"'`).]| *\}| *\n)"
    )
    return manifest.offers(plugin, test=f"{gradle} test", build=f"{gradle} build")


def _cmake(manifest: BuildManifest) -> Iterator[Offer]:
    build = "cmake -B build && cmake --build build"
    if builds := list(manifest.offers(r"(?i:project) *\(", build=build)):
        testing = r"[ \t]*(?i:enable_testing *\(|include *\(ctest\))"
        yield from manifest.offers(testing, test=f"{build} && ctest --test-dir build")
        yield from builds


def _bundled(manifest: BuildManifest, program: str) -> str:
    return f"bundle exec {program}" if manifest.nearest(["Gemfile"])[0] else program


def _rake(manifest: BuildManifest) -> Iterator[Offer]:
    rake = _bundled(manifest, "rake")
    default = r"\.(?:new|create)(?:\(\))? *(?:do\b|\{|#|\n)"
    for name, maker in ("test", "(?:Rake|Minitest)::TestTask"), ("spec", "RSpec::Core::RakeTask"):
        given = rf"(?:task|{maker}\.(?:new|create))[ (]+(?:[:\"']{name}\b(?!:)|{name}:)"
        yield from manifest.offers(f"{given}|{maker}{default}", test=f"{rake} {name}")


def _gemfile(manifest: BuildManifest) -> Iterator[Offer]:
    gem = r"[ \t]*gem[ (]+[\"']"
    yield from manifest.offers(rf"{gem}rspec(?:-rails)?[\"']", test="bundle exec rspec")
    yield from manifest.offers(rf"{gem}rubocop[\"']", lint="bundle exec rubocop")


def _dotnet(manifest: BuildManifest) -> Iterator[Offer]:
    if "</Project>" in manifest.text:
        yield from manifest.offers(r".*Include=\"Microsoft\.NET\.Test\.Sdk", test="dotnet test")
        yield from manifest.offers(r"[ \t]*<Project\b", build="dotnet build")


def _declared(pattern: str, **commands: str) -> Reader:
    """The reader for a manifest whose tool has fixed commands."""
    return lambda manifest: manifest.offers(pattern, **commands)


def _swift(manifest: BuildManifest) -> Iterator[Offer]:
    yield from manifest.offers(r"[^/\n]*\.testTarget\(", test="swift test")
    yield from manifest.offers(r"(?:let|var) package\b", build="swift build")


def _pubspec(manifest: BuildManifest) -> Iterator[Offer]:
    tool = "flutter" if manifest.line_of(r" +sdk: *['\"]?flutter\b") else "dart"
    yield from manifest.offers(r" +(?:flutter_)?test:", test=f"{tool} test")
    yield from manifest.offers("name:", lint=f"{tool} analyze")


def _zig(manifest: BuildManifest) -> Iterator[Offer]:
    yield from manifest.offers(r'[^/\n]*\.step\(\s*"test"', test="zig build test")
    yield from manifest.offers(r"pub fn build\(", build="zig build")


def _cabal(manifest: BuildManifest) -> Iterator[Offer]:
    yield from manifest.offers(r"(?i:test-suite)\s", test="cabal test")
    yield from manifest.offers(r"(?i:name) *:", build="cabal build")


def _meson(manifest: BuildManifest) -> Iterator[Offer]:
    setup = "meson setup build && meson"
    return manifest.offers(
        r"project *\(", test=f"{setup} test -C build", build=f"{setup} compile -C build"
    )


_TERRAFORM = _declared(r"terraform *\{", lint="terraform validate")

# Each manifest's name, the family of languages that it builds (empty for any), and its reader.
# Within a folder, the earlier one wins.
READERS: dict[str, tuple[str, Reader]] = {
    "Makefile": ("", _make),
    "makefile": ("", _make),
    "GNUmakefile": ("", _make),
    "justfile": ("", _just),
    "Justfile": ("", _just),
    "package.json": ("javascript", _node),
    "pytest.ini": ("python", _python_ini),
    "pyproject.toml": ("python", _pyproject),
    "tox.ini": ("python", _python_ini),
    "setup.cfg": ("python", _python_ini),
    "noxfile.py": ("python", _nox),
    "Cargo.toml": ("rust", _cargo),
    "go.mod": ("go", _go),
    "pom.xml": ("java", _maven),
    "build.gradle": ("java", _gradle),
    "build.gradle.kts": ("java", _gradle),
    "CMakeLists.txt": ("c", _cmake),
    "Rakefile": ("ruby", _rake),
    "Gemfile": ("ruby", _gemfile),
    "composer.json": ("php", _composer),
    "phpunit.xml": ("php", _phpunit),
    "phpunit.xml.dist": ("php", _phpunit),
    "meson.build": ("c", _meson),
    "Package.swift": ("swift", _swift),
    "build.sbt": ("java", _declared(r"lazy val|.*[:+]=", test="sbt test", build="sbt compile")),
    "pubspec.yaml": ("dart", _pubspec),
    "mix.exs": ("elixir", _declared(r" *use Mix\.Project", test="mix test", build="mix compile")),
    ".busted": ("lua", _declared(r"return\b", test="busted")),
    "build.zig": ("zig", _zig),
    "stack.yaml": (
        "haskell",
        _declared("resolver:|snapshot:", test="stack test", build="stack build"),
    ),
    "cabal.project": (
        "haskell",
        _declared("packages:", test="cabal test all", build="cabal build all"),
    ),
    "versions.tf": ("terraform", _TERRAFORM),
    "terraform.tf": ("terraform", _TERRAFORM),
    "main.tf": ("terraform", _TERRAFORM),
    "dbt_project.yml": ("sql", _declared("name:", test="dbt test")),
    "*.csproj": ("csharp", _dotnet),
    "*.cabal": ("haskell", _cabal),
}
