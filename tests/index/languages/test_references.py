import pytest

from citepack.index.languages.parsing import outline

STAR = (("*", "*"),)


def imports(path, text):
    return [(one.module, one.names, one.kind) for one in outline(path, text).imports]


@pytest.mark.parametrize(
    ("path", "text", "module", "names", "kind"),
    [
        ("a.py", "import a.b", "a.b", (("", ""),), "import"),
        ("a.py", "def f():\n  import a.b as c", "a.b", (("", "c"),), "import"),
        ("a.py", "from ..a import (b as c,\n d)", "..a", (("b", "c"), ("d", "d")), "import"),
        ("a.py", "'import x'\nfrom . import *  # import y", ".", STAR, "import"),
        ("a.ts", "import a, {type b} from 'm'", "m", (("default", "a"), ("b", "b")), "import"),
        ("a.ts", "import type * as a from 'm'", "m", (("", "a"),), "import"),
        ("a.ts", "import a = require('m')", "m", (("", "a"),), "import"),
        ("a.ts", "export {default as a} from 'm'", "m", (("default", "a"),), "export"),
        ("a.ts", "export * as a from 'm'", "m", (("", "a"),), "export"),
        ("a.js", "export * from 'm'", "m", STAR, "export"),
        ("a.js", "import 'm' // require('x')", "m", (), "import"),
        ("a.js", "const a = require('m'); require(b)", "m", (("", "a"),), "import"),
        ("a.js", "const a = require('m').b", "m", (("b", "a"),), "import"),
        ("a.js", "const {a: b, c} = await import(`m`)", "m", (("a", "b"), ("c", "c")), "import"),
        ("a.js", "lazy(() => import(/* x */ 'm')); import(`${a}`)", "m", (), "import"),
        ("a.js", "module.exports = require('m')", "m", STAR, "export"),
        ("a.vue", "<template/>\n<script lang='ts'>\nimport 'm'\n</script>", "m", (), "import"),
        ("a.go", 'package a\nimport c "a/b"', "a/b", (("", "c"),), "import"),
        ("a.go", 'package a\nimport (\n"a/b"\n)', "a/b", (("", ""),), "import"),
        ("a.rs", "pub(crate) use a::b::C as D;", "a::b", (("C", "D"),), "export"),
        ("a.rs", "fn f() { use ::a::*; }", "a", STAR, "import"),
        ("a.rs", "extern crate a as b;", "a", (("", "b"),), "import"),
        ("a.rs", "mod tests { use super::*; }", "self", STAR, "import"),
        ("a.rs", "mod t { use super::super::A; }", "super", (("A", "A"),), "import"),
        ("a.rs", "mod t { use self::u::A; }", "self::t::u", (("A", "A"),), "import"),
        ("a.rs", "mod t { pub mod u; }", "t::u", (), "mod"),
        ("a.rs", "cfg_net! { pub mod net; }", "net", (), "mod"),
        ("a.rs", '#[path = "x.rs"]\nmod a;', "x.rs", (("", "a"),), "mod"),
        ("A.java", "import a.b.C;", "a.b", (("C", "C"),), "import"),
        ("A.java", "import static a.C.*;", "a.C", STAR, "import"),
        ("a.kt", "import a.b.C as D\n", "a.b", (("C", "D"),), "import"),
    ],
)
def test_imports(path, text, module, names, kind):
    assert imports(path, text) == [(module, names, kind)]


def test_a_use_tree_is_flattened():
    assert imports("a.rs", "use crate::a::{self, b::{C, D as E}, /* x */ F};") == [
        ("crate", (("a", "a"),), "import"),
        ("crate::a::b", (("C", "C"), ("D", "E")), "import"),
        ("crate::a", (("F", "F"),), "import"),
    ]


@pytest.mark.parametrize(
    ("path", "text", "package"),
    [
        ("a.go", "// x\npackage rest", "rest"),
        ("A.java", "package a.b;", "a.b"),
        ("a.kt", "package a.b\n", "a.b"),
        ("A.java", "class A {}", ""),
    ],
)
def test_package(path, text, package):
    assert outline(path, text).package == package
