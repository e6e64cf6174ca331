import pytest

from citepack.studio import wording


@pytest.fixture(autouse=True)
def vocabulary(monkeypatch):
    """What a tab would hold, without a tab."""
    held = wording._Vocabulary()
    monkeypatch.setattr(wording, "_vocabulary", lambda: held)


@pytest.mark.parametrize(
    ("hint", "shown"),
    [
        ("Choose another, or add --force.", ""),
        ("The roles are a, b. Or add `--role a`.", "The roles are a, b."),
        ("See `citepack recipe list`.", ""),
        ("Give it a key with `citepack login claude --with-key`.", ""),
        ("Make it with `git diff --no-color`.", "Make it with `git diff --no-color`."),
    ],
)
def test_advice_keeps_only_what_a_page_s_user_can_follow(hint, shown):
    assert wording.for_a_page(hint) == shown


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("proposal_0123456789ab is blocked.", "The proposal is blocked."),
        ("`cell_3` needs cell_30.", "the third cell needs cell_30."),
        ("There is no proposal proposal_0123456789ab.", None),
        (".citepack/facts/fact_0123456789ab.json is broken.", None),
        ("Run `citepack approve proposal_0123456789ab`.", None),
    ],
)
def test_an_id_becomes_a_name_unless_it_is_needed(message, shown):
    wording.name_ids({"cell_3": "the third cell"})
    assert wording.message_for("any", message) == (shown or message)
