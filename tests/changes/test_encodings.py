"""Files that aren't UTF-8 are shown in the right letters, say so, and keep their other bytes."""

import pytest

from tests.changes.kit import applied, proposed, replace

SOURCE = "# {}\r\ndef pay():\n    return 1\r\n"


@pytest.mark.parametrize(
    ("comment", "saved_as", "read_as"),
    [
        ("处理支付请求", "gbk", "gb18030"),
        ("결제를 처리한다", "cp949", "cp949"),
        ("支払いを処理する", "shift_jis", "cp932"),
        ("Größe ändern", "latin-1", "cp1252"),
        ("결제", "utf-16", "utf-16"),
        ("결제", "utf-8-sig", None),
        ("결제", "utf-8", None),
    ],
)
def test_an_excerpt_and_a_preview_name_the_encoding(repo, comment, saved_as, read_as):
    text = SOURCE.format(comment)
    repo.write({"pay.py": text.encode(saved_as)})
    shown = repo.cli("show", "pay.py").out
    assert comment in shown
    assert (f"read as {read_as}" in shown) if read_as else ("read as" not in shown)
    view = proposed(repo, replace("pay.py", "return 1", "return 2"))
    assert [(file.encoding, file.added) for file in view.files] == [(read_as, 1)]
    applied(repo, view)
    assert (repo.root / "pay.py").read_bytes() == text.replace("1", "2").encode(saved_as)


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be", "utf-16-le"])
def test_an_edit_keeps_the_byte_order(repo, encoding):
    text = "\ufeff" + SOURCE.format("é")
    repo.write({"pay.py": text.encode(encoding)})
    applied(repo, proposed(repo, replace("pay.py", "return 1", "return 2")))
    assert (repo.root / "pay.py").read_bytes() == text.replace("1", "2").encode(encoding)


def test_edits_and_their_preview_keep_to_the_first_reading(repo):
    repo.write({"a.txt": "Обработка платежей\nя\nn = 1\n".encode("cp1251")})
    edits = replace("a.txt", "Обработка платежей", "Payments"), replace("a.txt", "я\nn", "я\nm")
    view = proposed(repo, *edits)
    assert "\n+Payments\n я\n-n = 1\n+m = 1\n" in view.diff
