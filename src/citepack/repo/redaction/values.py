"""Tells a secret literal from a reference, a type, a placeholder or a label."""

from citepack.repo.redaction.names import (
    NameKind,
    is_field_name,
    is_label_for,
    mentions_a_secret,
    words_of,
)
from citepack.repo.redaction.secret import pattern
from citepack.repo.redaction.source import SourceText

_SHORTEST = 4
_SHORTEST_TOKEN = 8
_LONGEST_JUDGED = 300

# Each row is matched against the whole value.
_PLACEHOLDERS = (
    r"<[\w .,:/|'()-]+>|\[[a-z_ -]+\]|\[[A-Z_ -]+\]>?",
    r"__[A-Z_]+__|@[\w.]+@|%[A-Za-z_]\w*%|[\W_]{1,3}",
    r"(?i:(?:[a-z]{1,8}[_-]){0,3}(?:x{3,}[x_-]*|\*{3,}))",
    r"(?P<mask>[^\w\s])(?P=mask)+",
    r"[\w-]{0,12}(?:\.{3}|…)",
    r"(?i:(?:your|insert|enter|replace|put)[ _-]?[a-z _-]{0,30}"
    r"(?:key|token|secret|pass(?:word)?)[\w -]{0,12})",
    r"(?i:[a-z _-]*[ _-]here|(?:change|replace|fix)[ _-]?(?:me|this)!?|todo|tbd|placeholder)",
    r"(?i:redacted|filtered|hidden|masked|dummy|example|n/a)",
)
_KEYWORDS = (
    r"(?i:true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|default|auto|enabled?"
    r"|disabled?|required|optional|nullable|include|omit|same-origin|inherit|read|write|prompt"
    r"|str|string|text|bytes|int|integer|number|bool|boolean|object|any|unknown|function|varchar"
    r"|secretstr|securestring|hashed|bearer|basic|digest|utf-?8|base64|value|included"
    r"|sha-?\d{1,3}|[her]s\d{3}|bcrypt|confirmed|array|latin-?1|ascii|hex|iso-8859-1)"
)
_REFERENCES = (
    r"\$(?:[A-Z_][A-Z_]*\d?|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[a-z]+(?:_[a-z]+)+|\d|env:\w+)",
    r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*_(?:PASSWORD|PASS|SECRET|TOKEN|KEY)",
    r"(?:process\.env|os\.environ|import\.meta\.env|env|var|secrets|settings|config)[.:/][\w.]+",
    r"(?:~|\.\.?|\$[A-Z_]+)/[\w./-]+|/(?:[a-z_.-]+\d?/)+[\w.-]*|[A-Z]:\\[\w\\. -]+",
    r"[\w./-]+\.(?:pem|key|crt|p8|p12|pfx|jks|json|txt|ya?ml|html|gpg|asc|bat|sh|py|js)",
    r"(?:[a-z+]+://|arn:aws|(?:file|classpath|vault|urn):|projects/)\S*|op://.*",
    r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.+Z-]+|\$[a-z-]+\$|\{ \w+:.*|[$#]\{@?\w+\}.*[$#]\{",
    r"[a-z_]+(?::[\w,]+)?(?:\|[a-z_]+(?::[\w,]+)?)+",  # validation rules, or alternatives
    r"(?:[a-z_]+\.)+[A-Z][a-z]+(?:[A-Z][a-z]+)+|(?:[A-Z]\w+::)+[A-Z]\w+",  # a class
    r"[\^~]\d+(?:\.[\dx]+)+|v?\d{1,2}\.\d{1,2}\.\d{1,2}",  # a version, as in a lock file
    r"--[a-z-]+=?|['\"] ?[.+].*[.+] ?['\"]|\[[a-z]+ .*",  # a flag, a join, a line of help
    r"(?:\$\$?\([a-z]+ |[$#]\{[A-Za-z]+\w*[.(]).*",  # a substitution that holds quotes
    r".*(?:\[(?:a-z|A-Z|0-9|\^.{1,9}\])|\\[wds][+*{]).*",  # a regular expression
)
_INTERPOLATION = (
    r"\$?\{\{[^{}]*+\}\}+|\{%[^%]*+%\}|<[%?][^<]*?[%?]>|[$#%]\{[^{}]*\}+|\$\([^()]*\)+|\\\([\w.]+\)|^`.*`$"
    r"|\{[\w.\[\]()'\"]*(?:[!:][^{}]{1,5})?\}|%(?:\(\w+\)|\d\$)?[sdrvq@]|%env\(.*\)%|\$[A-Z_]{3,}\b"
)
_SURELY_INTERPOLATION = r"[$#]\{[\w .:-]+\}|\{\{[^{}]*+\}\}|\{[A-Za-z_.]{3,}\}|%\(\w+\)s"
_WORDS_AND_VARIABLES = r"(?:[A-Z]?[a-z]++[ _:-])?(?:\$\w++(?:\[\w++\]|->\w++)*+[a-z :/.@-]*+)++"
# Languages in which "$word" is a variable.
_DOLLAR_VARIABLES = frozenset("sh bash zsh php pl pm ps1 kt kts groovy gradle dart conf".split())
_PASSWORD_TRANSLATIONS = (
    "passwort|kennwort|mot de passe|contraseña|senha|palavra-passe|wachtwoord|lösenord|passord"
    "|adgangskode|salasana|hasło|heslo|jelszó|parola|şifre|пароль|密码|密碼|パスワード|비밀번호|암호"
)
_MESSAGE_WORDS = frozenset(
    "must should please enter required invalid incorrect wrong cannot can your least match missing"
    " expired provide provided used use too does failed".split()
)
_PROSE_WORDS = _MESSAGE_WORDS | frozenset(
    "but on a an the to of for is are in if or and not with that this when be as by from it".split()
)
_GRAMMAR_WORDS = frozenset(
    "identifier keyword operator punctuation delimiter comment string number numeric literal"
    " whitespace newline variable constant semicolon comma colon paren parenthesis bracket brace"
    " left right open close indent dedent expression statement attribute function type name eof"
    " control block line start end invalid text tag entity support storage language other".split()
)


def is_secret(source: SourceText, name: str, kind: NameKind, value: str) -> bool:
    """Whether a literal given to `name` is to be hidden."""
    if pattern(r"\s*-----(?:BEGIN|END) [A-Z ]*(?:KEY|CERTIFICATE)").match(value):
        return False  # `shapes` hides a private key's body, and leaves its armour
    if value.count("\n") > 3 and pattern(r"\S \S").search(value):
        return False  # a document, or the text between two stray quotes
    if len(value) > _LONGEST_JUDGED:
        return kind is not NameKind.MAYBE
    if len(value.strip()) < _SHORTEST or _is_reference_or_placeholder(source, value.strip()):
        return False
    if is_label_for(name, value) or _is_message(value):
        return False
    if kind is NameKind.TOKEN and (source.is_about_parsing or len(value) < _SHORTEST_TOKEN):
        kind = NameKind.MAYBE
    if kind is NameKind.MAYBE or (
        source.is_translation and not pattern(r"[a-z_.-]+").fullmatch(value)
    ):
        return looks_like_a_password(value)
    if kind is NameKind.TOKEN and value.isascii() and (words := words_of(value)):
        is_keyword = value.isupper() and value.lower() in source.lower_case_words
        return not is_keyword and not _GRAMMAR_WORDS.issuperset(words)
    return True


def is_placeholder(value: str) -> bool:
    return pattern("|".join(_PLACEHOLDERS)).fullmatch(value) is not None


def looks_like_a_password(value: str) -> bool:
    """Whether the value mixes letters and digits or cases, as names, labels and paths don't."""
    if len(value) < _SHORTEST_TOKEN or not value.isascii() or pattern(r"\s|^\{|:\?").search(value):
        return False
    if pattern(
        r"(?:(?:\d{1,4}+|[A-Za-z]++\d{0,3}+)[_./:#@-]++)+(?:[A-Za-z]++\d{0,3}|\d{0,4})|[A-Za-z]+\d"
        r"|(?:[A-Z]++[a-z]{3,}+\d?){3,}"
    ).fullmatch(value):
        return False
    if pattern(r"[A-Za-z]").search(value) and pattern(r"\d").search(value):
        return True
    return len(value) >= 12 and len(pattern("[a-z][A-Z]").findall(value)) * 4 >= len(value)


def is_prose(value: str) -> bool:
    return " " in value and not _PROSE_WORDS.isdisjoint(value.lower().split())


def _is_reference_or_placeholder(source: SourceText, value: str) -> bool:
    if is_placeholder(value) or pattern("|".join([_KEYWORDS, *_REFERENCES])).fullmatch(value):
        return True
    if _is_dollar_variable(source, value):
        return True
    # Random text can hold a brace or a percent sign by chance, so the rest must be ordinary.
    rest, count = pattern(_INTERPOLATION).subn("", value)
    if count and pattern(_SURELY_INTERPOLATION).search(value):
        return not looks_like_a_password(rest)
    return count > 0 and pattern(r"[a-z_ :/.-]{0,12}|[A-Z][a-z]+ ").fullmatch(rest) is not None


def _is_dollar_variable(source: SourceText, value: str) -> bool:
    """`$password` is a variable, and so is a `$word` that the file sets. `$tr0ng` is neither."""
    if source.file_type in _DOLLAR_VARIABLES and pattern(_WORDS_AND_VARIABLES).fullmatch(value):
        used = pattern(r"\$([A-Za-z_]\w*)").findall(value)
    else:
        used = pattern(r"\A\$([A-Za-z_]+\d?)\Z").findall(value)
    return bool(used) and all(is_field_name(name) or source.is_variable(name) for name in used)


def _is_message(value: str) -> bool:
    if pattern(_PASSWORD_TRANSLATIONS).fullmatch(value.lower().rstrip(": ")):
        return True
    words = pattern(r"[^\s.,:!]+").findall(value.lower())
    if len(words) < 2 or not value[0].isupper():
        return False
    is_sentence = value[-1] in ".?" and len(words) > 3 and is_prose(value)
    is_about_it = mentions_a_secret(value) or words[-1] in ("required", "short", "characters")
    return is_sentence or (is_about_it and not _MESSAGE_WORDS.isdisjoint(words))
