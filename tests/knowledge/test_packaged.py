"""The wheel's two bundles are this repository's okf/ and docs/, byte for byte."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from citepack.core.errors import InputError
from citepack.operations.knowledge.concepts import SearchConcepts, search_concepts
from tests.knowledge.pages import confirm, page
from tests.support import copy_our_source

ROOT = Path(__file__).parents[2]


def pages(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.slow
def test_the_wheel_holds_both_bundles_and_searches_them(tmp_path, repo):
    source, installed = copy_our_source(tmp_path / "source"), tmp_path / "installed"
    (source / "docs/CHANGELOG.md").write_text("# Changes\n")
    # With neither --sdist nor --wheel, the wheel is built from the source distribution.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)

    guide = {
        name: data
        for name, data in pages(ROOT / "docs").items()
        if name.endswith(".md") and not name.lower().startswith("changelog")
    }
    assert pages(installed / "citepack/bundles/guide") == guide
    assert pages(installed / "citepack/bundles/concepts") == pages(ROOT / "okf")

    (installed / "citepack/bundles/guide/marker.md").write_text("# Zebra\n")
    found = repo.cli(
        "knowledge", "list", "--all", "--json", env={"PYTHONPATH": str(installed)}
    ).json
    assert found["diagnostics"] == []
    assert {c["bundle"] for c in found["concepts"]} == {"citepack", "citepack-guide"}
    search = repo.cli("knowledge", "search", "zebra", env={"PYTHONPATH": str(installed)})
    assert search.out.startswith("citepack-guide:marker")


def test_the_projects_pages_outrank_the_packaged_ones(repo):
    project = repo.write({"okf/ours.md": page("On the wiki.\n")}).project()
    found = search_concepts(project, SearchConcepts("wiki")).concepts
    assert found[0].reference == "ours"
    assert {concept.bundle for concept in found[1:]} == {"citepack", "citepack-guide"}
    with pytest.raises(InputError, match="part of citepack"):
        confirm(repo, found[1].reference)
