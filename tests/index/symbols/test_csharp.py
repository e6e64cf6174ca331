from tests.index.symbols.marks import check


def test_a_method_of_a_partial_class(repo):
    files = {
        "Cart.cs": """
            namespace Shop.Carts;
            public partial class Cart { int Twice() => Total() + this.Total(); }  @@ call call
        """,
        "Cart.Sums.cs": """
            namespace Shop.Carts;
            public partial class Cart { public int Total() => 1; }  @@ def
        """,
        "Old.cs": "namespace Old { class Cart { public int Total() => 2; } }  @@ no",
        "Usings.cs": "global using Shop.Carts;",
        "Till.cs": """
            namespace App {
                class Till {
                    Cart Last { get; set; }
                    async Task Ring(List<Cart> all, Old.Cart old, Task<Cart> later) {
                        var cart = new Shop.Carts.Cart();
                        cart.Total(); old.Total(); Last?.Total();  @@ call no call
                        foreach (var one in all) one.Total();  @@ call
                        var sums = all.Select(one => one.Total());  @@ call
                        (await later).Total();  @@ call
                    }
                }
            }
        """,
    }
    check(repo, "Cart.Sums.cs:Cart.Total", files)


def test_an_extension_method(repo):
    files = {
        "Sums.cs": """
            namespace Shop;
            class Cart {}
            class Bill { public int Net(int tax) => 1; }  @@ no
            static class Sums { public static int Net(this Cart cart, int tax) => 1; }  @@ def
        """,
        "Till.cs": """
            using Shop;
            using static Shop.Sums;
            class Till {
                void Ring(Cart cart, Bill bill, dynamic any) {
                    cart.Net(1); bill.Net(1); any.Net(1);  @@ call no call?
                    Sums.Net(cart, 1); Net(cart, 1);  @@ call call
                }
            }
        """,
    }
    check(repo, "Sums.Net", files)


def test_a_property_in_initializers_and_interfaces(repo):
    code = """
        interface INamed { string Name { get; } }  @@ override
        class Cart : INamed { public string Name { get; set; } }  @@ def
        class Till {
            void Ring(INamed named, string Name) {  @@ no
                var cart = new Cart { Name = Name };  @@ value no
                var row = new { Name = named.Name, cart.Name };  @@ no value value
            }
        }
    """
    check(repo, "Cart.Name", {"Cart.cs": code})
