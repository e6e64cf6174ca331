// Prints what TypeScript's checker binds each identifier to, for the files under the current
// folder. The format is `Bindings` in bench/references_bindings.py. The argument is the `paths`
// option as JSON. No package is installed.
const path = require("node:path");
const ts = require("typescript");

const root = process.cwd();
const names = ts.sys.readDirectory(root, [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs"]);
const program = ts.createProgram(names, {
  allowJs: true,
  allowImportingTsExtensions: true,
  baseUrl: root,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force,
  noEmit: true,
  paths: JSON.parse(process.argv[2]),
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: [],
});
const checker = program.getTypeChecker();
const out = { files: [], definitions: [], occurrences: [], overrides: [] };

const isTypeOnly = (node) => ts.isTypeAliasDeclaration(node) || ts.isInterfaceDeclaration(node);

const ids = new Map();
/** Overloads and accessors are one definition. A value and a type of one name are two. */
function id(declaration) {
  const merged = declaration.symbol?.declarations ?? [];
  const key = merged.find((each) => isTypeOnly(each) === isTypeOnly(declaration)) ?? declaration;
  if (!ids.has(key)) ids.set(key, String(ids.size));
  return ids.get(key);
}

const isAny = (type) => Boolean(type.flags & ts.TypeFlags.Any);

function declarationsOf(symbol) {
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return symbol ? checker.getRootSymbols(symbol).flatMap((each) => each.declarations ?? []) : [];
}

function properties(type, name) {
  const parts = type.isUnion() ? type.types : [type];
  return parts.flatMap((part) => declarationsOf(checker.getApparentType(part).getProperty(name)));
}

const isLiteralMember = (node) =>
  node.parent && (ts.isObjectLiteralExpression(node.parent) || ts.isJsxAttributes(node.parent));

/** The properties that a member of an object literal, or a JSX attribute, gives a value to. */
function expectedProperties(member) {
  if (!isLiteralMember(member) || !member.name?.text) return [];
  // A type parameter is inferred from the literal itself; the second flag gives its constraint.
  return [ts.ContextFlags.None, ts.ContextFlags.Completions]
    .map((flags) => checker.getContextualType(member.parent, flags))
    .flatMap((type) => (type ? properties(type, member.name.text) : []));
}

/** The declarations that a name stands for: none when the checker can't tell. */
function bind(node) {
  const parent = node.parent;
  let found = declarationsOf(checker.getSymbolAtLocation(node));
  const isValue = (each) => ts.isVariableDeclaration(each) || ts.isModuleDeclaration(each);
  if (found.some(isTypeOnly) && found.some(isValue)) {
    const wantsType = ts.isPartOfTypeNode(node);
    if (!ts.isImportOrExportSpecifier(parent)) {
      found = found.filter((each) => isTypeOnly(each) === wantsType);
    }
  } else if (isLiteralMember(parent) && parent.name === node) {
    const expected = checker.getContextualType(parent.parent);
    if (expected && isAny(expected)) found = [];
    if (ts.isShorthandPropertyAssignment(parent)) {
      found.push(...declarationsOf(checker.getShorthandAssignmentValueSymbol(parent)));
    }
  } else if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent)) {
    if (parent.name === node && !parent.propertyName && !parent.dotDotDotToken) {
      found = properties(checker.getTypeAtLocation(parent.parent), node.text);
    }
  }
  return [...found, ...found.flatMap(expectedProperties)];
}

function kindOf(node) {
  if (ts.isFunctionDeclaration(node)) return "function";
  if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) return "type";
  if (ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node)) return "type";
  if (ts.isEnumMember(node)) return "constant";
  if (ts.isVariableDeclaration(node) && ts.isSourceFile(node.parent.parent.parent ?? node)) {
    return node.initializer && ts.isFunctionLike(node.initializer) ? "function" : "constant";
  }
  if (isLiteralMember(node)) return undefined;
  if (ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return "method";
  if (ts.isPropertyDeclaration(node) || ts.isPropertySignature(node)) return "field";
  if (ts.isAccessor(node) || ts.isParameterPropertyDeclaration(node, node.parent)) return "field";
}

const ownerOf = (member) => (ts.isParameter(member) ? member.parent.parent : member.parent);

/** Whether it is inside a function, a module's block or a type that has no name. */
function isLocal(node) {
  if (ts.isVariableDeclaration(node)) return false;
  const owner = ownerOf(node);
  if (ts.isSourceFile(owner)) return false;
  if (ts.isTypeLiteralNode(owner)) {
    return !ts.isTypeAliasDeclaration(owner.parent) || isLocal(owner.parent);
  }
  return kindOf(owner) !== "type" || isLocal(owner);
}

function findOverridden(member) {
  for (const clause of ownerOf(member).heritageClauses ?? []) {
    for (const base of clause.types) {
      for (const other of properties(checker.getTypeAtLocation(base), member.name.text)) {
        out.overrides.push([id(member), id(other)]);
      }
    }
  }
}

/** The string in `value["name"]` or `Type["name"]`. */
const isKey = (node) =>
  ts.isStringLiteral(node) &&
  (ts.isElementAccessExpression(node.parent) || ts.isIndexedAccessTypeNode(node.parent.parent));

const defined = new Set();
for (const file of names.map((name) => program.getSourceFile(name)).filter(Boolean)) {
  const relative = path.relative(root, file.fileName);
  out.files.push(relative);
  (function visit(node) {
    if (!ts.isMemberName(node) && !isKey(node)) return void ts.forEachChild(node, visit);
    const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
    const parent = node.parent;
    const kind = parent.name === node && kindOf(parent);
    const targets = kind ? [id(parent)] : [...new Set(bind(node).map(id))];
    out.occurrences.push([relative, line, node.text, targets, Boolean(kind)]);
    if (kind && !defined.has(id(parent))) {
      defined.add(id(parent));
      out.definitions.push([id(parent), relative, line, node.text, kind, isLocal(parent)]);
      findOverridden(parent);
    }
  })(file);
}
process.stdout.write(JSON.stringify(out));
