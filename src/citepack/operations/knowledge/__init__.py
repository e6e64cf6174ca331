"""Use cases for the wiki, facts, drafts and events, and for checking them."""
