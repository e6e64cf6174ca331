from tests.index.symbols.marks import check


def test_swift_members_through_extensions_and_protocols(repo):
    files = {
        "Sources/Shop/Cart.swift": """
            protocol Priced { func total() -> Int }  @@ override
            struct Cart { let next: Cart? }
            class Order { func total() -> Int { 0 } }  @@ no
        """,
        "Sources/Shop/Total.swift": """
            extension Cart: Priced {
                func total() -> Int { 1 }  @@ def
                func twice() -> Int { total() + self.total() }  @@ call call
            }
            func show(_ carts: [Cart], order: Order, total n: Int) {  @@ no
                for cart in carts { cart.total() }  @@ call
                if let next = Cart(next: nil).next { next.total() }  @@ call
                order.total()  @@ no
                carts.map { $0.total() }  @@ call?
                let total = "total"  @@ no mention
                print(total)  @@ no
            }
        """,
    }
    check(repo, "Cart.total", files)


def test_swift_cases_without_their_type(repo):
    code = """
        enum Size { case small, large }  @@ def
        enum Font { case small }  @@ no
        func f(size: Size, font: Font) {
            let a: Size = .small, b = Size.small  @@ value? value
            f(size: .small, font: .small)  @@ value no
            switch size { case .small: break }  @@ value
            switch font { case .small: break }  @@ no
        }
    """
    check(repo, "Size.small", {"a.swift": code})


def test_scala_companions_imports_and_patterns(repo):
    files = {
        "shop/Model.scala": """
            package shop
            case class Cart(total: Int)  @@ def
            object Cart { def empty: Cart = Cart(total = 0) }  @@ value
            class Order { def total = 1 }  @@ no
        """,
        "web/Page.scala": """
            package web
            import shop.{Cart => Basket, Order}
            object Page {
              def show(order: Order, any: Any) = {
                val basket = Basket.empty
                basket.total + order.total  @@ value no
                basket.copy(total = 2)  @@ value
                any match {
                  case b: Basket => b.total  @@ value
                  case Some(total) => total  @@ no no
                }
                List(basket).map(_.total)  @@ value?
              }
            }
        """,
    }
    check(repo, "Cart.total", files)


def test_scala_uses_java_and_implicit_classes(repo):
    files = {
        "a/Tax.java": "package a; public class Tax { public static int rate() {} }  @@ def",
        "b/B.scala": "package b\nimport a.Tax\nobject B { Tax.rate() }  @@ call",
    }
    check(repo, "Tax.rate", files)
    code = """
        package c
        object syntax { implicit class Text(s: String) { def slug = s } }  @@ def
        object C { "a".slug }  @@ value?
    """
    check(repo, "Text.slug", {"c/C.scala": code})


def test_dart_selectors_exports_and_prefixes(repo):
    files = {
        "pubspec.yaml": "name: shop",
        "lib/shop.dart": "export 'src/cart.dart';",
        "lib/src/cart.dart": """
            class Cart {
              Cart.empty();
              Cart get next => this;
              int add(int n) => add(n - 1);  @@ def call
            }
            class Big extends Cart { int add(int n) => super.add(n); }  @@ override call
            class Order { void add() {} }  @@ no
        """,
        "bin/main.dart": """
            import 'package:shop/shop.dart' as shop;
            void run(shop.Cart cart, List<shop.Order> orders, other, {int? add}) {  @@ no
              cart.next.add(1);  @@ call
              final made = shop.Cart.empty();
              made..add(1)..add(2);  @@ call call
              for (var order in orders) { order.add(); }  @@ no
              orders.add(shop.Order());  @@ no
              other.add(add);  @@ call? no
              print('add ${cart.add}');  @@ mention value
            }
        """,
    }
    check(repo, "Cart.add", files)


def test_a_dart_field_in_constructors(repo):
    code = """
        class Cart {
          final int size;  @@ def
          Cart({required this.size});  @@ value
          Cart.of(int size) : size = size;  @@ no value no
          String show() => '$size';  @@ value
        }
        final cart = Cart(size: 1);  @@ value?
    """
    check(repo, "Cart.size", {"a.dart": code})
