"""Finds secrets in structures: Kubernetes Secrets, sensitive Terraform, table columns."""

from collections.abc import Iterator
from itertools import pairwise

from citepack.repo.redaction import expressions, literals, names
from citepack.repo.redaction.secret import Secret, pattern
from citepack.repo.redaction.slot import Slot, Span
from citepack.repo.redaction.source import Region, SourceText

_KIND = r"""\bkind["']?: *+["']?Secret\b(?!-)"""
_DATA = r"""(?<![\w.-])(?:data|stringData)["']?:[ \t]*+"""
_BRACED = r"""\{(?:"(?:[^"\\\n]|\\.)*+"|[^{}"]|\{[^{}]*+\})*+\}"""
_TERRAFORM_BLOCK = r"^(?:variable|output|resource) \"(\w*+)[^\n{]*+\{((?:.*+\n(?![}\w]))*+.*+)"
_INSERT = r"(?i)insert\s++into\s++[^\s(]++\s*+\(([^()]{1,2000}+)\)\s*+values\s*+"
_COPY = r"^COPY [^\s(]++ \(([^()\n]++)\) FROM stdin;\r?((?:\n(?!\\\.|COPY ).*+)*+)"
_USER = r"(?i)user(?: ?name)?|login|e-?mail|account"
_SQL_VALUE = r"\s*+((?:'(?:[^'\\]|''|\\.)*+'|\([^()]*+\)|[^,()'])*+)([,)])"


def find(source: SourceText) -> Iterator[Secret]:
    text = source.text
    if source.file_type in ("po", "pot"):
        return
    if "Secret" in text and pattern(_KIND).search(text):
        yield from _kubernetes(source)
    if source.file_type in ("tf", "hcl"):
        yield from _terraform(source)
    if source.syntax == "yaml" and "secretGenerator:" in text:
        yield from _kustomize(source)
    if source.file_type in ("csv", "tsv"):
        yield from _columns(source)
    if source.file_type in ("md", "mdx", "markdown", "feature") and "|" in text:
        yield from _markdown_tables(source)
    if "FROM stdin;" in text:
        yield from _copied(source)
    if "kty" in text:
        yield from _web_keys(source)
    if b"insert into" in source.names:
        yield from _inserted(source)


def _kubernetes(source: SourceText) -> Iterator[Secret]:
    """The data of each object whose kind is Secret, whichever of the two keys comes first."""
    text = source.text
    marks = pattern(rf"(?P<data>{_DATA})|(?P<kind>\bkind[\"']?: *+[\"']?\w++)|^\+?(?:---|```)")
    found = list(marks.finditer(text))
    for index, data in enumerate(found):
        if not data["data"]:
            continue
        # The object's own kind is in the same column. References to other objects are deeper.
        column = len(source.line_before(data.start()))
        is_inline = text.startswith("{", data.end()) and not text.startswith("{{", data.end())
        for side in (found[max(0, index - 8) : index][::-1], found[index + 1 : index + 9]):
            kinds = (m for m in side if not m["data"])
            level = (
                m
                for m in kinds
                if is_inline or not m["kind"] or len(source.line_before(m.start())) == column
            )
            if (nearest := next(level, None)) and pattern(_KIND).match(text, nearest.start()):
                yield from (
                    _braced(source, data.end()) if is_inline else _entries(source, data.end())
                )
                break


def _entries(source: SourceText, position: int) -> Iterator[Secret]:
    start, end = source.indented_block(position)
    slot, done = Slot(source, Region(start, end, "yaml")), start
    for key in pattern(r"^[ \t]++[\w.\"'-]++:[ \t]*+").finditer(source.text, start, end):
        if key.start() >= done:
            done = source.indented_block(key.end())[1]
            yield from literals.value(slot, key.end(), starts_line=True)


def _braced(source: SourceText, position: int) -> Iterator[Secret]:
    if block := pattern(_BRACED).match(source.text, position, position + 1_000_000):
        slot = Slot(source, Region(*block.span(), "code"))
        entry = r"""[\w"'] *+[:=] *+(?:"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|([^\s,{}]++))"""
        for match in pattern(entry).finditer(source.text, *block.span()):
            if match.lastindex != 3 or source.syntax != "code":
                yield from slot.hide(match.span(match.lastindex or 0))


def _terraform(source: SourceText) -> Iterator[Secret]:
    text = source.text
    for block in pattern(_TERRAFORM_BLOCK).finditer(text):
        slot = Slot(source, Region(*block.span(2), "code"))
        is_secret = "secret" in block[1] and block[0].startswith("resource")
        if is_secret or pattern(r"\bsensitive *= *true|\"SecureString\"").search(block[2]):
            fields = pattern(r"\b(?:default|value|data|data_json) *+= *+(?:jsonencode\()?")
            for field in fields.finditer(text, *block.span(2)):
                yield from _braced(source, field.end())
                yield from literals.value(slot, field.end(), starts_line=True)


def _kustomize(source: SourceText) -> Iterator[Secret]:
    for generator in pattern(r"^secretGenerator:").finditer(source.text):
        start, end = source.indented_block(generator.end())
        slot = Slot(source, Region(start, end, "yaml"))
        for item in pattern(r"- ([\"']?)[\w.-]++=(.+?)\1\r?$").finditer(source.text, start, end):
            yield from slot.hide(item.span(2))


def _columns(source: SourceText) -> Iterator[Secret]:
    """A CSV file's table, whose header may follow comments, a title or empty lines."""
    text = source.text
    header = pattern(r"^(?!\ufeff?(?:#|sep=))[,;\t|]*+[^,;\t|\r\n]++[,;\t|]++[^\r\n,;\t|].*+")
    first = text.partition("\n")[0]
    found = header.search(text, 0, 10_000)
    for line, end in {(first, len(first)), *([(found[0], found.end())] if found else [])}:
        separator = max(",;\t|", key=line.count)
        yield from _cells(source, line.split(separator), separator, (end, len(text)))


def _markdown_tables(source: SourceText) -> Iterator[Secret]:
    """Scan Markdown and Gherkin tables. A cell that may be prose must look like a password."""
    for table in pattern(r"^[ \t]*+(\|.*+)((?:\n[ \t]*+\|.*+)++)").finditer(source.text):
        headings = [heading.strip("*` ") for heading in table[1].split("|")]
        is_sure = source.file_type == "feature" or any(map(pattern(_USER).fullmatch, headings))
        yield from _cells(source, headings, "|", table.span(2), is_sure=is_sure)


def _copied(source: SourceText) -> Iterator[Secret]:
    """The rows that pg_dump writes."""
    for copy in pattern(_COPY).finditer(source.text):
        yield from _cells(source, copy[1].split(","), "\t", copy.span(2))


def _cells(
    source: SourceText, headings: list[str], separator: str, rows: Span, *, is_sure: bool = True
) -> Iterator[Secret]:
    """The cells under a heading that is a secret's name. Each row starts with a line end."""
    cell = rf'(?:"(?:[^"\n]|"")*+"|[^{separator}\r\n]*+)'
    for index, name in enumerate(headings[:100]):
        if kind := names.kind_of(name.strip('\ufeff\r "')):
            slot = Slot(source, Region(*rows, "config"), name, kind).sure_if(is_sure)
            column = pattern(rf"\n(?:{cell}[{separator}]){{{index}}} *+({cell})")
            for row in column.finditer(source.text, *rows):
                unpadded = row.start(1), row.start(1) + len(row[1].rstrip())
                if not pattern(r"[-: ]*+").fullmatch(row[1]):  # the rule under the headings
                    yield from slot.hide(slot.quoted(row.start(1)) or unpadded)


def _web_keys(source: SourceText) -> Iterator[Secret]:
    """The private members of a JSON Web Key."""
    member = r"""\b(?:d|p|q|dp|dq|qi|k)\\?["']?:\s*+\\?["']([\w-]{20,}+)"""
    for match in pattern(member).finditer(source.text):
        yield Secret(*match.span(1), "credential")


def _inserted(source: SourceText) -> Iterator[Secret]:
    """The values that an INSERT puts into a column with a secret's name."""
    text = source.text
    statements = [*pattern(_INSERT).finditer(text)]
    ends = [later.start() for _, later in pairwise(statements)] + [len(text)]
    for statement, end in zip(statements, ends, strict=False):
        columns = [column.strip(' \t\r\n"`[]') for column in statement[1].split(",")]
        position = statement.end()
        while any(map(names.kind_of, columns)) and (
            row := pattern(r"[\s,]*+\(").match(text, position, end)
        ):
            position = row.end()
            for column in columns:
                if not (cell := pattern(_SQL_VALUE).match(text, position, end)):
                    break
                position = cell.end()
                if kind := names.kind_of(column):
                    slot = Slot(source, Region(*cell.span(1), "code"), column, kind)
                    yield from expressions.read(slot, cell.start(1))
