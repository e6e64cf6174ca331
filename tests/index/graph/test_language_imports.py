"""From the text of an import to the file that it means."""

import pytest

from citepack.index.graph.resolve import ImportResolver
from citepack.index.languages.parsing import outline

MISSING = "unresolved"


def targets(files, path, text):
    """The files that `text` imports, with `?` after a guess."""
    files = files if isinstance(files, dict) else dict.fromkeys(files.split(), "")
    files = {**files, path: text}
    packages = {name: outline(name, body).package for name, body in files.items()}
    result = ImportResolver(files, packages, files.get).resolve(path, outline(path, text).imports)
    found = [edge.target + "?" * (edge.confidence == "guessed") for edge in result.edges]
    return " ".join(found + [MISSING] * len(result.unresolved))


C = """
    include/shop/cart.h include/shop.h src/util.h src/codes.def src/compat/time.h src/net/util.h
    src/unix/internal.h src/win/internal.h
"""


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("src/net/a.c", '#include "util.h"', "src/net/util.h"),
        ("src/net/a.c", '#  include "../util.h"', "src/util.h"),
        ("test/a.cc", '#include "shop/cart.h"', "include/shop/cart.h"),
        ("test/a.cc", "#include <shop.h>", "include/shop.h"),
        ("test/a.cc", "#include <net/util.h>", "src/net/util.h?"),
        ("src/win/io/a.c", '#include "internal.h"', "src/win/internal.h"),
        ("src/a.c", '#include "internal.h"', "src/unix/internal.h? src/win/internal.h?"),
        ("src/a.c", 'int codes[] = {\n#include "codes.def"\n};', "src/codes.def"),
        ("src/a.c", '#include <time.h>\n#include "gtest/gtest.h"', ""),
        ("src/a.c", '/*\n#include "util.h"\n*/', ""),
        ("src/a.c", '#include "shop/gone.h"', MISSING),
    ],
)
def test_includes(path, text, expected):
    assert targets(C, path, text) == expected


CSHARP = {
    "Cart.cs": "namespace Shop.Carts; partial class Cart {}",
    "Cart.Async.cs": "namespace Shop { namespace Carts { partial class Cart {} } }",
    "Other/Cart.cs": "namespace Other { class Cart {} }",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("using Shop.Carts; using System;", ""),
        ("using Basket = Other.Cart;", "Other/Cart.cs"),
        ("namespace A { using Line = global::Other.Cart.Line<int>; }", "Other/Cart.cs"),
        ("global using static Shop.Carts.Cart;", "Cart.Async.cs Cart.cs"),
    ],
)
def test_using(text, expected):
    assert targets(CSHARP, "A.cs", text) == expected


def test_a_file_may_have_several_namespaces():
    text = "namespace A { namespace B { class C {} } }\nnamespace D { class E {} }"
    assert outline("a.cs", text).package == "A.B D"


RUBY = "lib/shop.rb lib/shop/cart.rb lib/shop/json.rb spec/spec_helper.rb tools/ci/lint.rb"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("require 'shop/cart'", "lib/shop/cart.rb"),
        ("require 'spec_helper'", "spec/spec_helper.rb"),
        ("require 'json'; config.load('shop'); require \"shop/#{name}\"", ""),
        ("require_relative '../shop'", "lib/shop.rb"),
        ("module Shop\n  autoload :Cart, 'shop/cart'\nend", "lib/shop/cart.rb"),
        ("require File.expand_path('../cart', __FILE__)", "lib/shop/cart.rb"),
        ("require File.join(__dir__, '..', 'shop')", "lib/shop.rb"),
        ('require "#{__dir__}/cart"', "lib/shop/cart.rb"),
        ("require 'ci/lint'", "tools/ci/lint.rb?"),
        ("require_relative 'gone'", MISSING),
    ],
)
def test_require(text, expected):
    assert targets(RUBY, "lib/shop/a.rb", text) == expected


PHP = {
    "composer.json": '{"autoload": {"psr-4": {"Shop\\\\": "src/"}}}',
    "src/Cart.php": "<?php namespace Shop; class Cart {}",
    "src/Pay/Card.php": "<?php namespace Shop\\Pay; class Card {}",
    "old/Cart.php": "<?php namespace Shop; class Cart {}",
    "old/Till.class.php": "<?php namespace Old; class Till {}",
    "config/app.php": "<?php",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("use Shop\\Cart;", "src/Cart.php"),
        ("use Shop\\{Cart as Basket, Pay\\Card};", "src/Cart.php src/Pay/Card.php"),
        ("use \\Old\\Till, Psr\\Log;", "old/Till.class.php"),
        ("use Shop\\Pay; use function Shop\\total; class A { use Cart; }", ""),
        ("use Shop\\Gone;", MISSING),
        ("require_once __DIR__ . '/Cart.php';", "old/Cart.php"),
        ("include(dirname(__DIR__) . '/config/app.php');", "config/app.php"),
        ("require dirname(__FILE__, 2) . '/config/app.php';", "config/app.php"),
        ("require ROOT . 'config/app.php';", "config/app.php?"),
        ("require __DIR__ . '/../vendor/autoload.php'; require $file;", ""),
        ("require __DIR__ . '/gone.php';", MISSING),
    ],
)
def test_use_and_require(text, expected):
    assert targets(PHP, "old/a.php", f"<?php {text}") == expected


WEB = "site/app.js site/src/main.ts shop/static/shop/cart.js shop/static/main.css css/_colors.scss"
CART = "shop/static/shop/cart.js"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("site/a.html", '<script defer\n src="app.js?v=2"></script>', "site/app.js"),
        ("site/a.html", "<SCRIPT SRC=./app.js></SCRIPT>", "site/app.js"),
        ("site/a.html", '<script type="module" src="/src/main.ts"></script>', "site/src/main.ts"),
        ("site/a.html", '<script type="module">import a from "./app.js"</script>', "site/app.js"),
        ("t/a.html", '<link rel="stylesheet" href="/static/main.css">', "shop/static/main.css"),
        ("t/a.html", '<script src="{% static "shop/cart.js" %}"></script>', CART),
        ("t/a.j2", "<script src=\"{{ url_for('static', filename='shop/cart.js') }}\">", CART),
        ("t/a.twig", '<script src="{{ STATIC_URL }}shop/cart.js"></script>', CART),
        ("t/a.erb", "<script src=\"<%= asset_path 'shop/cart.js' %>\"></script>", CART),
        ("t/a.blade.php", "<script src=\"{{ asset('shop/cart.js') }}\"></script>", CART),
        ("t/a.cshtml", '<script src="~/shop/cart.js"></script>', CART),
        ("t/a.html", '<script src="/v2/app.js"></script>', "site/app.js?"),
        ("site/a.html", '<script src="https://cdn.example/app.js"></script>', ""),
        ("site/a.html", '<!-- <script src="app.js"></script> --><a href="app.js">', ""),
        ("css/a.scss", '@use "sass:math";\n@import "colors";', "css/_colors.scss"),
        ("shop/static/a.css", "@import url(main.css);", "shop/static/main.css"),
    ],
)
def test_what_a_page_loads(path, text, expected):
    assert targets(WEB, path, text) == expected


def test_a_script_is_on_the_line_of_its_address():
    page = '<script\n src="a.js"></script>\n<script type="module">\n\nimport "./b.js"</script>'
    assert [one.line for one in outline("a.html", page).imports] == [2, 5]


def test_kotlin_guards_and_where_as_a_name_keep_their_class():
    body = "where?.let { }\n when (a) {\n is B if a.c -> 1\n }"
    text = f"class Query {{\n fun run() {{\n val a = 1\n {body}\n }}\n fun stop() {{}}\n}}\n"
    assert [one.name for one in outline("a.kt", text).definitions][-1] == "Query.stop"


def test_kotlin_types_on_one_line_keep_what_follows_them():
    text = "object Rules { fun closed() { } }\nfun banner() { }\nclass Till { val open = true }\n"
    names = [one.name for one in outline("a.kt", text).definitions]
    assert names == ["Rules", "Rules.closed", "banner", "Till", "Till.open"]


OTHERS = {
    "Package.swift": '.target(name: "Shop", path: "Source"), .target(name: "Tax")',
    **dict.fromkeys(["Source/A.swift", "Sources/Tax/B.swift", "App/C.swift"], ""),
    "s/Cart.scala": "package shop",
    "s/Other.scala": "package shop",
    "s/package.scala": "package shop\npackage object syntax {}",
    "pkg/pubspec.yaml": "name: shop",
    "pkg/lib/cart.dart": "",
    "lib/cart.ex": "defmodule Shop.Cart do\n defmodule Item do\n end\nend",
    "src/Cart.hs": "module Shop.Cart where",
    **dict.fromkeys(["lua/shop/init.lua", "lua/shop/math.lua", "x/a/b.lua"], ""),
    "build.zig": 'b.addModule("shop", .{ .root_source_file = b.path("src/root.zig") });',
    **dict.fromkeys(["src/root.zig", "lib/log.sh", "t/helper.bash", "db/tables.sql"], ""),
    **dict.fromkeys(["vpc/main.tf", "vpc/outputs.tf"], ""),
}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("T/a.swift", "@testable import Shop\nimport Foundation", "Source/A.swift"),
        ("T/a.swift", "import struct Tax.Rate\nimport App", "Sources/Tax/B.swift App/C.swift?"),
        ("a.scala", "import shop.Cart.total, cats.Eq", "s/Cart.scala"),
        ("a.scala", "import shop.{Item => I}", "s/Cart.scala? s/Other.scala?"),
        ("a.scala", "import shop.syntax._\nimport shop.library.A", "s/package.scala"),
        ("a.scala", "package shop.web\nimport syntax.*", "s/package.scala"),
        ("a.dart", "import 'package:shop/cart.dart';\nimport 'dart:io';", "pkg/lib/cart.dart"),
        ("pkg/lib/a.dart", "part of 'cart.dart';", "pkg/lib/cart.dart"),
        ("a.dart", "import 'package:shop/gone.dart';\nimport 'package:x/y.dart';", MISSING),
        ("a.ex", "alias Shop, as: S\nEnum.map(S.Cart.Item.all())", "lib/cart.ex"),
        ("a.ex", "alias Shop.{Cart, Other}", "lib/cart.ex"),
        ("a.ex", '# Shop.Cart\n"Shop.Cart"', ""),
        ("A.hs", "import qualified Shop.Cart as C\nimport Data.Map", "src/Cart.hs"),
        ("a.lua", 'require "shop"\npcall(require, "a.b")', "lua/shop/init.lua x/a/b.lua?"),
        ("a.lua", 'local m = require("math")', ""),
        ("a.zig", 'const s = @import("shop");\nconst t = @import("std");', "src/root.zig"),
        ("src/a.zig", 'test { _ = @import("root.zig"); }', "src/root.zig"),
        ("a.zig", 'const g = @import("gone.zig");', MISSING),
        ("bin/run", '#!/bin/sh\n. "$(dirname "$0")/../lib/log.sh"\n. /etc/profile', "lib/log.sh"),
        ("bin/a.sh", 'source "${LIB}/log.sh"\n# source t/helper.bash', "lib/log.sh?"),
        ("bin/a.sh", 'source "$ROOT/$LIB/shop/math.lua"', "lua/shop/math.lua"),
        ("t/a.bats", "load helper", "t/helper.bash"),
        ("db/a.sql", "\\ir tables.sql", "db/tables.sql"),
        ("a.tf", 'module "a" {\n source = "./vpc"\n}', "vpc/main.tf vpc/outputs.tf"),
        ("a.tf", 'module "a" {\n source = "acme/vpc/aws"\n}', ""),
        ("a.tf", 'module "a" {\n source = "./gone"\n}', MISSING),
    ],
)
def test_imports_in_other_languages(path, text, expected):
    assert targets(OTHERS, path, text) == expected
