"""Use cases that set citepack up and maintain it: init, install, doctor and gc."""
