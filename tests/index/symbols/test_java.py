from tests.index.symbols.marks import check


def test_an_interface_by_package_import_and_full_name(repo):
    files = {
        "a/Shape.java": "package a;\npublic interface Shape {}  @@ def",
        "a/Dot.java": "package a;\n/** A Shape. */ class Dot implements Shape {}  @@ mention type",
        "b/One.java": """
            package b;
            import a.Shape;  @@ import
            class One { java.util.List<Shape> all; Object o = new Shape() {}; }  @@ type call
        """,
        "b/Two.java": "package b;\nimport a.*;\nclass Two { Shape s; }  @@ type",
        "b/Three.java": "package b;\nclass Three { a.Shape s; java.awt.Shape t; }  @@ type no",
        "c/Awt.java": """
            package c;
            import java.awt.Shape;  @@ no
            class Awt { Shape s; }  @@ no
        """,
    }
    check(repo, "Shape", files)


def test_overloads_are_told_apart_by_their_arguments(repo):
    code = """
        class Log {
          void put(String text) {}  @@ def
          void put(int number) {}  @@ no
          void put(String text, int times) {}  @@ no
          void run(java.util.Map<String, Log> logs, int put) {  @@ no
            put("a"); put(put); put("a", 2);  @@ call no no no
            logs.get("a").put("a" + 1);  @@ call
            logs.put("a", this);  @@ no
            logs.values().forEach(log -> log.put("a"));  @@ call
            put(Library.make());  @@ call?
          }
        }
    """
    check(repo, "Log.java:2", {"Log.java": code})


def test_overrides_in_generic_and_anonymous_classes(repo):
    code = """
        abstract class Reader<T> {
          abstract void take(T item);  @@ def
          static class Text extends Reader<String> {
            void take(String item) {}  @@ override
            void take(String item, int times) {}  @@ no
          }
          Reader<Long> other = new Reader<Long>() { void take(Long item) {} };  @@ override
        }
    """
    check(repo, "Reader.take", {"Reader.java": code})


def test_an_enums_constant(repo):
    code = """
        class A {
          enum Light { RED, GREEN }  @@ def
          enum Wine { RED }  @@ no
          void f(Light light, Wine wine) {
            switch (light) { case RED: f(Light.RED, Wine.RED); }  @@ value value no
            switch (wine) { case RED: break; }  @@ no
          }
        }
    """
    check(repo, "Light.RED", {"A.java": code})


def test_overloads_on_arrays_null_and_rest_parameters(repo):
    code = """
        class Max {
          static void of(long... all) {}  @@ def
          static void of(int... all) {}  @@ no
          static void of(Object one, String name) {}  @@ no
          void run(long[] longs, int[] ints) {
            of(longs); of(ints); of(1L, 2L); of(1, 2); of(1L, null);  @@ call no call no no
          }
        }
    """
    check(repo, "Max.java:2", {"Max.java": code})
