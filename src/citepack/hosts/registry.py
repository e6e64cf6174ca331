"""The table of supported agent hosts. The hook loads this: `typing` only."""

from typing import Literal, NamedTuple

INSTRUCTIONS_FILE = "AGENTS.md"
STAGES = ("tool", "prompt", "stop")
"""Our names for the events that a hook answers."""


class Host(NamedTuple):
    name: str
    title: str
    signs: tuple[str, ...]
    """Files in a project that show the host is used there."""
    programs: tuple[str, ...]
    server_file: str
    servers_key: str
    hooks_file: str
    hook_layout: Literal["grouped", "flat", "versioned"]
    events: tuple[str, str, str]
    """Its names for the `STAGES`."""
    tools: str | None
    """A pattern for the tools that the hook must see. None where the host has no use for one."""
    takes_context: bool = True
    """Whether a prompt hook can add to the prompt."""
    project_variable: str | None = None
    """For an editor that may start the server in some other folder."""
    own_instructions: tuple[str, str] | None = None
    """The file that it reads instead of AGENTS.md, and the line that imports ours."""
    next_step: str = ""


_COMMON_EVENTS = ("PreToolUse", "UserPromptSubmit", "Stop")
_TABLE = (
    Host(
        "claude",
        "Claude Code",
        (".claude", "CLAUDE.md"),
        ("claude",),
        ".mcp.json",
        "mcpServers",
        ".claude/settings.json",
        "grouped",
        _COMMON_EVENTS,
        "Edit|Write|MultiEdit|NotebookEdit|Read|Grep|Bash|PowerShell",
        own_instructions=("CLAUDE.md", "@AGENTS.md"),
        next_step="restart it, and approve the citepack server when it asks",
    ),
    Host(
        "codex",
        "Codex",
        (".codex",),
        ("codex",),
        ".codex/config.toml",
        "mcp_servers",
        ".codex/hooks.json",
        "grouped",
        _COMMON_EVENTS,
        "apply_patch|Bash",
        next_step="trust the project and, under /hooks, the hooks; until then they don't run",
    ),
    Host(
        "cursor",
        "Cursor",
        (".cursor", ".cursorrules"),
        ("cursor", "cursor-agent"),
        ".cursor/mcp.json",
        "mcpServers",
        ".cursor/hooks.json",
        "versioned",
        ("preToolUse", "beforeSubmitPrompt", "stop"),
        None,
        takes_context=False,
        project_variable="${workspaceFolder}",
        next_step="enable the citepack server in its MCP settings",
    ),
    Host(
        "vscode",
        "VS Code",
        (".vscode",),
        ("code", "code-insiders"),
        ".vscode/mcp.json",
        "servers",
        ".github/hooks/citepack.json",
        "flat",
        _COMMON_EVENTS,
        None,
        takes_context=False,
        project_variable="${workspaceFolder}",
        next_step="trust the citepack server when it asks",
    ),
    Host(
        "gemini",
        "Gemini CLI",
        (".gemini", "GEMINI.md"),
        ("gemini",),
        ".gemini/settings.json",
        "mcpServers",
        ".gemini/settings.json",
        "grouped",
        ("BeforeTool", "BeforeAgent", "AfterAgent"),
        "write_file|replace|read_file|read_many_files|grep_search|search_file_content"
        "|run_shell_command",
        own_instructions=("GEMINI.md", "@./AGENTS.md"),
        next_step="restart it, and trust the folder",
    ),
)
HOSTS = {host.name: host for host in _TABLE}
