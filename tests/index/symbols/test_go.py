from tests.index.symbols.marks import check

MODULE = {"go.mod": "module example.com/shop"}


def test_a_method_goes_only_through_interfaces_that_its_type_implements(repo):
    files = {
        "db/db.go": """
            package db
            type Pool struct{}
            func Open() (*Pool, error) { return nil, nil }
            func (p *Pool) Close() error { return nil }  @@ def
        """,
        "main.go": """
            package main
            import ("os"; "example.com/shop/db")
            type Closer interface { Close() error }  @@ override
            type Forced interface { Close(force bool) error }  @@ no
            type Stream interface { Close() error; Read() }  @@ no
            type App struct { *db.Pool; all map[string][]*db.Pool }
            func run(c Closer, f Forced, s Stream, app App, x any) {
                c.Close(); f.Close(true); s.Close()  @@ call no no
                pool, _ := db.Open()
                defer pool.Close()  @@ call
                file, _ := os.Open("a")
                file.Close()  @@ no
                app.Close()  @@ call
                for _, one := range app.all["a"] { one.Close() }  @@ call
                switch v := x.(type) {
                case *db.Pool: v.Close()  @@ call
                case Stream: v.Close()  @@ no
                }
            }
        """,
    }
    check(repo, "Pool.Close", MODULE | files)


def test_a_field_in_literals(repo):
    code = """
        package a
        type Item struct { Name, Code string }  @@ def
        type Shop struct { Name string; Items []Item }  @@ no
        var s = Shop{Name: "", Items: []Item{{Name: ""}}}  @@ no value
        var n = s.Items[0].Name + s.Name  @@ value no
    """
    check(repo, "Item.Name", MODULE | {"a.go": code})


def test_a_package_variable_and_what_hides_it(repo):
    files = {
        "a/a.go": "package a\nvar first, limit = 1, 2  @@ def",
        "a/b.go": """
            package a
            func f() int {
                limit := limit + 1  @@ no value
                return map[int]int{limit: 1}[0]  @@ no
            }
            var m = map[int]int{limit: 1}  @@ value
        """,
        "b/b.go": "package b\nvar limit = 3  @@ no",
    }
    check(repo, "a/a.go:limit", MODULE | files)


def test_an_interface_needs_the_same_parameter_types_and_all_its_methods(repo):
    code = """
        package a
        import "io"
        type File struct { io.Reader }
        func (File) Seek(to int64) {}  @@ def
        type Small interface { Seek(to int) }  @@ no
        type Both interface { Seek(int64); Read([]byte) (int, error) }  @@ override?
        func f(s Small, b Both) { s.Seek(1); b.Seek(1) }  @@ no call?
    """
    check(repo, "File.Seek", MODULE | {"a.go": code})


def test_an_embedded_field(repo):
    code = """
        package a
        type Base struct{}  @@ no
        type Job struct { *Base }  @@ def
        var b = Job{Base: nil}.Base  @@ value value
    """
    check(repo, "Job.Base", MODULE | {"a.go": code})
