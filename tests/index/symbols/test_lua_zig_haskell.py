from tests.index.symbols.marks import check


def test_a_lua_module_is_the_table_that_it_returns(repo):
    files = {
        "lua/shop/cart.lua": """
            local M = {}
            local function total() end  @@ no
            function M.total() return total() end  @@ def no
            function M:show() return self.total() end  @@ call
            return M
        """,
        "lua/shop/order.lua": "local M = {}\nM.total = function() end  @@ no\nreturn M",
        "main.lua": """
            local Cart = require("shop.cart")
            local Order = require("shop.order")
            local sum = require("shop.cart").total  @@ import value
            Cart.total(Order.total(), sum())  @@ call no call
            require("shop.cart").total()  @@ call
            local function f(x, total) return x.total(total) end  @@ no call? no
        """,
    }
    check(repo, "lua/shop/cart.lua:M.total", files)


def test_a_lua_local_is_reached_through_the_table_that_holds_it(repo):
    files = {
        "a.lua": "local function run() end  @@ def\nreturn { go = run }  @@ no import",
        "b.lua": 'local a = require("a")\na.go()  @@ call\nlocal function run() end  @@ no',
    }
    check(repo, "a.lua:run", files)


def test_zig_files_are_structs_and_constants_pass_names_on(repo):
    files = {
        "Cart.zig": """
            const Cart = @This();
            size: u8,
            pub fn total(self: *Cart) u8 { return self.total(); }  @@ def call
        """,
        "root.zig": 'pub const Cart = @import("Cart.zig");',
        "main.zig": """
            const shop = @import("root.zig");
            const Cart = shop.Cart;
            const Order = struct { fn total() void {} };  @@ no
            fn run(carts: []const Cart, order: Order, any: anytype) void {
                _ = carts[0].total() + order.total();  @@ call no
                _ = any.total();  @@ call?
                const total = 1;  @@ no
            }
        """,
    }
    check(repo, "Cart.zig:total", files)


def test_zig_fields_in_literals(repo):
    code = """
        const Cart = struct { size: u8 };  @@ def
        const size = 1;  @@ no
        const Box = struct { size: u8 = size };  @@ no no
        const a: Cart = .{ .size = 1 };  @@ value
        const b = Cart{ .size = a.size };  @@ value value
        const c = Box{ .size = 2 };  @@ no
    """
    check(repo, "Cart.size", {"a.zig": code})


def test_haskell_imports_exports_and_patterns(repo):
    files = {
        "Shop/Cart.hs": """
            module Shop.Cart (total) where  @@ value
            total :: [total] -> Int  @@ def no
            total [] = 0  @@ value
            total (_:rest) = total rest  @@ value call
        """,
        "Shop.hs": "module Shop (module Shop.Cart) where\nimport Shop.Cart",
        "Tax.hs": "module Tax (rate) where\nrate = total  @@ no\ntotal = 1  @@ no",
        "Main.hs": """
            import Tax
            import Shop
            import qualified Shop.Cart as C
            import qualified Data.Map as M
            a = total [] + C.total [] + M.total  @@ call call no
            b (Just total) = total  @@ no no
            c = total where total = 1  @@ no no
            d = do
              total <- total []  @@ no call
              pure total  @@ no
        """,
    }
    check(repo, "Shop/Cart.hs:total", files)


def test_a_haskell_type_is_not_the_constructor_of_its_name(repo):
    code = """
        data Value = Object Object  @@ no type
        type Object = Int  @@ def
        f :: Object -> Value  @@ type
        f = Object  @@ no
    """
    check(repo, "A.hs:2", {"A.hs": code})


def test_haskell_is_read_in_every_branch_of_an_if(repo):
    code = """
        rate = 1  @@ def
        #if OLD
        a = rate  @@ value
        #else
        a = 2 * rate  @@ value
        #endif
        {-# INLINE rate #-}  @@ mention
    """
    check(repo, "rate", {"A.hs": code})
