"""Classifies variable, key, flag and header names by how likely their values are secret."""

from enum import Enum, auto
from functools import lru_cache

from citepack.repo.redaction.secret import pattern


class NameKind(Enum):
    """What a name says about its value."""

    SECRET = auto()
    """Any literal is hidden."""
    TOKEN = auto()
    """A login's token or a lexer's: the value and the file decide."""
    MAYBE = auto()
    """Only a value that looks like a password is hidden."""
    AUTHORIZATION = auto()
    """A scheme such as `Bearer`, then the secret."""
    COOKIES = auto()


HEADERS = (NameKind.AUTHORIZATION, NameKind.COOKIES)
CUES = (b"pass", b"pw", b"psk", b"secret", b"token", b"key", b"cred", b"auth", b"cookie", b"salt")
"""Every secret's name contains one of these."""

_KEY_OWNERS = (
    "api access secret private priv auth signing sign encryption encrypt decryption crypt crypto"
    " cipher master client consumer app application account license licence subscription admin"
    " service server shared preshared hmac jwt aes rsa ssh gpg tls ssl deploy webhook write"
    " ingest functions role stripe openai anthropic aws azure google maps gemini sendgrid mailgun"
    " twilio datadog algolia firebase supabase"
).replace(" ", "|")
_TOKEN_OWNERS = (
    "api access auth oauth bearer refresh session secret private personal security bot admin app"
    " client service deploy webhook jwt github gh gitlab slack npm vault"
).replace(" ", "|")
_PASS_OWNERS = "db|pg|store|key|ssh|smtp|mail|ftp|require|root|admin|user|mysql|sql|redis"

# Matched against a name's words in lower case, joined by spaces. The first row that fits decides.
_RULES = (
    (r"\b(?:pub|public|publishable|cache|primary|foreign|sort|partition) key", None),
    (
        r"\b(?:first|second|last|next|single|one|two|multi|render|low|high|by|must|should) pass",
        None,
    ),
    (r"\b(?:fastcgi|uwsgi|grpc|scgi) pass|\b(?:existing|tls|pull|is|has) secrets?", None),
    (r"\b(?:next|prev|previous|page|continuation|cancellation|design|colou?r) token", None),
    (r"\b(?:[be]os|pad|unk|mask|sep|cls|start|end|stop|open|close|last|first|eof) token", None),
    (
        r"pass ?(?:words?|wd|phrase|code|wort)|\b(?:pwd|pw)|(?:db|pg|user)pwd?",
        NameKind.SECRET,
    ),
    (
        rf"\b(?:{_PASS_OWNERS})?pass|(?<!lib)secret|\b(?:{_KEY_OWNERS}|azure storage) ?keys?",
        NameKind.SECRET,
    ),
    (rf"\b(?:{_TOKEN_OWNERS}) ?tokens?|\bmasterauth|(?:api|secret|access)key", NameKind.SECRET),
    (r"\bpsk", NameKind.SECRET),
    (r"\bauthorization", NameKind.AUTHORIZATION),
    (r"\bcookie", NameKind.COOKIES),
    (r"token|\bcredentials?|\bcreds|\b(?:basic|redis) auth", NameKind.TOKEN),
    (r"\bauth|\bsalt|\bsecrets|\btokens", NameKind.MAYBE),
)
# After the secret's word, these leave it a secret's name, as in `SECRET_KEY_BASE`.
_SECRET_SUFFIXES = (
    r"(?: (?:\d+|v|value|val|string|str|text|plain|plaintext|raw|bytes|data|base|b|hex|encoded"
    r"|confirm|confirmation|again|fallbacks?|default|old|new|wo|prod|production|live|dev"
    r"|development|staging|stage|test|local|admin|root|db|primary|secondary))*"
)
# These make it the name of something about a secret, as in `password_file`.
_METADATA_SUFFIXES = (
    r".* (?:names?|ids?|file|filename|path|dir|url|uri|endpoint|host|type|kind|field|label|header"
    r"|param|env|var|ref|arn|length|len|size|count|ttl|timeout|expiry|regex|pattern|format|prefix"
    r"|algorithm|alg|hashers?|encoder|encryption|method|mode|version|class|policy|provider|backend"
    r"|template|message|error|hint|prompt|placeholder|title|model|py|js|ts|go|rb|html|txt|md"
    r"|property|attribute|setting|option|table|column|reset|broker|service|form|view|route)"
)
# Before it, these make it a label's or a switch's name, as in `invalid_password`.
_LABEL_PREFIXES = (
    r"\b(?:invalid|incorrect|wrong|missing|forgot|forgotten|reset|change|enter|show|hide|toggle"
    r"|label|labels|error|errors|err|msg|message|messages|hint|prompt|title|btn|button|icon|use|is"
    r"|has|no|allow|require|enable|ask|need|needs|get|read|load|fetch|find|generate"
    r"|delete|remove) $"
)
_GETTER_NAME = r"(?:^|\.)(?:[hH]as|[iI]s|[gG]et|[gG]enerate)[A-Z_][^.]*$"
# What a label or a field's name is made of, besides the words of the name that it is given to.
_LABEL_WORDS = frozenset(
    "a an the x your new old current confirm confirmation repeat retype again enter show hide reset"
    " change forgot field name id input header param type user auth oauth api access refresh client"
    " session csrf xsrf bearer private security grant hash hashed encrypted digest raw one time"
    " set get invalid missing wrong incorrect required expired empty password"
    " pass passwd pwd key token 1 2".split()
)
_ANY_SECRET_WORD = r"pass|pw|psk|secret|token|.key|cred|auth(?:orization)?\b|cookie|salt"
_SECRET_WORD = r"pass(?:words?|wd|phrase|code)?|pwd?|secrets?|tokens?|(?:api)?keys?|credentials?"


def words_of(name: str) -> list[str]:
    return [word.lower() for word in pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+").findall(name)]


@lru_cache(maxsize=16_384)
def kind_of(name: str) -> NameKind | None:
    """Classify a variable's, key's, flag's or header's name. None if it isn't a secret's."""
    words = " ".join(words_of(name))
    if not pattern(_ANY_SECRET_WORD).search(words):
        return None
    if name in ("proxy_pass", "OLDPWD", "NOPASSWD", "PASS"):
        return NameKind.MAYBE
    for ending, kind in _RULES:
        if match := pattern(rf"(?:{ending}){_SECRET_SUFFIXES}$").search(words):
            is_label = pattern(_LABEL_PREFIXES).search(words, 0, match.start())
            is_label = is_label or pattern(_GETTER_NAME).search(name)
            return NameKind.MAYBE if kind and is_label and "reset token" not in words else kind
    if pattern(_METADATA_SUFFIXES).fullmatch(words):
        return None
    if name.isupper() and pattern(r"(?:PASSWORD|SECRET|TOKEN|API_?KEY)_[A-Z]+$").search(name):
        return NameKind.TOKEN  # whose it is may come last, as in `API_KEY_MAPS`
    if pattern(r"passw|secret|\bapi ?key").search(words) or pattern(r"[A-Z]_KEY$").search(name):
        return NameKind.MAYBE
    return None


def is_plural(name: str) -> bool:
    return name.lower().endswith(("words", "keys", "tokens", "secrets", "fallbacks"))


def mentions_a_secret(text: str) -> bool:
    return any(map(pattern(_SECRET_WORD).fullmatch, words_of(text)))


def is_field_name(word: str) -> bool:
    """Whether this is made only of words such as "user", "api" and "password"."""
    return _LABEL_WORDS.union(("this", "db", "secret", "username")).issuperset(words_of(word))


def is_label_for(name: str, value: str) -> bool:
    """Whether `value` only names a secret, as "Confirm password" and "X-Api-Key" do."""
    if words_of(value) == words_of(name) and value.isascii():
        return True
    if not pattern(r"[A-Za-z_ .:*-]+[12]?").fullmatch(value) or not mentions_a_secret(value):
        return False
    return _LABEL_WORDS.union(words_of(name)).issuperset(words_of(value))
