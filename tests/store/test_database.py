import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from citepack.core.errors import CitepackError
from citepack.store import database
from citepack.store.database import Database
from citepack.store.packs import load_pack, save_pack, saved_pack_ids

SCRIPTS = sorted(database._MIGRATIONS.glob("*.sql"))


def ask(records, statement):
    with closing(sqlite3.connect(records.path)) as connection:
        return connection.execute(statement).fetchall()


def layout(records):
    schema = ask(records, "SELECT name, sql FROM sqlite_master ORDER BY name")
    return ask(records, "PRAGMA user_version"), schema


@pytest.fixture
def older(tmp_path, monkeypatch):
    """Records with one pack, as the release that had the first `count` migrations left them."""

    def make(count):
        folder = tmp_path / f"release{count}"
        folder.mkdir()
        for script in SCRIPTS[:count]:
            shutil.copy(script, folder)
        with monkeypatch.context() as patch:
            patch.setattr(database, "_MIGRATIONS", folder)
            with Database(folder).write() as connection:
                connection.execute(
                    "INSERT INTO packs (id, created_at, body) VALUES ('kept', 'then', '{}')"
                )
        return Database(folder)

    return make


@pytest.mark.parametrize("count", range(1, len(SCRIPTS)))
def test_older_records_are_migrated_and_kept(older, count):
    records, newest = older(count), older(len(SCRIPTS))
    assert layout(records) != layout(newest)
    assert load_pack(records, "kept") == "{}"
    assert layout(records) == layout(newest)


def test_a_migration_that_fails_changes_nothing(older, monkeypatch):
    records = older(1)
    before = layout(records)
    folder = records.path.parent
    (folder / "0002_broken.sql").write_text("CREATE TABLE half (id);\nNOT SQL;\n")
    monkeypatch.setattr(database, "_MIGRATIONS", folder)
    with pytest.raises(CitepackError):
        load_pack(records, "kept")
    assert layout(records) == before


def test_many_first_uses_at_once_all_land(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: save_pack(Database(tmp_path), name, "now", "{}"), "abcdefgh"))
    assert sorted(saved_pack_ids(Database(tmp_path))) == list("abcdefgh")


def test_a_write_that_raises_is_rolled_back(older):
    records = older(1)
    with pytest.raises(KeyError), records.write() as connection:
        connection.execute("DELETE FROM packs")
        raise KeyError
    assert saved_pack_ids(records) == ["kept"]


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda records: ask(records, "PRAGMA user_version = 9999"), "newer_format"),
        (lambda records: records.path.write_bytes(b"not a database " * 99), "records_unusable"),
        (
            lambda records: records.path.write_bytes(records.path.read_bytes()[:5000]),
            "records_unusable",
        ),
    ],
    ids=["newer", "overwritten", "cut short"],
)
def test_records_that_cannot_be_read_are_refused_and_left_alone(older, spoil, code):
    records = older(len(SCRIPTS))
    spoil(records)
    before = records.path.read_bytes()
    for use in (lambda: load_pack(records, "kept"), lambda: save_pack(records, "b", "now", "{}")):
        with pytest.raises(CitepackError) as caught:
            use()
        assert caught.value.code == code
        assert str(records.path) in caught.value.message
    assert records.path.read_bytes() == before
