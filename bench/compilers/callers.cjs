// CodeGraph's callers of each [path, line, name] on standard input, in one process. It makes the
// library calls that `codegraph callers NAME --file PATH` makes, with no limit, and keeps the
// definition nearest the line. Each caller is [path, the edge's line, the caller's own lines].
const fs = require("node:fs");
const { default: CodeGraph } = require(`${process.argv[2]}/index.js`);
const { groupDefinitions, lookupSymbolNodes } = require(`${process.argv[2]}/graph/symbol-lookup.js`);

const isFunction = (node) => ["function", "method"].includes(node.kind);

function ownLines(graph, caller) {
  const inner = isFunction(caller) ? [] : graph.getNodesInFile(caller.filePath).filter(isFunction);
  const lines = [];
  for (let line = caller.startLine; line <= caller.endLine; line++) {
    if (!inner.some((node) => node.startLine <= line && line <= node.endLine)) lines.push(line);
  }
  return lines;
}

CodeGraph.open(process.cwd()).then((graph) => {
  const answers = JSON.parse(fs.readFileSync(0, "utf8")).map(([path, line, name]) => {
    const nodes = lookupSymbolNodes(graph, name).nodes.filter((node) => node.filePath === path);
    const distance = (group) => Math.min(...group.map((node) => Math.abs(node.startLine - line)));
    const [nearest] = groupDefinitions(nodes).groups.sort((a, b) => distance(a) - distance(b));
    return (nearest ?? null)
      ?.flatMap((target) => graph.getCallers(target.id))
      .map(({ node, edge }) => [node.filePath, edge.line ?? node.startLine, ownLines(graph, node)]);
  });
  process.stdout.write(JSON.stringify(answers));
});
