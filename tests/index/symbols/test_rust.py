from tests.index.symbols.marks import check

CRATE = {"Cargo.toml": '[package]\nname = "shop"', "src/lib.rs": "mod cart; mod sums; mod till;"}


def test_a_method_through_macros_wrappers_and_other_files(repo):
    files = {
        "src/cart.rs": """
            pub struct Cart { pub total: u8 }  @@ no
            impl Cart {
                pub fn new() -> Self { Self { total: 0 } }  @@ no
                pub fn open() -> std::io::Result<Self> { Ok(Self::new()) }
            }
        """,
        "src/sums.rs": """
            use crate::cart::Cart;
            impl Cart {
                pub fn total(&self) -> u8 { self.total }  @@ def no
                fn twice(&self) -> u8 { self.total() + Self::total(self) }  @@ call call
            }
        """,
        "src/till.rs": """
            use std::sync::{Arc, Mutex};
            use crate::cart::{self, Cart as Basket};
            struct Bill;
            impl Bill { fn total(&self) -> u8 { 1 } }  @@ no
            enum Sale { Open(u8, Basket), Paid { bill: Bill } }
            fn ring(a: Option<Box<Basket>>, b: Arc<Mutex<Basket>>, all: &[Basket], sale: Sale) {
                let total = cart::Cart::open()?.total();  @@ no call
                assert!(Basket::new().total() > total, "{total}");  @@ call no no
                println!("{}", format!("{}", vec![a.unwrap().total()]));  @@ call
                b.lock().unwrap().total();  @@ call
                if let Some(a) = &a { a.clone().total(); }  @@ call
                let a = Bill;
                a.total();  @@ no
                all.iter().map(|one| one.total());  @@ call
                for (_, one) in all.iter().enumerate() { one.total(); }  @@ call
                all.iter().map(Basket::total);  @@ value
                match sale {
                    Sale::Open(_, open) => open.total(),  @@ call
                    Sale::Paid { bill } => bill.total(),  @@ no
                };
                other::find(sale).total();  @@ call?
            }
            macro_rules! sum { ($($c:expr),*) => { 0 $(+ $c.total())* }; }  @@ call?
        """,
    }
    check(repo, "src/sums.rs:Cart.total", CRATE | files)


def test_a_trait_method(repo):
    code = """
        pub trait Priced { fn price(&self) -> u8 { 0 } }  @@ def
        struct Book; struct Pen; struct Tax;
        impl Priced for Book { fn price(&self) -> u8 { 1 } }  @@ override
        impl Priced for Pen {}
        impl Priced for str {}
        impl Tax { fn price(&self) -> u8 { 2 } }  @@ no
        fn sum<T: Priced>(a: T, b: &dyn Priced, c: Pen, d: Tax) {
            a.price(); b.price(); c.price(); d.price();  @@ call call call no
            "ink".price();  @@ call?
        }
    """
    check(repo, "Priced.price", CRATE | {"src/cart.rs": code})


def test_a_function_by_its_paths(repo):
    files = {
        "src/cart.rs": """
            pub fn rate() -> u8 { 1 }  @@ def
            fn own() { crate::cart::rate(); self::rate(); }  @@ call call
            mod tests {
                use super::rate as base;  @@ import import
                fn rate() { super::rate(); }  @@ no call
                fn other() { base(); }  @@ call
            }
        """,
        "src/till.rs": """
            use super::cart::*;
            fn ring(x: Lib) { rate(); x.rate(); other::rate(); }  @@ call no no
        """,
    }
    check(repo, "src/cart.rs:1", CRATE | files)


def test_a_variant_in_patterns(repo):
    code = """
        enum Sale { Open, Paid(u8) }  @@ def
        enum Door { Open }  @@ no
        use Sale::*;
        fn ring(sale: Sale) {
            match sale { Open => Door::Open, Paid(_) => Sale::Open };  @@ type no type
            matches!(sale, Sale::Open | Sale::Paid(..));  @@ type
        }
    """
    check(repo, "Sale.Open", CRATE | {"src/cart.rs": code})
