from citepack.index.graph.name_lookup import find_nodes
from citepack.operations.evidence.graph import open_graph
from tests.index.symbols.marks import check


def test_elixir_functions_through_aliases_and_imports(repo):
    files = {
        "lib/cart.ex": """
            defmodule Shop.Cart do
              @spec total(list) :: integer  @@ value
              def total([]), do: 0  @@ def
              def total([_ | rest]), do: rest |> total  @@ override call
              def total?(total), do: total.total  @@ no no no no
            end
        """,
        "lib/page.ex": """
            defmodule Shop.Page do
              alias Shop.Cart, as: Basket
              def a(m), do: {Basket.total([]), &Shop.Cart.total/1, m.total([])}  @@ call call call?
              def b, do: {Shop.Order.total([]), total([]), "total"}  @@ no no mention
              def c, do: apply(Basket, :total, [[]])  @@ value
              defdelegate total(cart), to: Basket  @@ import
            end
        """,
        "lib/bill.ex": """
            defmodule Shop.Bill do
              import Shop.Cart, only: [total: 1]  @@ import
              def a, do: total([])  @@ call
            end
        """,
    }
    check(repo, "Shop.Cart.total", files)


def test_an_elixir_module_under_its_aliases(repo):
    files = {
        "a.ex": "defmodule Shop.Cart do  @@ def\nend",
        "b.ex": """
            alias Shop.{Cart, Tax}  @@ import
            alias Shop.Cart, as: Basket  @@ import import
            {%Cart{}, Basket.new(), Web.Cart, Shop.Cart.Item}  @@ type type no no
        """,
        "c.ex": "use Shop.Web\nCart.new()  @@ type?",
    }
    check(repo, "Shop.Cart", files)


def test_shell_functions_in_scripts_without_an_ending(repo):
    files = {
        "lib/log.sh": "warn() { :; }  @@ def",
        "bin/run": """
            #!/bin/sh
            . "$(dirname "$0")/../lib/log.sh"
            warn "warn $warn" warn-all  @@ call mention no no
            trap warn EXIT  @@ value?
        """,
        "own.sh": "warn() { :; }  @@ no\nwarn  @@ no",
        "far.sh": "warn  @@ call?",
    }
    check(repo, "lib/log.sh:warn", files)


def test_a_shell_variable_and_the_locals_that_hide_it(repo):
    code = """
        #!/bin/bash
        depth=1  @@ def
        f() { local depth=$depth; echo "$depth"; }  @@ no value no
        g() { depth=$((depth + 1)); }  @@ value value
    """
    check(repo, "depth", {"run": code})


def test_a_sql_table_in_any_case_and_in_bodies(repo):
    files = {
        "schema.sql": "CREATE TABLE shop.orders (id int);  @@ def",
        "use.sql": """
            SELECT * FROM ORDERS JOIN other.orders USING (id); -- orders  @@ type no mention
            CREATE FUNCTION f() RETURNS void AS $$
            BEGIN DELETE FROM shop."orders"; RAISE 'orders'; END $$;  @@ type mention
        """,
    }
    check(repo, "orders", files)


def test_a_sql_column_by_the_tables_of_its_statement(repo):
    code = """
        CREATE TABLE orders (total int);  @@ def
        CREATE TABLE carts (total int);  @@ no
        SELECT o.total, c.total, total FROM orders o JOIN carts AS c ON true;  @@ value no value?
        UPDATE orders SET total = 1;  @@ value
        SELECT total FROM carts;  @@ no
    """
    check(repo, "orders.total", {"a.sql": code})


def test_a_terraform_variable_in_its_folder_and_its_callers(repo):
    files = {
        "vpc/variables.tf": 'variable "name" {}  @@ def',
        "vpc/main.tf": """
            resource "aws_vpc" "this" {
              name = "${var.name}-name"  @@ no value mention
              tags = [local.name, var.tags.name]  @@ no no
            }
        """,
        "main.tf": """
            module "vpc" {
              source = "./vpc"
              name = var.name  @@ value no
            }
        """,
    }
    check(repo, "var.name", files)


def test_a_terraform_output_and_what_a_definition_uses(repo):
    files = {
        "vpc/main.tf": 'output "id" { value = aws_vpc.this[0].id }  @@ def no',
        "main.tf": """
            module "vpc" { source = "./vpc" }
            locals { ids = [module.vpc[0].id, module.other.id] }  @@ value no
            locals { all = [for one in module.vpc : one.id] }  @@ value?
        """,
    }
    check(repo, "output.id", files)
    with open_graph(repo.project()) as graph:
        [ids] = find_nodes(graph, "local.ids", str)
        used = [node.symbol for _, node in graph.symbols.uses_in(ids)]
    assert used == ["module.vpc", "output.id"]


def test_an_elixir_function_that_a_macro_gives_other_modules(repo):
    code = """
        defmodule Repo do
          defmacro __using__(_) do
            quote do
              def all, do: []  @@ def
              def one, do: hd(all())  @@ call
        FILLER
            end
          end
        end
        Shop.Repo.all()  @@ call?
    """
    check(repo, "all", {"a.ex": code.replace("FILLER", "# long enough to be cut\n        " * 90)})
