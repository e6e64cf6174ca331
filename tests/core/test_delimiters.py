import pytest

from citepack.core.delimiters import first_error

BALANCED = {
    "c": [
        '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif\n',
        "#if A\nint f(int a) {\n#elif B\nint f(long a) {\n#else\nint f() {\n#endif\n}\n",
        "void f() {\n#ifdef A\nif (a) {\n#endif\n#ifndef A\nif (b) {\n#endif\n}\n}\n",
        "#if A\nvoid f() {\n#else\n#error can't (build\n#endif\n}\n",
        "#if 0\nit's { broken\n#if X\n#endif\n#else\nint a;\n#endif\n",
        "#define EACH(x) for (;;) { \\\n  x;\nvoid f() { EACH(1) } }\n",
        "char a = '{', b = '\\'', c = '\"'; // ( \\\n (\n#include <it's.h>\n",
        'auto s = R"x(")\n{)x"; int n = 1\'000, m = f(0xF\'F);\n',
        "1, 2,\n3, 4,\n",
    ],
    "csharp": [
        'class A { string a = @"c:\\", b = $"{d["k"]:0#(} {{", c = $@"""{(x ? 1 : 2)}\n"; }\n',
        '#region it\'s (\nclass A { string a = $$"""\n{ "{{x}}\n"""; }\n#endregion\n',
        "#if NET\nclass A : B {\n#else\nclass A {\n#endif\n}\n[assembly: X]\n",
    ],
    "go": ["package a\nvar a, b = `\\`, '('\n/* { */\nvar c = `\n<<<<<<< HEAD\n`\n"],
    "java": ['class A { String s = """\n \\""" {\n """; char c = \'\\\\\'; } // }\n'],
    "kotlin": [
        'fun `it\'s (odd`() = "${f("}")} \\${" /* /* ( */ ( */\n',
        'val a = """\\${b}"""" + $$"${ $${c}"\nimport a.*\n',
    ],
    "rust": [
        "fn f<'a>(x: &'a [&'a str]) { 'l: loop { ('(', b'\\'', '\\u{7b}'); } }\n",
        'const A: &str = r##"("#"##; /* /* ( */ ( */ m! { "a\n{" }\n',
    ],
    "typescript": [
        "const a = /[/(]\\//.test(b) ? c / d / (e) : f! / (g / 2);\n",
        "if (a(b)) /[(]/.test(c);\nx = i++ / (2 / y);\nx = !/'/.test(y)\n",
        "function f() { return!/[(]/.test(a) }\n",
        "const a = `${`${{ b: '}' }.b}`} (`, c = <T>d;\n",
        'const a = b // c\n  / (d / e);\nf(/* ( */ /"/);\n',
        "#!/usr/bin/env -S node it's\nx = a.in / (b / c)\n",
    ],
    "tsx": [
        "const a = <p title='\\' {...b}>Don't :) // {c && <b>1) x</b>}<></></p>;\n",
        "const f = <T,>(a: T) => a < b, g = <T extends U>(a) => 1 << n;\n",
        "type F = <T>(a: T) => T; const a = <b>(c</b>;\n",
        "const a = <List<Map<A, () => B>> // it's\n  c=<d/> /* ' */ />;\n",
        "const a = x ? <A /> : y / 2 < z;\nexport default <a.b c:d='1'></a.b>\n",
        "const a = of<B[]>([]), f = <T /* c */,>(a: T) => a;\n",
        "type F = <+T: {}>(a: T) => T; type G = <T: A = B>(a: T) => {| a: 1 |};\n",
    ],
    "python": [
        'a = f"{d["k"]:{w}} {{ {x!r:#x} \\N{DEGREE SIGN}" # (\n',
        "a = t'{\n  b  # '\n}' + rf'\\{c}' + r'\\'(' + '''\n'('''\n",
    ],
    "php": [
        "<p>It's :) <?php if ($a) { // it's ?> ( <?= $b ?> <?php } ?> don't",
        '<?php\n#[A(1)]\nfunction f() { return <<<\'X\'\n  ( \'\n  X . "{$a["k"]} {"; } # (\n',
        "<?xml version='1.0'?>\n<?php __halt_compiler(); ( '",
    ],
    "ruby": [
        "def a = 1\ndef b(c) = c\ndef d=(e)\n  return if e\nend\ndef ==(o) o end\n",
        "x = if a then 1 else 2 end\nwhile b do c end\nd.each do |e| e.end end until f\n",
        "f(<<~A, <<-'B') do\n  it's (\n  A\n  end\n  B\nend\nclass <<self; end\n",
        "a = %w[( it's] + %q{a{b}} + [?(, $', :end, :[], { if: 1, class: 2 }]\n",
        "a = b / (c / d) % (e)\ns.split /[(]#{f '/'}/\n=begin\n(\n=end\n__END__\n(",
        "a = b ? c : d\nputs a if b?\nx = y unless z!\nfoo(*) if a\nr = (1..) if b\n",
        "def `(a) end\ndef /(b) end\nalias % mod\nalias / div\nx = a ?b :c\n",
        'foo a,\n  b \\\n  if c\nx = {"a":if b then 1 end}\n',
        "a.sub \\\n  %r{#{b}}, ''\n",
        "case a\nin {b:} if b then 1\nin [*] unless c then 2\nend\n",
    ],
    "vue": [
        '<template><p>It\'s :) {{ a < b ? "<i>" : c }}<br><A :b="{ c: \'(\' }" /></template>\n'
        '<script setup lang="ts" generic="T extends A<B>">const a = <T>b</script>\n'
        "<style>a { b: url(//c/d); e: '(' }</style>\n<docs>\n<b> {{\n</docs>\n",
        '<template lang="pug">\np <b> (\n</template>\n',
        "<template><Transition></transition></template>\n",
        "<template><div v-pre><div>{{</div></div></template>\n",
    ],
    "svelte": [
        "<script>let a = '<b>'</script>\n{#if a < b}It's <A c={d > 1} e=\"{f ? \"'\" : ''}\" />"
        "{:else}<li>:){/if}<!-- { -->\n{@html `<p>`}<a href=/b/c>d</a>",
    ],
}
BROKEN = [
    ("c", "#ifndef A\n#define A\nint f();\n", 1, "`#if` is never closed"),
    ("c", "#if A\nvoid f() {\n#else\nvoid g() {}\n#endif\n", 2, "`{` is never closed"),
    ("c", '#if A\nextern "C" {\n#endif\nvoid f() {\n#if A\n}\n#endif\n', 2, "`{` is never closed"),
    ("c", "#define B namespace a {\n#define E }\nB\nint f());\nE\n", 4, "`)` closes nothing"),
    ("c", "#if defined(A\n#endif\n", 1, "The brackets in this condition don't match"),
    ("csharp", 'class A {\nstring a = $"{f(}"; }', 2, "`}` comes where `)` is expected"),
    ("go", "package a\nvar a = `b\n", 2, "A string is never closed"),
    ("go", "package a\n<<<<<<< HEAD\n", 2, "A conflict marker is left in the code"),
    ("rust", "```rust\nfn f() {}\n```\n", 1, "A Markdown fence is left in the code"),
    ("java", "class A {}\npublic cla", 2, "The file ends in the middle of a statement"),
    ("kotlin", "val a = 1\n/* /* */\n", 2, "A comment is never closed"),
    ("rust", "fn f<'a>() {\n  g(&'a [1);\n}\n", 2, "`)` comes where `]` is expected"),
    ("typescript", "a();\nconst b = `${c\n", 2, "`{` is never closed"),
    ("typescript", "a();\nconst b = // why\n", 2, "The file ends in the middle of a statement"),
    ("tsx", "const a = <p>\n<b>c</p>;\n", 2, "`<b>` is never closed"),
    ("python", 'a = 1\nb = f"{c["d"]}\n', 2, "A string is never closed"),
    ("php", "<?php\nif ($a) { ?> }", 2, "`{` is never closed"),
    ("ruby", "class A\n  def b\n    c if d\nend\n", 1, "`class` is never closed"),
    ("ruby", "a\nb = <<~C\n  d\n", 2, "A heredoc is never closed"),
    (
        "vue",
        "<template>\n<div>\n</template>\n",
        3,
        "`</template>` comes where `</div>` is expected",
    ),
    ("vue", "<template />\n<script>\nf(\n</script>\n", 3, "`(` is never closed"),
    ("svelte", "<p>a</p>\n{#each a as b}\n", 2, "`{#each}` is never closed"),
]


@pytest.mark.parametrize(
    ("language", "text"), [(name, text) for name, texts in BALANCED.items() for text in texts]
)
def test_brackets_in_text_and_in_branches_are_no_error(language, text):
    assert first_error(language, text) is None


@pytest.mark.parametrize(("language", "text", "line", "message"), BROKEN)
def test_an_error_has_its_line_and_cause(language, text, line, message):
    error = first_error(language, text)
    assert (text.count("\n", 0, error.offset) + 1, error.message) == (line, message)


@pytest.mark.parametrize("language", BALANCED)
def test_an_error_lies_within_the_text_wherever_that_is_cut(language):
    cuts = [text[:end] for text in BALANCED[language] for end in range(len(text))]
    errors = [(cut, error) for cut in cuts if (error := first_error(language, cut))]
    assert errors
    assert all(0 <= error.offset <= len(cut) for cut, error in errors)


def test_nesting_too_deep_to_follow_is_no_error():
    assert first_error("tsx", "a = " + "<a>" * 5000) is None
