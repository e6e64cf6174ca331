import json

import pytest

from citepack.context.narrowed_commands import command_for


def package(test="", **rest):
    return json.dumps({"scripts": {"test": test}, **rest})


@pytest.mark.parametrize(
    ("tests", "others", "command"),
    [
        (
            {"tests/test_a.py": "", "my tests/test_b.py": ""},
            {},
            "pytest tests/test_a.py 'my tests/test_b.py'",
        ),
        (
            {"api/test_a.py": ""},
            {"api/pyproject.toml": "", "uv.lock": ""},
            "(cd ./api && uv run pytest test_a.py)",
        ),
        ({"test_a.py": "import unittest"}, {}, "python -m unittest test_a.py"),
        ({"shop/tests.py": ""}, {"manage.py": ""}, "python manage.py test shop.tests"),
        (
            {"tests/a/tests.py": ""},
            {"tests/runtests.py": "get_runner"},
            "(cd ./tests && python runtests.py a.tests)",
        ),
        (
            {"a.test.ts": ""},
            {"package.json": package("tsc && vitest --coverage"), "pnpm-lock.yaml": ""},
            "pnpm exec vitest run a.test.ts",
        ),
        (
            {"test/a.js": ""},
            {
                "package.json": package("TZ=UTC nyc mocha -r test/env.js --exit test/ 'lib/*.js'"),
                "test/env.js": "",
            },
            "env TZ=UTC npx mocha -r test/env.js --exit test/a.js",
        ),
        ({"a.test.js": ""}, {"package.json": package("node --test")}, "node --test a.test.js"),
        ({"a.test.js": ""}, {"package.json": package("bun test")}, "bun test a.test.js"),
        (
            {"web/a.test.js": ""},
            {"web/package.json": "{}", "package.json": package(devDependencies={"jest": "29"})},
            "npx jest web/a.test.js",
        ),
        (
            {"a.spec.ts": "from '@playwright/test'"},
            {"package.json": package("jest")},
            "npx playwright test a.spec.ts",
        ),
        (
            {"db/a_test.go": "func TestA(t *T) {}\nfunc TestB(t *T) {}"},
            {"go.mod": "", "db/b_test.go": ""},
            "go test ./db -run '^(TestA|TestB)$'",
        ),
        ({"db/a_test.go": "func TestA(t *T) {}"}, {"go.mod": "", "b_test.go": ""}, "go test ./db"),
        ({"a_test.go": "func (s *Suite) TestA() {}"}, {"go.mod": ""}, "go test ."),
        (
            {"src/cart/mod.rs": "", "tests/pay.rs": ""},
            {"Cargo.toml": "", "src/lib.rs": ""},
            "cargo test --lib -- cart:: && cargo test --test=pay",
        ),
        ({"src/test/ATest.java": ""}, {"pom.xml": "", "mvnw": ""}, "./mvnw test -Dtest=ATest"),
        (
            {"app/src/test/ATest.kt": "package a.b"},
            {"app/build.gradle.kts": "", "gradlew": ""},
            "(cd ./app && ../gradlew test --tests a.b.ATest)",
        ),
        ({"spec/a_spec.rb": ""}, {"Gemfile": ""}, "bundle exec rspec spec/a_spec.rb"),
        ({"test/a_test.rb": ""}, {"Rakefile": ""}, "ruby -Ilib:test -r./test/a_test.rb -e0"),
        (
            {"test/a_test.exs": "", "-test_b.py": ""},
            {"mix.exs": ""},
            "mix test test/a_test.exs && pytest ./-test_b.py",
        ),
    ],
)
def test_each_runner(tests, others, command):
    files = tests | others
    assert command_for(list(tests), files, lambda path: files.get(path, "")) == (command, [])


def test_a_test_with_no_known_runner_is_given_back():
    assert command_for(["test_a.c"], ["test_a.c"], lambda _: "") == (None, ["test_a.c"])
