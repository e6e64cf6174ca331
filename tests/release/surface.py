"""The public surface as text. Each line is one promise, so a diff shows what was broken."""

import inspect
import json
import pkgutil
import re
import types
import typing
from importlib import import_module
from pathlib import Path

import click
import msgspec
from msgspec import Struct, structs

import citepack
from citepack.api.method_group import MethodGroup
from citepack.areas import AREAS
from citepack.core.settings import Settings
from citepack.core.user_settings import UserSettings
from citepack.mcp.toolsets import TOOLSET_NAMES, load_toolset
from citepack.operations.operation import Operation
from citepack.server.app import find_routes
from tests.release.commands import every_command

SNAPSHOTS = Path(__file__).with_name("surface")
_SHARED_OPTIONS = ("--json", "--role", "-C")


def spell(kind, met=None):
    """A type, alike on every Python. The structs in it are added to `met`."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, typing.ForwardRef | str):
        return getattr(kind, "__forward_arg__", kind)
    if origin is typing.Annotated:
        return spell(parts[0], met)
    if origin is typing.Literal:
        return " | ".join(sorted(map(repr, parts)))
    if origin in (typing.Union, types.UnionType):
        return " | ".join(spell(part, met) for part in parts)
    if isinstance(kind, list):
        return f"[{', '.join(spell(part, met) for part in kind)}]"
    if origin:
        return origin.__name__ + spell(list(parts), met)
    if _is_struct(kind) and met is not None and kind not in met:
        met.append(kind)
    return {type(None): "None", None: "None", ...: "..."}.get(kind) or kind.__name__


def _is_struct(kind):
    return isinstance(kind, type) and issubclass(kind, Struct)


def _fields(shape, met):
    for field in structs.fields(shape):
        default = field.default_factory() if callable(field.default_factory) else field.default
        nested = isinstance(default, Struct)
        given = "" if field.required or nested else f" = {default!r}"
        yield f"{field.encode_name}: {spell(field.type, met)}{given}"


def _shapes(met):
    """The fields of each struct in `met`, and of each that those lead to."""
    lines = set()
    for shape in met:  # it grows on the way
        lines |= {f"{shape.__name__}.{field}" for field in _fields(shape, met)}
    return sorted(lines)


def _signature(function, met):
    signature = inspect.signature(function)
    hints = typing.get_type_hints(function, localns=_python_names())
    spelt = [
        one.replace(annotation=spell(hints[name], met))
        for name, one in signature.parameters.items()
        if name != "self"
    ]
    text = str(signature.replace(parameters=spelt, return_annotation=spell(hints["return"], met)))
    return re.sub(r"(: |-> )(['\"])(.*?)\2", r"\1\3", text)


def _python_names():
    public = {name: getattr(citepack, name) for name in citepack.__all__}
    return public | {facet.__name__: facet for facet in MethodGroup.__subclasses__()}


def _members(prefix, holder, met):
    for name, member in sorted(vars(holder).items()):
        if name.startswith("_"):
            continue
        if not isinstance(member, property):
            yield f"{prefix}.{name}{_signature(getattr(holder, name), met)}"
            continue
        kind = typing.get_type_hints(member.fget, localns=_python_names())["return"]
        if issubclass(kind, MethodGroup):
            yield from _members(f"{prefix}.{name}", kind, met)
        else:
            yield f"{prefix}.{name}: {spell(kind)}"


def python():
    met = []
    for name in citepack.__all__:
        thing = getattr(citepack, name)
        if issubclass(thing, Exception):
            yield f"{name}({thing.__base__.__name__}) exits with {thing.exit_status}"
        else:
            yield spell(thing, met)
    yield f"Workspace{_signature(citepack.Workspace.__init__, met)}"
    yield from _members("Workspace", citepack.Workspace, met)
    yield from _shapes(met)


def commands():
    for context in every_command():
        path, parameters = context.command_path, context.command.params
        arguments = [
            one.make_metavar(context) for one in parameters if isinstance(one, click.Argument)
        ]
        yield " ".join([path, *arguments])
        for option in parameters:
            is_shared = context.parent and option.opts[0] in _SHARED_OPTIONS
            if isinstance(option, click.Option) and not is_shared:
                yield f"{path} {_option(option, context)}"


def _option(option, context):
    words = [", ".join(option.opts + option.secondary_opts)]
    if not option.is_flag:
        words.append(option.make_metavar(context) + "..." * option.multiple)
        if isinstance(option.default, str | int | float):
            words.append(f"= {option.default}")
    return " ".join(words + ["(required)"] * option.required)


def every_operation():
    for name in ["citepack.operations", *(f"citepack.{a.package}.operations" for a in AREAS)]:
        for found in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            members = vars(import_module(found.name)).items()
            public = (member for name, member in members if not name.startswith("_"))
            yield from (member for member in public if isinstance(member, Operation))


def results():
    """What `--json`, the tools and the routes answer with."""
    met = []
    for operation in every_operation():
        spell(operation.types()[1], met)
    for route in find_routes()[0]:
        spell(route.returns, met)
    return _shapes(met)


def tools():
    for name in TOOLSET_NAMES:
        toolset = load_toolset(name)
        for tool in toolset.tools:
            schema, label = tool.schema(), f"{name}: {tool.name}"
            yield f"{label} ({tool.operation.effect.value})"
            for key, shape in schema.get("properties", {}).items():
                required = " (required)" * (key in schema.get("required", ()))
                yield f"{label} {key}{required} {json.dumps(_undescribed(shape), sort_keys=True)}"
        for shelf in toolset.resources:
            yield f"{name}: resources {shelf.name}"


def _undescribed(schema):
    """Wording may improve freely. A property that is named `description` holds an object."""
    if isinstance(schema, dict):
        kept = {k: v for k, v in schema.items() if k != "description" or isinstance(v, dict)}
        return {key: _undescribed(value) for key, value in kept.items()}
    return [*map(_undescribed, schema)] if isinstance(schema, list) else schema


def routes():
    met = []
    for route in sorted(find_routes()[0], key=lambda route: (route.path, route.method)):
        label = f"{route.method} {route.path}"
        yield f"{label} -> {spell(route.returns) if route.returns else route.media_types[0]}"
        yield from (f"{label} {field}" for field in _fields(route.accepts, met))
    yield from _shapes(met)


def settings():
    yield from _keys("citepack.toml: ", Settings)
    yield from _keys("config.toml: ", UserSettings)
    sources = (path.read_text("utf-8") for path in Path(citepack.__file__).parent.rglob("*.py"))
    names = {name for text in sources for name in re.findall(r'"(CITEPACK_[A-Z_]+)"', text)}
    yield from (f"environment: {name}" for name in sorted(names))


def _keys(prefix, table):
    for field, spelt in zip(msgspec.structs.fields(table), _fields(table, None), strict=True):
        named = typing.get_origin(field.type) is dict and typing.get_args(field.type)[1]
        if _is_struct(field.type):
            yield from _keys(f"{prefix}{field.name}.", field.type)
        elif _is_struct(named):
            yield from _keys(f"{prefix}{field.name}.NAME.", named)
        else:
            yield prefix + spelt


SURFACES = {part.__name__: part for part in (python, commands, results, tools, routes, settings)}


def write_snapshots():
    SNAPSHOTS.mkdir(exist_ok=True)
    for name, part in SURFACES.items():
        text = "".join(f"{line}\n" for line in part())
        (SNAPSHOTS / f"{name}.txt").write_text(text, "utf-8", newline="\n")
