from tests.index.symbols.marks import check, listed, references


def test_a_function_with_its_prototype(repo):
    files = {
        "include/gauge.h": "int level(void);  @@ override",
        "include/all.h": '#include "gauge.h"',
        "src/gauge.c": """
            #include "gauge.h"
            int level(void) { return 1; }  @@ def
        """,
        "src/panel.c": """
            #include <all.h>
            #define TWICE (2 * level())  @@ call?
            struct tank { int level; };  @@ no
            int (*reader)(void) = level;  @@ value
            int draw(struct tank *t) { return level() + t->level; }  @@ call no
            int fill(int level) { return level; }  @@ no no
        """,
        "src/other.c": """
            static int level(void) { return 2; }  @@ no
            int other(void) { return level(); }  @@ no
        """,
    }
    check(repo, "src/gauge.c:level", files)


def test_a_field_through_typedefs(repo):
    files = {
        "tank.h": """
            typedef struct tank_s tank_t;
            struct tank_s { union { int size; long wide; }; tank_t *next; };  @@ def
            typedef struct { int size; } box;  @@ no
        """,
        "main.c": """
            #include "tank.h"
            void fill(tank_t *all, box b) {
                struct tank_s one = { .size = b.size };  @@ value no
                all[1].next->size = ((tank_t *) b)->size;  @@ value value
            }
        """,
    }
    check(repo, "tank_s.size", files)


def test_a_method_that_is_defined_outside_its_class(repo):
    files = {
        "cart.h": """
            namespace shop {
            class Priced { public: virtual int Total(int tax) const = 0; };  @@ override
            class Cart : public Priced {
             public:
              int Total(int tax = 0) const override;  @@ override
              int Total(int tax, int tip) const;  @@ no
              int Twice() const;
            };
            struct Bill { int Total(int tax); };  @@ no
            }
        """,
        "cart.cc": """
            #include "cart.h"
            namespace shop {
            int Cart::Total(int tax) const { return tax; }  @@ def
            int Cart::Twice() const { return Total(1) + this->Total(1, 2); }  @@ call no
            }
        """,
        "main.cc": """
            #include "cart.h"
            void ring(std::unique_ptr<shop::Cart> a, const std::vector<shop::Bill>& bills) {
              a->Total();  @@ call
              shop::Cart b(bills);
              auto* c = new shop::Cart();
              b.Total(1); c->Total(1);  @@ call call
              for (auto& bill : bills) bill.Total(1);  @@ no
            }
        """,
    }
    check(repo, "cart.cc:Cart.Total", files)


def test_a_constructor_and_a_field_with_a_lock_annotation(repo):
    code = """
        class Cart {  @@ no
          Cart(int size);  @@ override
          ~Cart();  @@ no
          int size_ GUARDED_BY(mutex_);
        };
        Cart::Cart(int size) : size_(size) {}  @@ no def
        void ring(Cart* other) { Cart one(1); Cart two = 2; }  @@ no call value?
    """
    check(repo, "cart.cc:6", {"cart.cc": code})
    assert listed(references(repo, "Cart.size_")) == {"cart.cc:6": ["value"]}
