"""The ways in which each language has names that the project's text doesn't declare."""

import re

from citepack.index.languages.registry import family_of
from citepack.index.symbols import roles
from citepack.index.symbols.syntax import Syntax
from citepack.index.symbols.table import Function, words

_IN_MODULES = {
    "python": r"(?m)^(?:def )?__getattr__\b|\b(?:globals|locals|vars)\(\)"
    r"|\bsys\.modules\[|^\s*exec\(",
    "javascript": r"Object\.(?:assign|define\w+)\((?:module\.)?exports|\bexports\["
    r"|\bdeclare global\b"
    r"|module\.exports\s*=\s*(?:[\w.]+\(|new |\{[^}]*\.\.\.)",
    "rust": r"\binclude(?:_proto)?!",
    "go": r'import "C"',
    "lua": r"\bsetmetatable\(|\b_G\b",
    "ruby": r"\bconst_(?:set|missing)\b",
    "php": r"\bclass_alias\b",
}
_IN_TYPES = {
    "python": r"\b__getattr(?:ibute)?__\b|\bsetattr\((?:self|cls)\b"
    r"|\b__dict__(?:\.update\(| *=[^=]|\[[^\]]+\] *=[^=])"
    r"|\bmetaclass\s*=\s*(?!(?:abc\.)?ABCMeta)",
    "javascript": r"Object\.(?:assign|define\w+)\(this\b|\bthis\[[^\]]+\]\s*=[^=]"
    r"|new Proxy\b",
    "ruby": r"\b(?:method_missing|define_method|class_eval|delegate|def_delegators?|extend)\b",
    "php": r"\b__(?:call|callStatic|get)\b",
    "java": r"@(?:Getter|Setter|Data|Value|Builder|Delegate)\b",
    "csharp": r"\bpartial\b",
    "swift": r"@dynamicMemberLookup",
}
_STANDARD_DERIVES = words("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd")
STANDARD_NAMES = {
    "javascript": words(
        "AbortController Blob Crypto Event EventTarget File FormData Headers MessageEvent Node "
        "Element Proxy ReadableStream Request Response TextDecoder TextEncoder URLSearchParams "
        "WebSocket Worker WritableStream atob btoa crypto performance queueMicrotask setImmediate "
        "structuredClone window Awaited Omit Partial Pick NoInfer Required describe expect it test "
        "AbortSignal AddEventListenerOptions AggregateError ArrayBuffer ArrayBufferLike "
        "ArrayBufferView ArrayLike AsyncDisposable AsyncGenerator AsyncIterable "
        "AsyncIterableIterator AsyncIterator BigInt BodyInit BroadcastChannel BufferSource "
        "Capitalize CloseEvent CompressionStream ConstructorParameters CryptoKey CustomEvent "
        "DOMException DOMParser DOMRect DecompressionStream Disposable Document ErrorEvent "
        "ErrorOptions EventInit EventListener EventSource Exclude Extract FileReader "
        "FinalizationRegistry Generator HTMLElement HeadersInit InstanceType IntersectionObserver "
        "Iterable IterableIterator Iterator IteratorResult KeyboardEvent Lowercase MessageChannel "
        "MessagePort MouseEvent MutationObserver NonNullable Parameters PointerEvent PromiseLike "
        "PromiseSettledResult PropertyKey ReadableStreamDefaultReader Readonly ReadonlyMap "
        "ReadonlySet RequestCache RequestCredentials RequestInfo RequestInit RequestMode "
        "RequestRedirect ResizeObserver ResponseInit ResponseType ReturnType Storage SubtleCrypto "
        "TransformStream Uint8Array Uncapitalize Uppercase WeakRef WeakSet Window XMLHttpRequest "
        "cancelAnimationFrame clearImmediate clearInterval global globalThis localStorage "
        "navigator requestAnimationFrame requestIdleCallback sessionStorage setInterval"
    ),
    "rust": words(
        "Result Option Box Vec String Default From Into Iterator Ok Err Some None drop matches "
        "default from into try_from try_into clone to_owned to_string from_str fmt eq cmp hash "
        "assert assert_eq dbg eprintln format print println todo unreachable write writeln"
    ),
    "java": words("Record Module Process Thread Runnable Iterable Comparable Number Error Enum"),
}


def is_standard(name: Syntax) -> bool:
    """Whether the language has something of this name, which shows when the project's is gone."""
    if roles.access_of(name) or roles.key_of(name) or roles.import_around(name):
        return False
    listed = STANDARD_NAMES.get(family_of(name.file.path), ())
    return name.text in name.table.builtins or name.text in listed


def hook_in_module(path: str, text: str) -> str:
    """The code that may give a module further names, such as `__getattr__`. Empty for none."""
    return _hook(_IN_MODULES, path, text)


def hook_in_type(scope: Syntax) -> str:
    index = scope.first("body/:index_signature|:index_signature")
    return (
        index.text.partition("]")[0] + "]"
        if index
        else _hook(_IN_TYPES, scope.file.path, scope.text)
    )


def derives_members(code: str) -> bool:
    """Whether Rust code has a derive that isn't standard, and so may make any method."""
    derived = re.findall(r"\w+", " ".join(re.findall(r"\bderive\(([^)]*)", code)))
    return not _STANDARD_DERIVES.issuperset(derived)


def _hook(patterns: dict[str, str], path: str, text: str) -> str:
    pattern = patterns.get(family_of(path))
    match = re.search(pattern, text) if pattern else None
    return " ".join(match[0].split()).removeprefix("def ")[:30] if match else ""


def is_in_top_level_macro(name: Syntax) -> bool:
    trees = name.table.token_trees
    macros = [one for one in name.ancestors() if one.type in trees] if trees else []
    return bool(macros) and macros[-1].enclosing(Function) is None and not name.is_text
