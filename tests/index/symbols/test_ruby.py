from tests.index.symbols.marks import check


def test_a_method_of_a_mixin_and_a_reopened_class(repo):
    files = {
        "lib/sums.rb": """
            module Shop
              module Sums
                def total; 1; end  @@ def
              end
            end
        """,
        "lib/cart.rb": """
            module Shop
              class Cart
                include Sums
                def twice; total * 2; end  @@ call
                def net(total); total + self.total; end  @@ no no call
              end
              class Bill
                def total; 2; end  @@ no
              end
            end
        """,
        "app.rb": """
            cart = Shop::Cart.new
            cart.total + Shop::Bill.new.total  @@ call no
            find.total  @@ call?
            cart.send(:total, total: 1)  @@ value? no
        """,
    }
    check(repo, "Sums.total", files)


def test_an_attribute(repo):
    files = {
        "cart.rb": """
            class Cart
              attr_reader :owner  @@ def
              def initialize(owner)  @@ no
                @owner = owner  @@ value no
              end
            end
        """,
        "more.rb": """
            class Cart
              def label; "for #{owner}"; end  @@ call
            end
            Cart.new(1).owner  @@ call
        """,
    }
    check(repo, "Cart.owner", files)


def test_a_constant_by_its_nesting(repo):
    files = {
        "file.rb": "module Shop\n  class File; end  @@ def\nend",
        "till.rb": """
            module Shop
              class Till
                def ring; File.new; ::File.open; end  @@ call no
              end
            end
            class Shop::Receipt < Shop::File; end  @@ type
        """,
    }
    check(repo, "Shop.File", files)
