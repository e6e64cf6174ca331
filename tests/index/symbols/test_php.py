from tests.index.symbols.marks import check


def test_a_method_through_properties_and_traits(repo):
    files = {
        "src/Sums.php": """
            <?php namespace Shop;
            trait Sums { public function total() { return 1; } }  @@ def
        """,
        "src/Cart.php": """
            <?php namespace Shop;
            class Cart {
                use Sums;
                private $total;  @@ no
                static function make(): self { return new static(); }
                function twice() { return $this->total() + $this->total; }  @@ call no
            }
            class Bill { function total() {} }  @@ no
        """,
        "app/Till.php": """
            <?php namespace App;
            use Shop\\{Cart as Basket, Bill};
            class Till {
                function __construct(private ?Basket $cart, Bill $bill) { $this->bill = $bill; }
                function ring($any) {
                    $total = $this->cart?->total() + $this->bill->total();  @@ no call no
                    \\Shop\\Cart::make()->total();  @@ call
                    $any->total();  @@ call?
                }
            }
        """,
    }
    check(repo, "Sums.total", files)


def test_a_class_by_its_namespace(repo):
    files = {
        "src/Error.php": r"""
            <?php namespace Shop\Pay;
            class Error extends \Error {}  @@ def no
        """,
        "src/Card.php": r"""
            <?php namespace Shop\Pay;
            function charge() { throw new Error(); }  @@ call
        """,
        "app.php": r"""
            <?php namespace App;
            use Shop\Pay;
            use Other\Error;  @@ no
            try { new Error(); } catch (Pay\Error $e) {}  @@ no type
        """,
    }
    check(repo, "Error", files)
