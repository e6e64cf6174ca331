from tests.index.symbols.marks import check

CART = """
    package shop
    open class Cart(val items: List<Cart>) {
        open fun total(tax: Int = 0): Int = 1  @@ def
        companion object {
            fun empty() = Cart(listOf())
        }
    }
    fun cart(build: Cart.() -> Unit) {}
"""


def test_a_method_through_receivers_and_java(repo):
    files = {
        "Carts.kt": CART,
        "Till.kt": """
            package app
            import shop.Cart
            import shop.cart
            class Gift(items: List<Cart>) : Cart(items) {
                override fun total(tax: Int) = super.total(tax)  @@ override call
            }
            class Bill { fun total() = 2 }  @@ no
            fun Cart.twice() = total() + this.total(1)  @@ call call
            fun ring(maybe: Cart?, bill: Bill) {
                val total = maybe?.total(tax = 1)  @@ no call
                println("$total ${bill.total()}")  @@ no no
                Cart.empty().items.map { it.total() }  @@ call
                cart { total() }  @@ call
                bill.apply { total() }  @@ no
            }
        """,
        "App.java": """
            package shop;
            class App { int ring(Cart cart) { return cart.total(1); } }  @@ call
        """,
    }
    check(repo, "Cart.total", files)


def test_an_extension_function(repo):
    files = {
        "Sums.kt": """
            package shop
            class Cart
            class Bill
            fun Cart.net() = 1  @@ def
            fun Bill.net() = 2  @@ no
        """,
        "Till.kt": """
            package app
            import shop.*
            fun ring(cart: Cart, bill: Bill) {
                cart.net(); bill.net()  @@ call no
                find(cart).net()  @@ call?
            }
        """,
        "App.java": """
            package shop;
            class App { int ring(Cart cart) { return SumsKt.net(cart); } }  @@ call?
        """,
    }
    check(repo, "Sums.kt:4", files)


def test_a_property_of_the_constructor(repo):
    code = """
        open class Cart(val owner: String = "")  @@ def
        class Gift(owner: String) : Cart(owner) {  @@ no no
            fun label() = "for $owner"  @@ value
        }
        fun ring(gift: Gift) = Cart(owner = gift.owner)  @@ value value
    """
    check(repo, "Cart.owner", {"Cart.kt": code})


def test_a_lambda_as_a_named_argument(repo):
    code = """
        class Cart(val owner: String)  @@ def
        fun ring(size: Int = 0, label: (Cart) -> String) {}
        fun main() = ring(label = { it.owner })  @@ value
    """
    check(repo, "Cart.owner", {"Cart.kt": code})
