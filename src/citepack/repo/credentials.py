"""Recognizes credential files by their paths. These are never indexed, shown or sent."""

import os
import re

from citepack.repo.certificates import is_public_certificate

_FOLDERS = frozenset(
    {"secrets", ".secrets", ".aws", ".azure", ".docker", ".gnupg", ".kube", ".ssh"}
)
# In those folders a file is data unless it is code, is compiled from code, or builds it.
_SOURCE = r"""(?x)
      .+\.(?: py[icxd]? | pxd | ipynb | [cm]?[jt]sx? | vue | svelte | astro | go | rs | zig | nim
        | [ch] | [ch](?:pp|xx|\+\+) | cc | hh | inl | ipp | cuh? | mm? | swift | s | asm | d | v
        | java | kts? | scala | sc | sbt | groovy | gradle | clj[sc]? | cs | fs[ix]? | vb | razor
        | rb | rake | erb | gemspec | php | p[lm] | lua | r | jl | dart | exs? | heex | [eh]rl
        | hs | mli? | elm | cr | sol | f9[05] | tcl | (?:ba|z|k)?sh | fish | psm?1 | bat | cmd
        | sql | proto | graphql | gql | thrift | tf | bicep | nix | rego | bzl | cmake | mk
        | (?:cs|fs|vb)proj | html? | cshtml | jsp | s?css | sass | less | dockerfile
        | class | o | a | so | dll | rlib | beam | wasm | [cm]?[jt]s\.map )
    | (?:docker|container)file(?:\.[\w-]+)? | (?:gnu)?makefile | (?:rake|gem|just)file
    | cmakelists\.txt | meson\.build | build(?:\.bazel)? | pom\.xml | go\.(?:mod|sum)
    | (?:package|package-lock|composer|[jt]sconfig[\w.-]*)\.json | cargo\.(?:toml|lock)
    | pyproject\.toml | py\.typed | readme(?:\.(?:md|rst))? | \.(?:gitignore|gitkeep|dockerignore)
"""
_DATA = r"(?:json|ya?ml|toml|ini|cfg|conf|xml|csv|txt|properties|env|enc|db|tfvars)"
_NAMES = re.compile(
    rf"""
      \.env(?:[._-].*)? | .+\.env | \.envrc | \.dev\.vars
    | \.?(?:credentials|secrets?) (?:(?:[._-][\w.-]*)?\.{_DATA})?
    | (?:client[_-]secret|service[_-]?account)[\w.-]*\.json | .+[._-]credentials\.json
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?(?:\.(?:pub|bak|old))?
    | .+\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup|kubeconfig)
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|vault-token)
    | kubeconfig | terraform\.tfvars | \.(?:my|mylogin)\.cnf
    """,
    re.VERBOSE | re.DOTALL,
)
_ENV_TEMPLATE = re.compile(
    r"(?:\.env(?:\.[\w-]+)?|[\w-]+\.env)[._-](?:example|sample|template|dist)"
)


def is_env_template(path: str) -> bool:
    """Whether this is `.env.example` or the like, whose keys may be shown."""
    return _ENV_TEMPLATE.fullmatch(path.rpartition("/")[2].lower()) is not None


def is_credential(path: str) -> bool:
    """Whether the name marks a credential. A `.pem` file is one until its content is checked."""
    *folders, name = path.lower().split("/")
    if ".git" in folders or (_NAMES.fullmatch(name) and not is_env_template(name)):
        return True
    return not _FOLDERS.isdisjoint(folders) and not re.fullmatch(_SOURCE, name)


def is_credential_file(root: str | os.PathLike[str], path: str) -> bool:
    """Like `is_credential`, but false for a file on disk that holds only certificates."""
    return is_credential(path) and not is_public_certificate(root, path)
