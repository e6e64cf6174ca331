import pytest

from citepack.index.languages.parsing import outline
from citepack.index.languages.registry import language_of

# A file, and its definitions in order as `kind name`.
CASES = {
    "a.py": (
        """
LIMIT: int = 3
limit == 4
try:
    def fast(): ...
except ImportError:
    class Slow:
        MODE = 1
        field = 2
        @property
        async def 값(self): ...
type Pair[T] = tuple[T, T]
token = <redacted>
def last(): ...
""",
        "constant LIMIT, function fast, class Slow, constant Slow.MODE, method Slow.값, "
        "type Pair, constant token, function last",
    ),
    "a.js": (
        """
const fs = require("fs"), add = (a, b) => a + b;
const doubled = items.map((item) => item * 2);
exports.run = function () {};
module.exports.LIMIT = 3;
Cart.prototype.total = function () {};
const api = { get() {}, post: async () => {}, url: "/" };
class Box { #open() {} static make = () => {}; size = 1 }
const View = memo(forwardRef(function (props) {}));
app.get("/users", auth, (request) => { const local = 1; });
describe("Cart", () => { beforeEach(() => {}); it.each([1])("adds %s", () => {}); });
""",
        "function add, constant doubled, function run, constant LIMIT, method Cart.total, "
        "class api, method api.get, method api.post, class Box, method Box.#open, "
        'method Box.make, function View, function app.get("/users"), function describe("Cart"), '
        'function describe("Cart").it.each("adds %s")',
    ),
    "plugin.js": (
        "export default (o, c) => {\n const proto = c.prototype\n"
        " proto.week = function () {}\n const parse = () => {}\n}",
        "function default, function proto.week, function parse",
    ),
    "umd.js": (
        "(function (root, make) { root.x = make() })(this, function () {\n function one() {}\n});\n"
        "!function () { function two() {} }();\n(function () { var three = () => 3 }).call(this);\n"
        "module.exports = { four() {} };",
        "function one, function two, function three, module default, function four",
    ),
    "flow.js": (
        "// @flow\nexport type A = {| a: 1 |};\nexport function f<T>(a: T): Array<T> {}\n"
        "export class B<T> { g(a: ?T): void {} }",
        "type A, function f, class B, method B.g",
    ),
    "a.ts": (
        """
export function parse(a: string): A;
export function parse(a: any) { return <A>a }
export interface Store { get(key: string): A }
export const enum Mode { On }
@Injectable()
export default abstract class Base<T> { abstract run(): void; @Log() stop() {} }
namespace Outer.Inner { export const make = (() => 1) as Maker }
declare module "lib" { function load(): void }
""",
        "function parse, function parse, type Store, method Store.get, type Mode, class Base, "
        "method Base.run, method Base.stop, module Outer.Inner, function Outer.Inner.make, "
        "module lib, function lib.load",
    ),
    "a.tsx": ("export const App: FC<P> = () => <div />;", "function App"),
    "a.go": (
        "package a\nconst (\n A = iota\n _\n)\ntype (\n Server[T any] struct{}\n"
        " Runner interface{ Run() }\n)\nfunc (s *Server[T]) Start() {}\nfunc (Plain) Stop() {}\n"
        "func New() {}\nvar ErrGone = 1\n",
        "constant A, type Server, type Runner, method Runner.Run, method Server.Start, "
        "method Plain.Stop, function New, constant ErrGone",
    ),
    "a.rs": (
        """
struct Glob<T>(T);
impl<T> fmt::Debug for &mut a::Glob<T> { fn fmt(&self) {} }
trait Sink { fn put(&self); }
macro_rules! twice { () => { fn hidden() {} } }
cfg_if! { if #[cfg(unix)] { fn open() {} } else { cfg_rt! { pub fn spawn() {} } } }
lazy_static! { static ref TABLE: Map = make(); }
mod tests { const N: u8 = 1; }
mod elsewhere;
""",
        "type Glob, method Glob.fmt, type Sink, method Sink.put, function twice, function open, "
        "function spawn, constant TABLE, module tests, constant tests.N",
    ),
    "A.java": (
        "class A { static final int MAX = 1; int n; A() {} void f() {} void f(int a) {}\n"
        " enum E { X; int g() { return 1; } } record R(int a) { R {} } interface I { void h(); } }",
        "class A, constant A.MAX, method A.A, method A.f, method A.f, class A.E, method A.E.g, "
        "class A.R, method A.R.R, type A.I, method A.I.h",
    ),
    "a.c": (
        "#ifndef A\n#define A\n#define MAX 3\n#define MIN(a, b) a\ntypedef struct { int a; } T;\n"
        "typedef int (*hook)(int);\nint proto(void);\nstatic char **\nsplit(int class) {}\n#endif",
        "constant MAX, function MIN, type T, type hook, function split",
    ),
    "a.cc": (
        """
namespace db { namespace {
template <class T> class DB_API Map : public Base {
 public:
  virtual int Get() = 0;
  ~Map() {}
  operator bool() const { return true; }
};
template <class T> T& Map<T>::operator[](int i) {}
bool Map<int>::operator()(int i) {}
void a::Map::Put() {}
} }
extern "C" { int plain() {} }
TEST(Map, Grows) {}
""",
        "class Map, method Map.~Map, method Map.operator bool, method Map.operator[], "
        "method Map.operator(), method a.Map.Put, function plain, function TEST(Map, Grows)",
    ),
    "A.cs": (
        "namespace N;\nrecord R(int A);\nclass C {\n const int Max = 1;\n int Size { get; }\n"
        "#if X\n void F() {}\n#endif\n public static C operator +(C a, C b) => a;\n}",
        "class R, class C, constant C.Max, method C.Size, method C.F, method C.operator+",
    ),
    "a.rb": (
        """
module Shop::Web
  class Cart < Base
    MAX = 3
    class << self
      def load; end
    end
    private def total=(value); end
  end
end
Point = Struct.new(:x) do
  def norm; end
end
RSpec.describe Cart do
  it "adds" do
    get("/x") { 1 }
  end
end
""",
        "module Shop.Web, class Shop.Web.Cart, constant Shop.Web.Cart.MAX, "
        "method Shop.Web.Cart.load, method Shop.Web.Cart.total=, class Point, method Point.norm, "
        'function describe("Cart"), function describe("Cart").it("adds")',
    ),
    "a.php": (
        "<h1>x</h1><?php namespace A;\ntrait T { const M = 1; function f() {} }\n"
        "if (!function_exists('g')) { function g() {} }",
        "class T, constant T.M, method T.f, function g",
    ),
    "a.kt": (
        "data class P(val x: Int)\ninterface I {\n fun f()\n}\nclass C {\n companion object {\n"
        "  const val MAX = 1\n  fun of() = C()\n }\n fun `adds up`() {}\n}\n"
        "fun String.slug() = 1\n",
        "class P, type I, method I.f, class C, constant C.MAX, method C.of, method C.adds up, "
        "function slug",
    ),
    "a.swift": (
        "protocol P {\n var n: Int { get }\n func f()\n}\nstruct Cart<T> {\n let items = [1]\n"
        " var total: Int { 1 }\n init?() {}\n subscript(i: Int) -> T { x }\n}\n"
        'extension Cart: P {\n func f() { let raw = #"a"# }\n}\ntypealias A = B\n',
        "type P, constant P.n, method P.f, class Cart, constant Cart.items, method Cart.total, "
        "method Cart.init, method Cart.subscript, method Cart.f, type A",
    ),
    "a.scala": (
        "package a\ncase class Cart(n: Int) {\n def total = n\n}\nobject Cart:\n  val Max = 1\n"
        '  given Ord[Cart] = ???\n  extension (c: Cart) def show = s"${c.n}"\n'
        "trait P { def f: Int; type T }\n",
        "class Cart, method Cart.total, class Cart, constant Cart.Max, method Cart.show, type P, "
        "method P.f, type P.T",
    ),
    "a.dart": (
        "class Cart {\n final int n;\n Cart(this.n);\n factory Cart.empty() => Cart(0);\n"
        " int get total => n;\n bool operator ==(o) => true;\n}\nextension X on Cart {"
        " void e() {} }\n"
        "typedef F = void Function();\nconst max = 1;\n"
        "void main() {\n group('Cart', () {\n  test('adds', () { '${a}'; });\n });\n}\n",
        "class Cart, constant Cart.n, method Cart.Cart, method Cart.empty, method Cart.total, "
        "method Cart.operator==, method Cart.e, type F, constant max, function main, "
        'function main.group("Cart"), function main.group("Cart").test("adds")',
    ),
    "a.ex": (
        'defmodule Shop.Cart do\n @moduledoc """\n Why.\n """\n @max 3\n @type t :: map\n'
        " def total([]), do: 0\n def total(x) when x > 0 do\n  1\n end\n"
        ' defmodule Item do\n  defp none, do: ~s(a)\n end\n test "adds" do\n end\nend\n',
        "module Shop.Cart, constant Shop.Cart.max, type Shop.Cart.t, function Shop.Cart.total, "
        'module Shop.Cart.Item, function Shop.Cart.Item.none, function Shop.Cart.test("adds")',
    ),
    "a.lua": (
        'local u = require("u")\nlocal M = {}\nfunction M.a() end\nfunction M:b() end\n'
        "M.c = function() end\nlocal function d() return [[a]] end\n"
        'describe("M", function()\n it("adds", function() d() end)\nend)\n'
        "return { e = function() end }\n",
        'constant M, function M.a, method M.b, function M.c, function d, function describe("M"), '
        'function describe("M").it("adds"), function e',
    ),
    "a.zig": (
        'const std = @import("std");\nconst mem = std.mem;\nconst max = 1;\n'
        "pub const Cart = struct {\n n: u8,\n pub fn total() void {}\n};\nconst E = error{Bad};\n"
        "fn List(comptime T: type) type {\n return struct { fn add() void {} };\n}\n"
        'test "adds" {}\n',
        "constant max, class Cart, method Cart.total, type E, class List, method List.add, "
        'function test("adds")',
    ),
    "a.hs": (
        "module A where\ndata Cart = Cart { n :: Int }\nclass C a where\n  m :: a\n"
        "instance C Cart where\n  m = 1\ntotal :: Int\ntotal [] = 0\n-- Why.\n"
        "total x = do\n  y\n where y = [q|a|]\na <+> b = a\n",
        "type Cart, type C, method C.m, function total, function <+>",
    ),
    "a.bats": (
        "export MAX=3\nlog::info() {\n local x=1\n cat <<EOF\n$x\nEOF\n}\n"
        'if a; then function b-c { :; }; fi\n@test "adds" {\n A=1 run b\n}\n',
        'constant MAX, function log::info, function b-c, function test("adds")',
    ),
    "bin/release": ("#!/usr/bin/env bash\nmain() {\n :\n}\n", "function main"),
    "a.sql": (
        "-- CREATE TABLE gone (a int);\n"
        'CREATE TABLE IF NOT EXISTS shop."Orders" (\n id int,\n price numeric(4, 2),\n key text,\n'
        " PRIMARY KEY (id)\n);\nINSERT INTO a VALUES ('it''s; CREATE VIEW no');\n"
        "create or replace function f() returns int as $$\nbegin\n create table inside (a int);\n"
        "end $$;\nCREATE UNIQUE INDEX ON a (b);\nALTER TABLE a ADD COLUMN c int;\n",
        "class shop.Orders, constant shop.Orders.id, constant shop.Orders.price, "
        "constant shop.Orders.key, function f, constant a.c",
    ),
    "a.tf": (
        'variable "name" {}\nlocals {\n a = "${b}"\n}\n'
        'resource "aws_vpc" "this" {\n c = <<E\nd\nE\n}\n'
        'data "aws_ami" "x" {}\nmodule "m" {}\noutput "id" {}\nterraform {}\n',
        "constant var.name, constant local.a, constant aws_vpc.this, constant data.aws_ami.x, "
        "module module.m, constant output.id",
    ),
}


@pytest.mark.parametrize("path", CASES)
def test_definitions(path):
    text, expected = CASES[path]
    found = outline(path, text).definitions
    assert ", ".join(f"{one.kind} {one.name}" for one in found) == expected


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("a.py", "x()  # é\n# 설명\n@cache\ndef f(\n  a,\n) -> int:\n  pass\n", (2, 7, 4, 6)),
        ("a.dart", "/// Why.\n@a\nint f(\n) {\n}\n", (1, 5, 3, 4)),
        ("a.hs", "f :: A\n  -> B\nf 1 = 2\nf _ =\n  3\n", (1, 5, 1, 2)),
        (
            "a.ex",
            '# Why.\n@doc "a"\n@spec f(a) :: b\ndef f(1), do: 2\ndef f(_), do: 3\n',
            (1, 5, 4, 4),
        ),
        (
            "a.sql",
            "DELIMITER $$\n-- Why.\nCREATE PROCEDURE p()\nBEGIN\n IF a THEN b; END IF;\nEND$$\n"
            "DELIMITER ;\n",
            (2, 6, 3, 3),
        ),
        ("a.py", "# Licence\n\ndef f(): ...\n", (3, 3, 3, 3)),
        ("a.py", "class A:\n  # Why.\n  def f(self):\n    pass\n", (2, 4, 3, 3)),
        ("a.rs", "use a;\n/// Why.\n#[a] #[b]\nfn f(\n) {\n}\n", (2, 6, 4, 5)),
        ("a.ts", "class A {\n/** Why. */\n@Get()\nf() {\n}\n}\n", (2, 5, 4, 4)),
        ("a.go", "package a\n// Why.\ntype f struct {\n}\n", (2, 4, 3, 3)),
        ("A.java", "class A {\n/**\n */\n@Override\nvoid f() {\n}\n}\n", (2, 6, 5, 5)),
        ("A.cs", "class A {\n/// Why.\n[Fact]\nvoid f()\n{\n}\n}\n", (2, 6, 4, 5)),
        ("a.cc", "// Why.\ntemplate <class T>\nT f() {\n}\n", (1, 4, 3, 3)),
        ("a.c", "#define f(a) \\\n  a\nint g;\n", (1, 2, 1, 1)),
    ],
)
def test_a_definition_takes_in_what_is_above_it(path, text, lines):
    last = outline(path, text).definitions[-1]
    assert (last.start_line, last.end_line, last.signature_start, last.signature_end) == lines


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def before():\n  pass\n\ndef broken(:\n  x = = 1\n\ndef after():\n  pass\n"),
        ("a.py", "def before():\n  pass\n\ndef broken():\n  f(1,\n\ndef after():\n  pass\n"),
        ("a.js", "function before() {}\nconst = ;\nfunction after() {}\n"),
        ("a.go", "package a\nfunc before() {}\n<<<<<<< HEAD\nfunc after() {}\n"),
        ("a.rs", "fn before() {}\nfn broken() { let = ; }\nfn after() {}\n"),
    ],
)
def test_a_syntax_error_spares_the_other_definitions(path, text):
    assert {"before", "after"} <= {one.name for one in outline(path, text).definitions}


def test_languages_are_known_by_name():
    assert language_of("a.b/Types.D.TS").name == "typescript"
    assert language_of("a.tsx").family == language_of("a.mjs").family
    assert language_of("a.h").family == language_of("a.cpp").family
    assert language_of("x/Rakefile").is_code
    assert not language_of("README.md").is_code
    assert language_of("a.py/LICENSE") is None


def test_an_open_bracket_in_one_method_spares_the_next():
    text = "class A:\n  def f(self):\n    '''('''\n    g(')', # )\n\n  def h(self):\n    pass\n"
    assert [one.name for one in outline("a.py", text).definitions] == ["A", "A.f", "A.h"]
