"""Where each package manager puts what it installs. Paths count from the folder `place`."""

import glob
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from citepack.repo.git_listing import DEPENDENCY_FOLDER
from citepack.repo.package_labels import SITE_PACKAGES, composer_namespaces
from citepack.repo.read import UnreadableError, read_source

_GEM = r"bundle/ruby/[^/]+/gems/([^/]+?)-\d[^/]*/(.*)"
_USUAL_ENVIRONMENTS = (".venv", "venv")


def package_folder(path: str) -> str:
    """The start of a path into a dependency, up to the package's own folder."""
    *_, last = DEPENDENCY_FOLDER.finditer(path)
    package = r"(?:@[^/]+/)?[^/]+" if last[1] != "vendor" else r"(?:.*/gems|[^/]+)/[^/]+"
    top = re.match(package, path[last.end() :])
    return path[: last.end()] + top[0] if top else path


def names_a_version(path: str) -> bool:
    """Whether an upgrade would install the file at another path, and leave this one behind."""
    return "/.pnpm/" in path or re.search(_GEM, path) is not None


def sites_in(place: Path) -> list[str]:
    """The `site-packages` of each virtual environment that is directly in a folder."""
    found = [marker.parent for marker in place.glob("*/pyvenv.cfg")]
    found.sort(key=lambda one: (one.name not in _USUAL_ENVIRONMENTS, one.name))
    return [site.relative_to(place).as_posix() for one in found for site in _sites_of(one)]


def active_site() -> Path | None:
    """Poetry, Pipenv and conda keep a project's environment outside it, and name it when active."""
    environment = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    return next(iter(_sites_of(Path(environment))), None) if environment else None


def _sites_of(environment: Path) -> list[Path]:
    layouts = (f"lib/*/{SITE_PACKAGES}", f"Lib/{SITE_PACKAGES}")
    return sorted((site for one in layouts for site in environment.glob(one)), reverse=True)


def node_copies(inner: str) -> list[str]:
    """Where `node_modules/INNER` may be. pnpm keeps what isn't a direct dependency apart."""
    return [f"node_modules/{inner}", f"node_modules/.pnpm/node_modules/{inner}"]


def vendored_copies(place: Path, inner: str) -> list[str]:
    """Where `vendor/INNER` may be. A gem's folder has its version."""
    if gem := re.fullmatch(_GEM, f"{inner}/"):
        return [f"{home}/{gem[2]}".rstrip("/") for home in _locked_gem(place, gem[1])]
    return [f"vendor/{inner}"]


def _locked_gem(place: Path, name: str) -> list[str]:
    """The folders of the version that Gemfile.lock names. Bundler keeps the older ones."""
    try:
        lock = read_source(place, "Gemfile.lock").text
    except UnreadableError:
        return []
    versions = re.findall(rf"(?m)^ {{4}}{re.escape(name)} \(([\w.-]+)\)$", lock)
    patterns = (f"vendor/bundle/ruby/*/gems/{name}-{version}" for version in versions)
    homes = (home for pattern in patterns for home in place.glob(pattern))
    return sorted((home.relative_to(place).as_posix() for home in homes), reverse=True)


def gem_files(place: Path, required: str) -> list[str]:
    """The files that Ruby's `require` may load from the bundled gems."""
    pattern = f"vendor/bundle/ruby/*/gems/*/lib/{glob.escape(required)}.rb"
    return [file.replace(os.sep, "/") for file in sorted(glob.glob(pattern, root_dir=place))]


def autoloaded(place: Path, php_class: str) -> Iterator[str]:
    """The paths at which Composer looks for a class, whose name has dots for backslashes."""
    for prefix, inner in composer_namespaces(place / "vendor"):
        if php_class.startswith(prefix):
            file = php_class.removeprefix(prefix).replace(".", "/")
            yield posixpath.normpath(f"vendor/{inner}/{file}.php")
