// Prints what javac binds each identifier to, for the Java files under the current folder.
// The format is `Bindings` in bench/references_bindings.py. No library is on the class path.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.*;

public class Bindings extends TreePathScanner<Void, Void> {
  static final Map<Element, String> ids = new HashMap<>();
  static final Set<String> files = new LinkedHashSet<>(), definitions = new LinkedHashSet<>(),
      occurrences = new LinkedHashSet<>(), overrides = new LinkedHashSet<>();
  static final Path root = Path.of("").toAbsolutePath();
  static JavacTask task;
  static Trees trees;

  final CompilationUnitTree unit;
  final String path, text;

  Bindings(CompilationUnitTree unit) throws IOException {
    this.unit = unit;
    path = quoted(root.relativize(Path.of(unit.getSourceFile().toUri())));
    text = unit.getSourceFile().getCharContent(true).toString();
  }

  public static void main(String[] arguments) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var manager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    List<Path> sources = Files.walk(root).sorted()
        .filter(file -> file.toString().endsWith(".java") && !file.endsWith("module-info.java"))
        .toList();
    var options = List.of("-proc:none", "-Xlint:none", "-XDshould-stop.ifError=FLOW");
    task = (JavacTask) compiler.getTask(
        null, manager, error -> {}, options, null, manager.getJavaFileObjectsFromPaths(sources));
    trees = Trees.instance(task);
    var units = task.parse();
    task.analyze();
    for (CompilationUnitTree unit : units) {
      Bindings scanner = new Bindings(unit);
      files.add(scanner.path);
      scanner.scan(unit, null);
    }
    System.out.write(
        "{\"files\":%s,\"definitions\":%s,\"occurrences\":%s,\"overrides\":%s}"
            .formatted(files, definitions, occurrences, overrides)
            .getBytes(StandardCharsets.UTF_8));
    System.out.flush();
  }

  static String quoted(Object value) {
    return '"' + value.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  static String id(Element element) {
    if (element.getKind() == ElementKind.CONSTRUCTOR) return id(element.getEnclosingElement());
    return ids.computeIfAbsent(element, key -> quoted(ids.size()));
  }

  static boolean isError(TypeMirror type) {
    return type == null || type.getKind() == TypeKind.ERROR;
  }

  long start(Tree tree) {
    return trees.getSourcePositions().getStartPosition(unit, tree);
  }

  long end(Tree tree) {
    return tree == null ? -1 : trees.getSourcePositions().getEndPosition(unit, tree);
  }

  void occurs(long position, Name name, List<? extends Element> targets, boolean declares) {
    long line = unit.getLineMap().getLineNumber(position);
    var bound = targets.stream().map(Bindings::id).toList();
    occurrences.add(List.of(path, line, quoted(name), bound, declares).toString());
  }

  /** A use, which ends with its name. Trees that the compiler added have no such text. */
  void use(Tree tree, Name name) {
    long position = end(tree) - name.length();
    if (position < 0 || !text.startsWith(name.toString(), (int) position)) return;
    TreePath parent = getCurrentPath().getParentPath();
    Element element = trees.getElement(getCurrentPath());
    if (parent.getLeaf() instanceof ImportTree statement && statement.isStatic()) {
      Tree owner = ((MemberSelectTree) tree).getExpression();
      occurs(position, name, members(trees.getElement(new TreePath(getCurrentPath(), owner)), name), false);
    } else if (element == null || isError(element.asType()) && !(element instanceof VariableElement)
        || isDoubtfulOverload(element, parent)) {
      occurs(position, name, List.of(), false);
    } else {
      occurs(position, name, List.of(element), false);
    }
  }

  static List<? extends Element> members(Element owner, Name name) {
    if (!(owner instanceof TypeElement type) || isError(type.asType())) return List.of();
    return task.getElements().getAllMembers(type).stream()
        .filter(member -> member.getSimpleName().equals(name)).toList();
  }

  /** An argument of an unknown type fits every overload, so javac's choice means nothing. */
  boolean isDoubtfulOverload(Element element, TreePath parent) {
    return parent.getLeaf() instanceof MethodInvocationTree call
        && call.getMethodSelect() == getCurrentPath().getLeaf()
        && (element.getKind() != ElementKind.METHOD
            || call.getArguments().stream()
                    .anyMatch(each -> isError(trees.getTypeMirror(new TreePath(parent, each))))
                && members(element.getEnclosingElement(), element.getSimpleName()).size() > 1);
  }

  /** A declaration, whose name is the first such word after the trees given. */
  void declare(Tree tree, Name name, String kind, Tree... before) {
    Element element = trees.getElement(getCurrentPath());
    if (end(tree) < 0 || name.isEmpty()) return;
    long from = start(tree);
    for (Tree each : before) from = Math.max(from, end(each));
    Matcher word = Pattern.compile("(?<![\\w$])" + Pattern.quote(name.toString()) + "(?![\\w$])")
        .matcher(text);
    // In `int sizes[]` the type ends after the name.
    boolean found = word.region((int) Math.min(from, end(tree)), (int) end(tree)).find();
    long position = found ? word.start() : start(tree);
    occurs(position, name, element == null ? List.of() : List.of(element), true);
    if (kind == null || element == null) return;
    boolean local = false;
    for (Element outer = element; outer != null; outer = outer.getEnclosingElement()) {
      local |= outer instanceof TypeElement type
          && Set.of(NestingKind.LOCAL, NestingKind.ANONYMOUS).contains(type.getNestingKind());
    }
    long line = unit.getLineMap().getLineNumber(position);
    definitions.add(List.of(id(element), path, line, quoted(name), quoted(kind), local).toString());
  }

  void findOverridden(ExecutableElement method, TypeMirror type) {
    for (TypeMirror base : task.getTypes().directSupertypes(type)) {
      if (base.getKind() != TypeKind.DECLARED) continue;
      for (Element member : task.getTypes().asElement(base).getEnclosedElements()) {
        if (member instanceof ExecutableElement other
            && task.getElements().overrides(method, other, (TypeElement) method.getEnclosingElement())) {
          overrides.add(List.of(id(method), id(other)).toString());
        }
      }
      findOverridden(method, base);
    }
  }

  @Override public Void visitIdentifier(IdentifierTree tree, Void none) {
    use(tree, tree.getName());
    return null;
  }

  @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) {
    use(tree, tree.getIdentifier());
    return super.visitMemberSelect(tree, none);
  }

  @Override public Void visitMemberReference(MemberReferenceTree tree, Void none) {
    use(tree, tree.getName());
    return super.visitMemberReference(tree, none);
  }

  @Override public Void visitClass(ClassTree tree, Void none) {
    declare(tree, tree.getSimpleName(), "type", tree.getModifiers());
    return super.visitClass(tree, none);
  }

  @Override public Void visitMethod(MethodTree tree, Void none) {
    if (trees.getElement(getCurrentPath()) instanceof ExecutableElement method) {
      Element owner = method.getEnclosingElement();
      if (method.getKind() == ElementKind.CONSTRUCTOR) {
        declare(tree, owner.getSimpleName(), null, tree.getModifiers());
      } else {
        String kind = method.getModifiers().contains(Modifier.STATIC) ? "function" : "method";
        declare(tree, tree.getName(), kind, tree.getModifiers(), tree.getReturnType());
        if (!isError(owner.asType())) findOverridden(method, owner.asType());
      }
    } else {
      declare(tree, tree.getName(), null, tree.getModifiers());
    }
    return super.visitMethod(tree, none);
  }

  @Override public Void visitVariable(VariableTree tree, Void none) {
    Element element = trees.getElement(getCurrentPath());
    String kind = element == null || !element.getKind().isField() ? null
        : element.getModifiers().contains(Modifier.STATIC) ? "constant" : "field";
    declare(tree, tree.getName(), kind, tree.getModifiers(), tree.getType());
    return super.visitVariable(tree, none);
  }
}
