import pytest

from citepack.core.markdown import code, fenced
from citepack.core.text import decode, encode, printable, split_lines


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# 결제를 처리한다\npay = 1\n", "cp949"),
        ("x = '결제'\n", "cp949"),
        ("// 支払いを処理する\nint pay;\n", "shift_jis"),
        ("# café crème, déjà payé\n", "latin-1"),
        ("# 处理支付请求\ndef pay():\n    return 1\n", "gbk"),
        ("# 處理付款請求\ndef pay():\n    return 1\n", "big5"),
        ("# Copyright © 2020 José\nimport os\n", "latin-1"),
        ("echo '\x1b[0m'\n", "utf-8"),
        ("echo '\x1b[0m é'\n", "utf-8"),
        ("x = 1\n" * 50_000 + "# 결제\n", "utf-8"),
        ("# Größe ändern\n", "latin-1"),
        ("# “quoted” – dash\n", "cp1252"),
        ("# Обработка платежей выполняется после проверки заказа покупателя\n", "cp1251"),
        ("name = '결제'\r\n", "utf-16"),
        ("name = 'pay'\n", "utf-16-le"),
        ("name = 'pay'\n", "utf-16-be"),
        ("name = '결제'\n", "utf-32"),
        ("name = '결제'\n", "utf-8-sig"),
        ("mark = '\ufffd'\n", "utf-8"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_text_is_decoded_and_can_be_written_back(text, encoding):
    data = text.encode(encoding)
    decoded = decode(data)
    assert decoded.text == text
    assert encode(decoded.text, decoded.encoding, data) == data


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(range(1, 256)), b"\0" * 64]
)
def test_binary_is_not_text(data):
    assert decode(data) is None


def test_only_the_three_line_ends_end_a_line():
    assert split_lines("a\r\nb\rc\x0cd\u2028e\n\n") == ["a", "b", "c\x0cd\u2028e", ""]


def test_terminal_escapes_are_spelt_out():
    assert printable("\x1b[2J\ta\u202e\n") == "\\x1b[2J\ta\\u202e\n"


def test_text_cannot_close_its_fence_or_span():
    assert fenced("```\n# Pack") == "````\n```\n# Pack\n````"
    assert code("`a`\n# b") == "`` `a`\\n# b ``"
