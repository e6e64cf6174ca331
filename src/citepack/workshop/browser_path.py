"""Finds the user's Chromium. This doesn't need the `workshop` extra."""

import os
import shutil

from citepack.core.errors import InputError
from citepack.core.user_settings import WorkshopSettings, user_settings_path

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_USUAL_PLACES = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


def find_chromium(settings: WorkshopSettings) -> str:
    named = os.path.expanduser(os.environ.get("CITEPACK_BROWSER") or settings.browser)
    for candidate in [named] if named else (*_NAMES, *_USUAL_PLACES):
        # A relative path would run whatever the repository keeps there.
        if (found := shutil.which(candidate)) and os.path.isabs(found):
            return found
    cause = f"{named} is not a program's absolute path or name" if named else "none is on PATH"
    raise InputError(
        "no_browser",
        f"This needs Chromium or Chrome, and {cause}.",
        hint="Install one, or give its path in CITEPACK_BROWSER or as `browser` under "
        f"[workshop] in {user_settings_path()}.",
        metadata={"named": named},
    )
